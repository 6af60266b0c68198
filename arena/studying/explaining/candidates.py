"""The policies that are tried on a player: the catalogue's, and the user's suspects."""

import os
import pickle
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from arena.errors import ArenaError
from arena.measuring.counters.loading import Bots, load_bots
from arena.players import load_policy
from arena.players.names import policy_name
from arena.players.player import PolicyPlayer
from arena.showing.text import plain, printable
from arena.studying.readers import Skipped
from policies.catalogue import QUICK_POLICIES
from policies.policy import Policy, PolicyLike, as_policy

PolicySpec = str | os.PathLike[str] | PolicyLike
Suspects = Bots | None
# A forest or a tree alone takes several times as long as the rest of the catalogue.
PREDICTORS = tuple(name for name in QUICK_POLICIES if name != "random_forest")


@dataclass(frozen=True)
class Candidates:
    """Policies by name. `unloaded` lists the suspects that could not be loaded."""

    predictors: dict[str, Policy]
    suspects: dict[str, Policy] = field(default_factory=dict)
    unloaded: tuple[Skipped, ...] = ()

    def without(self, names: Collection[str]) -> "Candidates":
        """The same, less those suspects."""
        return Candidates(
            self.predictors, {n: p for n, p in self.suspects.items() if n not in names}
        )

    def can_be_packed(self) -> bool:
        """Whether another process can be given them. A policy may hold a lock, or an open file."""
        try:
            return bool(self.packed())
        except ArenaError:
            return False

    def packed(self) -> bytes:
        """Bytes for another process. As players, the policies take the user's code along."""
        groups = self.predictors, self.suspects
        return pickle.dumps([{n: PolicyPlayer(n, p) for n, p in each.items()} for each in groups])

    @classmethod
    def unpacked(cls, data: bytes) -> "Candidates":
        """The candidates that were packed."""
        groups = pickle.loads(data)
        predictors, suspects = ({n: p.policy for n, p in each.items()} for each in groups)
        return cls(predictors, suspects)


def load_candidates(
    predictors: Iterable[PolicySpec],
    suspects: Suspects = None,
    jobs: int | None = None,
    progress: bool = True,
) -> Candidates:
    """Load what the user named. A suspect keeps its name if a predictor has the same one."""
    bots, unloaded = _load_suspects(suspects, jobs, progress)
    named = (named_policy(spec) for spec in predictors)
    ours = {f"{name} (catalogue)" if name in bots else name: policy for name, policy in named}
    return Candidates(ours, bots, tuple(unloaded))


def named_policy(spec: PolicySpec) -> tuple[str, Policy]:
    """A policy, and what to call it."""
    if isinstance(spec, str | os.PathLike):
        return plain(os.fspath(spec)), load_policy(spec)
    policy = as_policy(spec)
    return plain(policy_name(policy)), policy


def _load_suspects(
    suspects: Suspects, jobs: int | None, progress: bool
) -> tuple[dict[str, Policy], list[Skipped]]:
    if suspects is None:
        return {}, []
    loaded, skipped = load_bots(suspects, jobs, progress)
    # What `load_policies` left out earlier is still worth telling.
    unloaded = [Skipped(*each) for each in (getattr(suspects, "skipped", {}) | skipped).items()]
    if not loaded:
        why = "{}: {}".format(*unloaded[0]) if unloaded else "give a folder of bots"
        raise ArenaError(printable(f"no suspect could be loaded; {why}"))
    return {player.name: policy for player, policy in loaded.items()}, unloaded
