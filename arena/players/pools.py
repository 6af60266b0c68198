"""Turns pools and folders of bots into players."""

import logging
import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.players import Player, PlayerSpec, load_player
from arena.players.bundle import NotABot, read_bundle
from arena.players.containers import is_clutter
from arena.players.loading import BOT_SUFFIXES, bot_name, player_from_bundle
from arena.players.named_pools import POOLS
from arena.players.names import named_policies
from arena.text import printable


def load_opponents(specs: PlayerSpec | Iterable[PlayerSpec], signs: int = 3) -> list[Player]:
    """The players in pools, in folders of bots and given singly, under unique names.

    Members of a pool or folder that cannot play with `signs` are left out. A player
    given twice counts once. Another player's name gets a number, as in `agent#2`.
    """
    players: list[Player] = []
    for spec in specs if isinstance(specs, Iterable) and not isinstance(specs, str) else [specs]:
        group = _group(spec)
        if group is None:
            players.append(load_player(spec))
        elif able := [player for player in group if player.supports(signs)]:
            players += able
        else:
            raise ArenaError(f"nobody in {spec} can play with {signs} signs; use 3 signs")
    return _uniquely_named(players)


def _group(spec: PlayerSpec) -> list[Player] | None:
    if isinstance(spec, str) and spec in POOLS:
        return [load_player(name) for name in POOLS[spec].names()]
    if not isinstance(spec, str | os.PathLike) or not os.path.isdir(os.path.expanduser(spec)):
        return None
    folder = Path(spec).expanduser()
    if spec in named_policies() or os.path.isfile(folder / "main.py"):
        return None
    return _folder_of_bots(folder)


def _folder_of_bots(folder: Path) -> list[Player]:
    """The bots directly in a folder, without the helper modules that they import."""
    try:
        paths = sorted(path for path in folder.iterdir() if not is_clutter(path.name))
    except OSError as error:
        raise ArenaError(f"cannot read {folder}: {error.strerror}") from error
    bundles = {}
    for path in paths:
        is_bot_file = path.name.lower().endswith(BOT_SUFFIXES) and path.name != "__init__.py"
        if os.path.isfile(path / "main.py") or (is_bot_file and os.path.isfile(path)):
            try:
                bundles[path] = read_bundle(path)
            except NotABot as error:
                logging.getLogger(__name__).warning("Skipped: %s", printable(str(error)))
        elif path.suffix.lower() == ".txt" and os.path.isfile(path):
            # RPSContest scripts are often saved as text, but so are notes.
            with suppress(ArenaError):
                if (bundle := read_bundle(path)).is_script or bundle.agents:
                    bundles[path] = bundle
        elif path.suffix.lower() == ".zip":
            logging.getLogger(__name__).warning("Skipped: %s; unpack it", printable(str(path)))
    imported = {
        name
        for path, bundle in bundles.items()
        if bundle.main == path.name
        for name in bundle.files
    }
    players = [
        player_from_bundle(path, bundle, bot_name(path))
        for path, bundle in bundles.items()
        if path.name not in imported or bundle.agents or bundle.is_script
    ]
    if not players:
        raise ArenaError(f"{folder} holds no bots; put .py files, notebooks or .tar.gz files in it")
    return players


def _uniquely_named(players: list[Player]) -> list[Player]:
    # Pools overlap. Only namesakes are compared, since a fingerprint takes time.
    namesakes = Counter(player.name for player in players)
    distinct = {(p.name, namesakes[p.name] > 1 and p.fingerprint): p for p in players}
    players = list(distinct.values())
    taken = {player.name for player in players}
    uses: Counter[str] = Counter()
    unique = []
    for player in players:
        uses[player.name] += 1
        if uses[player.name] > 1:
            while (name := f"{player.name}#{uses[player.name]}") in taken:
                uses[player.name] += 1
            player = player.renamed(name)
        unique.append(player)
    return unique
