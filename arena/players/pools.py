"""Turns pools and folders of bots into players."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from arena.errors import ArenaError
from arena.players.bundle import NotABot, read_bundle
from arena.players.containers import is_clutter
from arena.players.loading import (
    BOT_SUFFIXES,
    PlayerSpec,
    bot_name,
    load_player,
    player_from_bundle,
)
from arena.players.named_pools import POOLS
from arena.players.names import named_policies
from arena.players.player import Player
from arena.showing.text import printable


def load_opponents(specs: PlayerSpec | Iterable[PlayerSpec], signs: int = 3) -> list[Player]:
    """The players in pools, in folders of bots and given singly, under unique names.

    Members of a pool or folder that cannot play with `signs` are left out. A player
    given twice counts once. Namesakes are told apart as by `told_apart`.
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
    return uniquely_named(players)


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
    players, skipped = read_folder_of_bots(folder)
    for error in skipped.values():
        # A run against fewer bots than were asked for would be a wrong result.
        if not isinstance(error, NotABot):
            raise error
        logging.getLogger(__name__).warning("Skipped: %s", printable(str(error)))
    if not players:
        raise ArenaError(f"{folder} holds no bots; put .py files, notebooks or archives in it")
    return players


def read_folder_of_bots(folder: Path) -> tuple[list[Player], dict[Path, ArenaError]]:
    """The bots directly in a folder, less their helper modules, and why other files are skipped."""
    try:
        paths = sorted(path for path in folder.iterdir() if not is_clutter(path.name))
    except OSError as error:
        raise ArenaError(f"cannot read {folder}: {error.strerror}") from error
    bundles, players, skipped = {}, [], dict[Path, ArenaError]()
    for path in paths:
        is_bot_file = path.name.lower().endswith(BOT_SUFFIXES) and path.name != "__init__.py"
        # RPSContest scripts are often saved as text, but so are notes.
        is_text = path.suffix.lower() == ".txt"
        if os.path.isfile(path / "main.py") or ((is_bot_file or is_text) and os.path.isfile(path)):
            try:
                bundle = read_bundle(path)
                if not is_text or bundle.code.is_script or bundle.agents:
                    bundles[path] = bundle
            except ArenaError as error:
                # Much that is no bot comes zipped.
                if not is_text:
                    is_zip = path.suffix.lower() == ".zip"
                    skipped[path] = NotABot(str(error)) if is_zip else error
    lone = (bundle for path, bundle in bundles.items() if bundle.main == path.name)
    helpers = {name for bundle in lone for name in bundle.files}
    for path, bundle in bundles.items():
        if path.name not in helpers or bundle.agents or bundle.code.is_script:
            try:
                players.append(player_from_bundle(path, bundle, bot_name(path)))
            except ArenaError as error:
                skipped[path] = error
    return players, {path: error for path, error in skipped.items() if path.name not in helpers}


def uniquely_named(players: list[Player]) -> list[Player]:
    """Each different player once, under a name of its own."""
    # Pools overlap. Only namesakes are compared, since a fingerprint takes time.
    namesakes = Counter(player.name for player in players)
    distinct = {
        (p.name, namesakes[p.name] > 1 and (p.fingerprint, p.home.folders)): p for p in players
    }
    return told_apart(list(distinct.values()))


def told_apart(players: list[Player]) -> list[Player]:
    """Namesakes under names with their folders, as `new/bot`, or else a number, as `bot#2`."""
    folders = defaultdict(set)
    for player in players:
        folders[player.name].add(player.folders_above)
    names = [_with_folders(player, folders[player.name]) for player in players]
    for index, name in enumerate(names):
        if names.index(name) < index:
            names[index] = next(new for n in count(2) if (new := f"{name}#{n}") not in names)
    return [
        p if p.name == name else p.renamed(name) for p, name in zip(players, names, strict=True)
    ]


def _with_folders(player: Player, namesakes: set[tuple[str, ...]]) -> str:
    """Its name, after as few of its folders as tell its namesakes' apart."""
    depth = next(d for d in count() if len({f[::-1][:d] for f in namesakes}) == len(namesakes))
    return "/".join([*player.folders_above[-depth:], player.name]) if depth else player.name
