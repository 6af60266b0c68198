"""The policies that are tried on a player: the catalogue's, and the user's suspects."""

import os
import pickle
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from arena.errors import ArenaError
from arena.players import load_policy
from arena.players.names import policy_name
from arena.players.player import PolicyPlayer
from arena.readers import Skipped
from arena.text import plain
from policies.catalogue import POLICIES, QUICK_POLICIES
from policies.policy import Policy, PolicyLike, as_policy

PolicySpec = str | os.PathLike[str] | PolicyLike
Suspects = PolicySpec | Iterable[PolicySpec] | Mapping[str, PolicySpec] | None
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


def load_candidates(predictors: Iterable[PolicySpec], suspects: Suspects = None) -> Candidates:
    """Load what the user named. A suspect keeps its name if a predictor has the same one."""
    bots, unloaded = _load_suspects(suspects)
    named = (named_policy(spec) for spec in predictors)
    ours = {f"{name} (catalogue)" if name in bots else name: policy for name, policy in named}
    return Candidates(ours, bots, tuple(unloaded))


def named_policy(spec: PolicySpec) -> tuple[str, Policy]:
    """A policy, and what to call it."""
    if isinstance(spec, str | os.PathLike):
        return plain(os.fspath(spec)), load_policy(spec)
    policy = as_policy(spec)
    return plain(policy_name(policy)), policy


def _load_suspects(suspects: Suspects) -> tuple[dict[str, Policy], list[Skipped]]:
    if suspects is None:
        return {}, []
    if isinstance(suspects, Mapping):
        return {plain(name): load_policy(spec) for name, spec in suspects.items()}, []
    if isinstance(suspects, str) or not isinstance(suspects, Iterable):
        suspects = [suspects]
    bots: dict[str, Policy] = {}
    unloaded: list[Skipped] = []
    for spec in suspects:
        if isinstance(spec, str | os.PathLike) and Path(spec).expanduser().is_dir():
            policies = []
            for path in sorted(Path(spec).expanduser().glob("*.py")):
                try:
                    policies.append(load_policy(path))
                except ArenaError as error:
                    unloaded.append(Skipped(path.name, str(error)))
        else:
            policies = [load_policy(spec)]
        for policy in policies:
            first = plain(
                spec if isinstance(spec, str) and spec in POLICIES else policy_name(policy)
            )
            names = (first if n == 1 else f"{first} ({n})" for n in range(1, len(bots) + 2))
            bots[next(name for name in names if name not in bots)] = policy
    if unloaded and not bots:
        raise ArenaError("no suspect could be loaded; {}: {}".format(*unloaded[0]))
    return bots, unloaded
