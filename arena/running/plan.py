"""The plan of a run: who meets whom, how often, and on which seeds."""

import hashlib
import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, get_args

from arena.errors import ArenaError
from arena.running.limits import check_length
from policies.rules import Rules

MAX_MATCHES = 1_000_000
MAX_TOTAL_ROUNDS = 1_000_000_000

Kind = Literal["evaluation", "comparison", "tournament"]


class Entrant(NamedTuple):
    """A player as a run knows it: a name for tables, and a hash of what it is."""

    name: str
    fingerprint: str


class Slot(NamedTuple):
    """One planned match."""

    first: Entrant
    second: Entrant
    seed: int


@dataclass(frozen=True)
class Plan:
    """Every player meets every opponent `games` times; in a tournament, every other player."""

    kind: Kind
    players: tuple[Entrant, ...]
    opponents: tuple[Entrant, ...]
    games: int
    seed: int
    rules: Rules
    limits: dict[str, Any]
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        size = len(self.players)
        pairs = math.comb(size, 2) if self.kind == "tournament" else size * len(self.opponents)
        matches = self.games * pairs
        if not pairs:
            raise ArenaError("a run needs at least two players; name an opponent")
        if self.games < 1:
            raise ArenaError(f"games must be at least 1, not {self.games}")
        check_length(self.rules)
        if matches > MAX_MATCHES:
            raise ArenaError(
                f"that is {matches:,} matches, and a run has at most {MAX_MATCHES:,}; "
                "ask for fewer games"
            )
        if matches * self.rules.rounds > MAX_TOTAL_ROUNDS:
            raise ArenaError(
                f"that is {matches * self.rules.rounds:,} rounds in all, and a run has at most "
                f"{MAX_TOTAL_ROUNDS:,}; ask for fewer games or rounds"
            )

    @property
    def notes(self) -> dict[str, list[str]]:
        """What results should say about how some players' files were read, by their names."""
        return self.options.get("notes", {})

    @property
    def score_only(self) -> bool:
        """Whether a match stops as soon as its winner is certain."""
        return self.options.get("score_only", False)

    @cached_property
    def pairings(self) -> list[tuple[Entrant, Entrant]]:
        """The two seats of each match of one game."""
        if self.kind == "tournament":
            return list(itertools.combinations(sorted(self.players), 2))
        return list(itertools.product(self.players, self.opponents))

    def slots(self, games: range) -> Iterator[Slot]:
        """Those games' matches, game by game, so that a run cut short is still balanced.

        The measured player has no part in the seed, which pairs the runs of different players.
        Stores find matches by these seeds, so the recipe is part of their format.
        """
        for game in games:
            for first, second in self.pairings:
                names = [first.name, second.name] if self.kind == "tournament" else [second.name]
                digest = hashlib.sha256(json.dumps([self.seed, *names, game]).encode()).digest()
                # Six bytes survive both JavaScript's numbers and a spreadsheet's fifteen digits.
                yield Slot(first, second, int.from_bytes(digest[:6]))

    def to_json(self) -> str:
        """The plan as a store keeps it."""
        return json.dumps(asdict(self), sort_keys=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The inverse of `to_json`."""
        fields = json.loads(text)
        if fields["kind"] not in get_args(Kind):
            raise ValueError(f"no run is a {fields['kind']!r}")
        for side in ("players", "opponents"):
            fields[side] = tuple(Entrant(*entrant) for entrant in fields[side])
        return cls(**fields | {"rules": Rules(**fields["rules"])})
