"""What each bot's counter earns, beside what the champion earns without it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from arena.measuring.cost import more_games
from arena.measuring.counters.study import Following
from arena.measuring.stats.intervals import Estimate, Interval
from arena.measuring.stats.paired import METRICS, Difference, judged, paired
from arena.measuring.tabular import Figures
from arena.running.match import Match
from arena.showing.display import Section, Table, conclusion, note
from arena.showing.text import counted, plain

WORKS, TOO_FEW = "works", "too few games"
# In standard errors of luck: a margin past the first is an edge, and past the second may be.
SURE_DEVIATIONS, DOUBTFUL_DEVIATIONS = 3, 2
# A round's gain that is worth finding, unless it is less than wins a match.
LEAST_EDGE = 0.03


@dataclass(frozen=True)
class CounterResult:
    """What one bot's counter earns against it. A figure is None if no match gives it.

    Attributes:
        bot: The bot's name, or its path if it could not be read.
        verdict: "works", "too few games", "plays at random", "uses the clock", "too slow",
            "does not load", "fails" or "cannot be copied".
        detail: The evidence for a verdict other than "works".
        margin: The counter's mean margin over the matches that were finished.
        margin_interval: Its 95% interval, which takes two matches.
        matches: The number of those matches.
        seconds_a_move: The time that following the bot takes.
        score: The counter's mean score.
        champion_margin: The mean margin of the champion alone, on the same seeds.
        champion_score: Its mean score.
        gain: The counter's results less the champion's, with the luck out.
        adds_wins: "yes", "no" or "too few games".
    """

    bot: str
    verdict: str
    detail: str = ""
    margin: float | None = None
    margin_interval: Interval | None = None
    matches: int = 0
    seconds_a_move: float | None = None
    score: float | None = None
    champion_margin: float | None = None
    champion_score: float | None = None
    gain: Difference | None = None
    adds_wins: str = "no"

    @classmethod
    def of(
        cls, bot: str, following: Following, countered: Sequence[Match], alone: Sequence[Match]
    ) -> Self:
        """From the counter's and the champion's finished matches, on the same seeds."""
        ours, champions = judged(countered, adjusted=False), judged(alone, adjusted=False)
        margin = Estimate.of(ours["margin"], countered[0].rounds)
        gain = Difference.of(paired(judged(countered), judged(alone)))
        is_beaten_alone = _edge(alone)[0] == WORKS
        verdict, detail = _edge(countered)
        if not verdict:
            verdict, detail = following.why_lost(is_predictable=is_beaten_alone)
        score, champion_score = float(ours["score"].mean()), float(champions["score"].mean())
        is_needless = is_beaten_alone and champion_score >= score - METRICS["score"].within
        adds_wins = "no" if is_needless or verdict not in (WORKS, TOO_FEW) else TOO_FEW
        return cls(
            bot,
            verdict,
            detail,
            margin.mean,
            margin.interval,
            len(countered),
            following.seconds_a_move,
            score,
            float(champions["margin"].mean()),
            champion_score,
            gain,
            "yes" if verdict == WORKS and gain.sign("score") > 0 else adds_wins,
        )

    def cells(self) -> list[str]:
        """A row of the table."""
        results = (self.score, self.margin), (self.champion_score, self.champion_margin)
        return [
            plain(self.bot, 40),
            self.verdict,
            self.adds_wins,
            *(f"{score:.2f} ({margin:+z.0f})" if self.matches else "" for score, margin in results),
            "" if self.seconds_a_move is None else f"{1000 * self.seconds_a_move:,.2f}",
        ]


def _edge(matches: Sequence[Match]) -> tuple[str, str]:
    """Whether seat 0 gains on the other: `WORKS`, `TOO_FEW` and what it would take, or "".

    Without an edge the spread of a margin is known, so even one match can show one.
    """
    rules, mean = matches[0].rules, float(np.mean([match.margin for match in matches]))
    variance, worth = 2 / 3 * rules.rounds, max(LEAST_EDGE * rules.rounds, rules.threshold)
    luck = math.sqrt(variance / len(matches))
    if mean > SURE_DEVIATIONS * luck:
        return WORKS, ""
    is_hopeful = mean >= DOUBTFUL_DEVIATIONS * luck
    if not is_hopeful and mean + DOUBTFUL_DEVIATIONS * luck < worth:
        return "", ""
    enough = max(mean / SURE_DEVIATIONS, 0 if is_hopeful else (worth - mean) / DOUBTFUL_DEVIATIONS)
    return TOO_FEW, more_games(len(matches), math.ceil(variance / enough**2))


@dataclass(repr=False)
class Counters(Figures):
    """The result of `measure_counters`.

    Attributes:
        bots: A `CounterResult` for each bot, those that add wins first.
        games: The matches played against each.
        rounds: The rounds in a match.
    """

    bots: list[CounterResult]
    games: int
    rounds: int

    def sections(self) -> list[Section]:
        working = [row.adds_wins for row in self.bots if row.verdict == WORKS]
        adding, needless = working.count("yes"), working.count("no")
        unsettled = sum(row.adds_wins == TOO_FEW for row in self.bots)
        header = ["bot", "counter", "adds wins", "with counter", "champion alone", "ms a move"]
        reasons = [[plain(row.bot, 40), row.detail] for row in self.bots if row.detail]
        return [
            *conclusion(
                f"A counter beats {len(working):,} of {counted(len(self.bots), 'bot')}.",
                f"The champion alone does as well against {needless:,} of those." * bool(needless),
                f"Against {adding:,} it wins more than the champion: `rps build --counter` puts "
                "such bots in a submission." * bool(adding),
                f"For {counted(unsettled, 'bot')}, these are too few games to tell whether the "
                "counter adds wins; raise --games." * bool(unsettled),
            ),
            Table(header, [row.cells() for row in self.bots], labels=3),
            *([Table(["bot", "why"], reasons, labels=2)] if reasons else []),
            note(
                f"Score (mean margin) over {counted(self.games, 'match')} of "
                f"{counted(self.rounds, 'round')}, on the same seeds. The champion stops "
                "gaining once its win is safe, so compare the scores."
            ),
        ]
