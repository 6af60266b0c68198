"""Which rows and selectors led an ensemble, found by playing its seat again."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from arena.running.match import Match
from arena.running.referee import seat_seed
from policies.policy import Policy
from policies.seat import Seat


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


def replay_seat(match: Match, seat: int, policy: Policy, name: str) -> Leadership:
    """Put the policy in that seat, on the match's seed if it has one, and feed it the moves."""
    player = Seat(policy, match.rules, seat_seed(match.seed or 0, seat))
    decisions, agreed = [], 0
    for mine, theirs in zip(match.moves[seat], match.moves[1 - seat], strict=True):
        decisions.append(player.policy.explain())
        agreed += player.move() == mine
        player.update(mine, theirs)
    payoffs = -match.payoffs if seat else match.payoffs
    return Leadership(name, agreed, tuple(decisions), tuple(payoffs.tolist()))
