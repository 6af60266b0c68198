"""Loads many bots as policies, and leaves out those that cannot run."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from arena.errors import ArenaError
from arena.players import Player, PlayerSpec, load_player
from arena.players.as_policy import policy_of
from arena.players.limits import Limits
from arena.players.named_pools import POOLS
from arena.players.player import PolicyPlayer
from arena.players.pools import read_folder_of_bots, uniquely_named
from arena.running.runner import Fixture, run_fixtures
from arena.showing.progress import progress_bar
from arena.showing.text import printable
from policies.hosted.follower import FollowedBot
from policies.hosted.python2.library import RENAMED_MODULES
from policies.policy import Policy
from policies.rules import Rules

TRIAL_ROUNDS = 3
TRIAL_LIMITS = Limits(overage_seconds=30)

Bots = PlayerSpec | Iterable[PlayerSpec]


class Policies(list[Policy]):
    """A list of policies, from `load_policies`.

    Attributes:
        skipped: The reason for each bot that was left out, by its path or name.
    """

    def __init__(self, policies: Iterable[Policy] = (), skipped: dict[str, str] | None = None):
        super().__init__(policies)
        self.skipped = skipped or {}

    def libraries(self) -> dict[str, list[str]]:
        """The packages beyond the standard library that the bots import, and who imports each."""
        users: dict[str, list[str]] = {}
        for policy in self:
            for name in policy.imports() if isinstance(policy, FollowedBot) else ():
                if name not in sys.stdlib_module_names and name not in RENAMED_MODULES:
                    users.setdefault(name, []).append(policy.label())
        return dict(sorted(users.items()))

    def __repr__(self) -> str:
        names = ", ".join(policy.label() for policy in self)
        skipped = "".join(f"\nskipped {name}: {reason}" for name, reason in self.skipped.items())
        return f"[{names}]{skipped}"


def load_policies(bots: Bots, *, jobs: int | None = None, progress: bool = True) -> Policies:
    """Every bot in a folder as a policy, as `load_policy` gives one.

    Each bot plays a few rounds in a worker process first. One that cannot be read or fails
    there is left out: it is logged as a warning, and the result's `skipped` has the reason.

    Args:
        bots: A folder, a pool, a player, or a list of these.
        jobs: Worker processes; by default one a core.
        progress: Whether to show a progress bar.

    >>> load_policies(["pi", "e"])
    [Pi, E]
    """
    loaded, skipped = load_bots(bots, jobs, progress)
    for name, reason in skipped.items():
        logging.getLogger(__name__).warning("%s", printable(f"Skipped {name}: {reason}"))
    return Policies(loaded.values(), skipped)


def load_bots(
    bots: Bots, jobs: int | None, progress: bool
) -> tuple[dict[Player, Policy], dict[str, str]]:
    """Each usable player with its policy, and the reasons for the others."""
    skipped: dict[str, str] = {}
    loaded: dict[Player, Policy] = {}
    for player in uniquely_named(list(_players(bots, skipped))):
        try:
            loaded[player] = policy_of(player)
        except ArenaError as error:
            skipped[player.name] = str(error)
    for player, reason in _faults(loaded, jobs, progress).items():
        skipped[player.name] = reason
        del loaded[player]
    return loaded, dict(sorted(skipped.items()))


def _players(bots: Bots, skipped: dict[str, str]) -> Iterator[Player]:
    for spec in bots if isinstance(bots, Iterable) and not isinstance(bots, str) else [bots]:
        path = Path(spec).expanduser() if isinstance(spec, str | os.PathLike) and spec else None
        if isinstance(spec, str) and spec in POOLS:
            yield from map(load_player, POOLS[spec].names())
        elif path and os.path.isdir(path) and not os.path.isfile(path / "main.py"):
            players, unread = read_folder_of_bots(path)
            if not players and not unread:
                raise ArenaError(
                    f"{path} holds no bots; put .py files, notebooks or archives in it"
                )
            skipped.update({str(file): str(reason) for file, reason in unread.items()})
            yield from players
        else:
            try:
                yield load_player(spec)
            except ArenaError as error:
                # A mistyped name is an error, but `bots/*` should work as `bots` does.
                if not (path and os.path.exists(path)):
                    raise
                skipped[str(path)] = str(error)


def _faults(loaded: dict[Player, Policy], jobs: int | None, progress: bool) -> dict[Player, str]:
    """Why each bot that fails at once does so. A crash there takes only a worker with it."""
    bots = [player for player, policy in loaded.items() if isinstance(policy, FollowedBot)]
    if not bots:
        return {}
    rock, rules, faults = load_player("rock"), Rules(rounds=TRIAL_ROUNDS), {}
    fixtures = (
        Fixture(PolicyPlayer(bot.name, loaded[bot], forfeits=True), rock, rules, 0) for bot in bots
    )
    played = run_fixtures(fixtures, jobs=jobs, limits=TRIAL_LIMITS)
    with closing(played), progress_bar(progress, len(bots), "bots") as advance:
        for index, match in played:
            if match.forfeits:
                faults[bots[index]] = match.forfeits[0].reason
            advance()
    return faults
