"""Which rows and selectors led an ensemble, found by playing its seat again."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.measuring.course import seen_from
from arena.players.player import PolicyPlayer
from arena.running.match import Match
from arena.showing.display import Paragraph, Section, Table
from arena.studying.explaining.candidates import PolicySpec, named_player
from arena.studying.replaying import replay_seat
from meta.presets import PRESETS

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

    def totals(self, layer: str) -> list[Lead]:
        """Everything that led in that layer, the longest first."""
        results: dict[str, list[int]] = {}
        for name, first, last in self.spans(layer):
            results.setdefault(name, []).extend(self.payoffs[first - 1 : last])
        leads = (Lead(name, len(payoffs), sum(payoffs)) for name, payoffs in results.items())
        return sorted(leads, key=lambda lead: -lead.rounds)

    def spans(self, layer: str) -> list[tuple[str, int, int]]:
        """Each unbroken lead in that layer: its name, and its first and last round, from 1."""
        # Nothing else leads while the fallback plays.
        deciding = ({} if "fallback" in d and layer != "fallback" else d for d in self.decisions)
        spans, last = [], 0
        for name, run in groupby(decision.get(layer) for decision in deciding):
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

    def sections(self, most: int) -> list[Section]:
        """How far to trust the account, and the longest leaders of each layer."""
        verdict = (
            "every move again, so its account is exact."
            if self.exact
            else f"{self.agreed:,} of the {len(self.decisions):,} moves again, so its account "
            "is approximate: its code or its random draws differ from the match's."
        )
        sections: list[Section] = [Paragraph([f"In this seat, {self.policy} made {verdict}"])]
        for layer in ("row", "selector"):
            if leads := self.totals(layer)[:most]:
                rows = [(lead.name, str(lead.rounds), f"{lead.margin:+}") for lead in leads]
                sections.append(Table((f"leading {layer}", "rounds", "gain"), rows))
        spans, fallbacks = self.spans("fallback"), []
        for reason, rounds, margin in self.totals("fallback")[:most]:
            own = [span for span in spans if span[0] == reason]
            fallbacks.append((reason, f"{own[0][1]} to {own[-1][2]}", str(rounds), f"{margin:+}"))
        if fallbacks:
            sections.append(Table(("random fallback", "within", "rounds", "gain"), fallbacks))
        return sections


def find_leaders(match: Match, played_by: Mapping[int, PolicySpec]) -> dict[int, Leadership]:
    """The account of each seat whose policy is known."""
    if not set(played_by) <= {0, 1}:
        raise ArenaError(f"the seats are 0 and 1, not {list(played_by)}; name one of those")
    # Only presets are loaded unasked: a name in a file must never make us run code.
    known = {s: n for s, n in enumerate(match.players) if n in PRESETS and match.seed is not None}
    return {s: _account(match, s, named_player(p)) for s, p in {**known, **played_by}.items()}


def _account(match: Match, seat: int, player: PolicyPlayer) -> Leadership:
    decisions: list[dict[str, str]] = []
    agreed = replay_seat(player, match, seat, lambda running: decisions.append(running.explain()))
    payoffs = seen_from(match, seat).payoffs
    return Leadership(player.name, agreed, tuple(decisions), tuple(payoffs.tolist()))
