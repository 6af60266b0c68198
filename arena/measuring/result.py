"""What evaluations, comparisons and tournaments share: their matches, and ways to show them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.measuring import forfeits
from arena.measuring.pictures import run_pictures
from arena.measuring.stats.record import Outcomes, Record, outcomes
from arena.measuring.tabular import Tabular, fields
from arena.running.match import Match
from arena.running.plan import Plan
from arena.showing.display import Paragraph, Pictures, Section
from arena.showing.text import counted, listed, printable

NOTES_SHOWN = 5
STOPPED = "These matches were stopped once they were decided, so their margins are not final."


@dataclass(frozen=True, repr=False)
class Result(Tabular):
    """The matches of a run. Print it, or let a notebook display it.

    Args:
        plan: Who was to meet whom, how often, and by which rules.
        matches: The matches of the plan's first games, in the order of its slots.
        match_ids: Their ids in the store, if the run had one.
    """

    plan: Plan
    matches: Sequence[Match]
    match_ids: Sequence[int] = ()

    @property
    def games(self) -> int:
        """How often each pairing was played."""
        return len(self.matches) // len(self.plan.pairings)

    @property
    def conclusion(self) -> str:
        """The answer in two or three plain sentences, with which the text and the page open."""
        first, *others = filter(None, self._sentences())
        return " ".join([first.removesuffix(".") + ".", *others])

    @property
    @abstractmethod
    def records(self) -> dict[str, Record]:
        """Its lines: each player's record, or that against each opponent, the hardest first."""

    def pictures(self) -> Pictures:
        return run_pictures(self.plan, self.matches, self.match_ids, self.records)

    @abstractmethod
    def _sentences(self) -> list[str]:
        """The conclusion's sentences, of which the first is the title."""

    @abstractmethod
    def _findings(self) -> dict[str, Any]:
        """The JSON of this kind of run."""

    def _rows(self) -> dict[str, Any]:
        """A row for each match. `score` and `margin` are the player's."""
        matches, table = self.matches, self._outcomes().ravel()
        ids = {"match_id": self.match_ids} if self.match_ids else {}
        return ids | {
            "player": [match.players[0] for match in matches],
            "opponent": [match.players[1] for match in matches],
            "game": [index // len(self.plan.pairings) for index in range(len(matches))],
            "seed": [match.seed for match in matches],
            "rounds": [match.rounds for match in matches],
            "score": table["score"],
            "margin": table["margin"].astype(int),
            "forfeit": [_forfeit_text(match, 0) for match in matches],
            "opponent_forfeit": [_forfeit_text(match, 1) for match in matches],
            "adjusted_score": [match.adjusted_score for match in matches],
            "adjusted_margin": [match.adjusted_margin for match in matches],
        }

    def _outcomes(self, seat: int = 0) -> Outcomes:
        """A row for each game, and a column for each pairing."""
        return outcomes(self.matches, seat).reshape(self.games, -1)

    def _figures(self) -> dict[str, Any]:
        return {
            "conclusion": self.conclusion,
            **self._findings(),
            "games": self.games,
            "seed": self.plan.seed,
            **fields(self.plan.rules, "rounds", "signs"),
            "notes": self.plan.notes,
            "forfeited": [
                {
                    "player": match.players[forfeit.seat],
                    "opponent": match.players[1 - forfeit.seat],
                    "seed": match.seed,
                    **fields(forfeit),
                }
                for match in self.matches
                for forfeit in match.forfeits
            ],
        }

    def _footnote(self, whom: str, advice: str) -> str:
        """What was played against `whom`, what a score is, and how far to trust the figures."""
        rules = self.plan.rules
        signs = "" if rules.signs == 3 else f" with {rules.signs} signs"
        return (
            f"{counted(self.games, 'game')} of {counted(rules.rounds, 'round')}{signs}{whom}, "
            f"seed {self.plan.seed}. A score is the share of matches won, where a draw counts "
            "half. A match is drawn if its margin, rounds won less rounds lost, is under "
            f"{rules.threshold} either way. {advice}"
        )

    def _caveats(self) -> list[Section]:
        """Why matches ended early, and how players' files were read where that was in doubt."""
        stopped = [Paragraph([STOPPED])] * self.plan.score_only
        return [*stopped, *forfeits.reasons(self.matches), *_readings(self.plan.notes)]


def _readings(notes: dict[str, list[str]]) -> list[Section]:
    """A line for each distinct note, since a field may hold thousands of scripts."""
    names: dict[str, list[str]] = {}
    for name, own in notes.items():
        for text in own:
            names.setdefault(text, []).append(name)
    lines = [
        f"{'Each of ' * (len(who) > 1)}{listed(who)} {text}."
        for text, who in sorted(names.items(), key=lambda each: -len(each[1]))[:NOTES_SHOWN]
    ]
    if len(names) > NOTES_SHOWN:
        lines.append(f"The JSON has {counted(len(names) - NOTES_SHOWN, 'more note')}.")
    return [Paragraph(lines)] if lines else []


def _forfeit_text(match: Match, seat: int) -> str:
    texts = (f"step {f.step}: {f.reason}" for f in match.forfeits if f.seat == seat)
    return printable(next(texts, ""))
