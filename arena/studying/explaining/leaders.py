"""Which rows and selectors led an ensemble, found by playing its seat again."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.running.match import Match
from arena.studying.explaining.candidates import PolicySpec, named_policy
from arena.studying.lab.replaying import replay_seat
from meta.presets import PRESETS
from policies.policy import Policy

LAYERS = "row", "selector", "fallback"


class Lead(NamedTuple):
    """The rounds in which a row, selector or fallback was in charge, and the seat's gain."""

    name: str
    rounds: int
    margin: int


@dataclass(frozen=True)
class Leadership:
    """What a policy says was behind each of a seat's moves.

    `agreed` counts the recorded moves that it made again. Unless that is all of them, the
    policy or its random draws were not quite those of the match, and the rest is approximate.
    """

    policy: str
    agreed: int
    decisions: tuple[dict[str, str], ...]
    payoffs: tuple[int, ...]

    @property
    def exact(self) -> bool:
        """Whether every move was made again."""
        return self.agreed == len(self.decisions)

    def timeline(self, layer: str) -> list[str | None]:
        """Each round's `row`, `selector` or `fallback`. Nothing leads under the fallback."""
        return [
            decision.get(layer) if layer == "fallback" or "fallback" not in decision else None
            for decision in self.decisions
        ]

    def totals(self, layer: str) -> list[Lead]:
        """Everything that led in that layer, the longest first."""
        results: dict[str, list[int]] = {}
        for name, payoff in zip(self.timeline(layer), self.payoffs, strict=True):
            if name is not None:
                results.setdefault(name, []).append(payoff)
        leads = (Lead(name, len(payoffs), sum(payoffs)) for name, payoffs in results.items())
        return sorted(leads, key=lambda lead: -lead.rounds)

    def spans(self, layer: str) -> list[tuple[str, int, int]]:
        """Each unbroken lead in that layer: its name, and its first and last round, from 1."""
        spans, last = [], 0
        for name, run in groupby(self.timeline(layer)):
            first, last = last + 1, last + len(list(run))
            if name is not None:
                spans.append((name, first, last))
        return spans

    def figures(self) -> dict[str, Any]:
        """What the JSON holds of it."""
        keys = "reason", "first", "last"
        return {
            "policy": self.policy,
            "exact": self.exact,
            "agreed": self.agreed,
            "rows": self.totals("row"),
            "selectors": self.totals("selector"),
            "fallback": [dict(zip(keys, span, strict=True)) for span in self.spans("fallback")],
        }


def find_leaders(match: Match, played_by: Mapping[int, PolicySpec]) -> dict[int, Leadership]:
    """The account of each seat whose policy is known."""
    if not set(played_by) <= {0, 1}:
        raise ArenaError(f"the seats are 0 and 1, not {list(played_by)}; name one of those")
    # Only presets are loaded unasked: a name in a file must never make us run code.
    known = {s: n for s, n in enumerate(match.players) if n in PRESETS and match.seed is not None}
    return {s: _account(match, s, *named_policy(p)) for s, p in {**known, **played_by}.items()}


def _account(match: Match, seat: int, name: str, policy: Policy) -> Leadership:
    decisions: list[dict[str, str]] = []
    agreed = replay_seat(policy, match, seat, lambda running: decisions.append(running.explain()))
    payoffs = -match.payoffs if seat else match.payoffs
    return Leadership(name, agreed, tuple(decisions), tuple(payoffs.tolist()))
