"""The best of many players against one field, and how far behind the others fell."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from arena.errors import ArenaError
from arena.measuring.comparison import sequential_run
from arena.measuring.cost import more_games
from arena.measuring.evaluation import Evaluation
from arena.measuring.forfeits import reasons, who_forfeited, with_played_scores
from arena.measuring.stats.intervals import Interval
from arena.measuring.stats.paired import METRICS, judged, paired
from arena.measuring.stats.record import Outcomes
from arena.measuring.stats.sequential import SETTINGS, Finish, RaceVerdict, SequentialTest
from arena.measuring.tabular import Tabular, fields
from arena.players import Player, PlayerSpec, load_player
from arena.players.policy_file import load_from_file
from arena.players.pools import load_opponents, uniquely_named
from arena.running.match import Match
from arena.running.options import RunOptions, takes_run_options
from arena.showing.display import Section, Table, conclusion, note
from arena.showing.text import counted

MOST_MATCHES = 1000
LINES_SHOWN = 60


class Ranked(NamedTuple):
    """One candidate's line. `gap` is its metric less the leader's, in the games of both."""

    name: str
    matches: int
    score: float
    mean_margin: float
    gap: float
    gap_interval: Interval | None
    dropped_by: str | None
    forfeits: int


@dataclass(frozen=True, repr=False, eq=False)
class Ranking(Tabular):
    """What `rank` gives.

    Attributes:
        players: The candidates, in the order given.
        evaluations: Each one's matches, by name. Their own intervals do not allow for the race.
        race: The settings of the test.
        finish: How it ended.
        adjusted: Whether the gaps are less the luck of the players' draws.
    """

    players: Sequence[Player]
    evaluations: dict[str, Evaluation]
    race: SequentialTest
    finish: Finish
    adjusted: bool

    @property
    def verdict(self) -> RaceVerdict:
        """The leader is "best", or "equivalent" to the best, or the games ran out."""
        return self.finish.verdict

    @property
    def leader(self) -> Player:
        """The candidate in first place. Its `policy` is ready to trace or to export."""
        return self.players[self.finish.order[0]]

    @property
    def survivors(self) -> list[str]:
        """The candidates that were never dropped, the leader first."""
        return [line.name for line in self.lines if line.dropped_by is None]

    @cached_property
    def lines(self) -> list[Ranked]:
        """The survivors by their results, then the others, the last to be dropped first."""

        def line(index: int) -> Ranked:
            evaluation, pairs = self.evaluations[self.players[index].name], self._pairs(index)
            rival = self.finish.dropped_by.get(index)
            return Ranked(
                evaluation.player,
                pairs.size,
                evaluation.score,
                evaluation.mean_margin,
                float(pairs[self.race.metric].mean()),
                None if index == self.finish.order[0] else self.race.interval(pairs),
                None if rival is None else self.players[rival].name,
                evaluation.record.forfeits,
            )

        return [line(index) for index in self.finish.order]

    @cached_property
    def games_needed(self) -> int | None:
        """About how many `games` would settle an inconclusive ranking, if any would."""
        if self.verdict != "inconclusive" or self._only_forfeits:
            return None
        rivals = self.finish.order[1 : len(self.survivors)]
        each = [self.race.games_needed(self._pairs(rival), in_race=True) for rival in rivals]
        return None if None in each else max(filter(None, each))

    def _pairs(self, index: int) -> Outcomes:
        """A candidate's results less the leader's."""
        return paired(self.finish.results[index], self.finish.results[self.finish.order[0]])

    @property
    def _leading(self) -> Evaluation:
        return self.evaluations[self.leader.name]

    @property
    def _only_forfeits(self) -> bool:
        return all(self._pairs(index)["gifted"].all() for index in self.finish.order[1:])

    def _rows(self) -> list[dict[str, Any]]:
        """A line for each candidate, the leader first."""
        rows = []
        for line in self.lines:
            *before, _, dropped_by, forfeits = fields(line).items()
            low, high = line.gap_interval or (math.nan, math.nan)
            rows.append(dict([*before, ("gap_low", low), ("gap_high", high), dropped_by, forfeits]))
        return rows

    def _figures(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "leader": self.leader.name,
            "candidates": self.lines,
            **fields(self.race, *SETTINGS),
            "matches": sum(line.matches for line in self.lines),
            "games": self._leading.games,
            **fields(self, "adjusted", "games_needed"),
            "seed": self._leading.plan.seed,
            **fields(self._leading.plan.rules, "rounds", "signs"),
        }

    def sections(self) -> list[Section]:
        race, form = self.race, METRICS[self.race.metric].form
        rows = [
            [
                line.name,
                "dropped" if line.dropped_by else "",
                f"{line.matches:,}",
                f"{line.score:.3f}",
                f"{line.mean_margin:+z.1f}",
                format(line.gap, form) if line.gap_interval else "",
                line.gap_interval.text(form) if line.gap_interval else "",
            ]
            for line in self.lines[:LINES_SHOWN]
        ]
        header = ["candidate", "", "matches", "score", "margin", "gap", "interval"]
        matches = [match for each in self.evaluations.values() for match in each.matches]
        forfeited = who_forfeited(matches)
        records = (self.evaluations[line.name].record for line in self.lines[:LINES_SHOWN])
        equal = race.candidates * race.most_games * race.opponents
        luck = ", less the luck of the draws" * self.adjusted
        cut = f" The table shows the first {LINES_SHOWN}." * (len(self.lines) > LINES_SHOWN)
        return [
            *conclusion(*self._answer(), self._luck_text(), forfeited and f"But {forfeited}."),
            *with_played_scores(Table(header, rows, labels=2), records),
            *reasons(matches),
            note(
                f"{counted(len(matches), 'match')} of at most {equal:,}, against "
                f"{counted(race.opponents, 'opponent')}, seed {self._leading.plan.seed}. A gap "
                f"is in {race.metric}, to the leader, on the same seeds{luck}. The chance that any "
                f"drop, interval or verdict here is false is at most {100 * race.alpha:g}%.{cut}"
            ),
        ]

    def _luck_text(self) -> str:
        """Why the leader may not have the best figure in the table."""
        figure = "score" if self.race.metric == "score" else "mean_margin"
        first, *rivals = (getattr(line, figure) for line in self.lines[: len(self.survivors)])
        return "The order is with the luck of the draws taken out." * any(r > first for r in rivals)

    def _answer(self) -> tuple[str, str]:
        leader, others = self.leader.name, len(self.survivors) - 1
        field, dropped = len(self.players), len(self.finish.dropped_by)
        if self.verdict == "best":
            return f"{leader} is the best of {field}.", "Every other one fell clearly behind."
        if self._only_forfeits:
            return "Inconclusive: the candidates need opponents that play.", ""
        drops = f"{dropped or 'None'} fell clearly behind."
        if self.verdict == "equivalent":
            bound = f"{self.race.within:g} of {self.race.metric}"
            return f"{leader} leads, and none of the {field} is better by {bound}.", drops
        return (
            f"Inconclusive: {leader} leads, but {counted(others, 'other')} may be as good.",
            f"{drops} {more_games(self._leading.games, self.games_needed)}",
        )


@takes_run_options
def rank(
    candidates: Mapping[str, PlayerSpec] | Iterable[PlayerSpec] | PlayerSpec,
    against: PlayerSpec | Iterable[PlayerSpec] = "league-validation",
    *,
    metric: str = "score",
    within: float | None = None,
    alpha: float = 0.05,
    games: int | None = None,
    adjusted: bool = True,
    **options: Unpack[RunOptions],
) -> Ranking:
    """Find the best of many players, dropping each as soon as it is clearly behind the leader.

    All meet the same opponents on the same seeds.

    Args:
        candidates: A list of players, a dict of them by name, a folder of bots, "file.py:name" for
            such a list or dict, or a `Screening`, whose best four are taken.
        against: The opponents: fields, players and folders of bots.
        metric: "score" or "margin".
        within: It stops once no candidate can be better than the leader by this much: by default
            0.05 of score, or 10 of margin. With 0 it goes on until one is left.
        alpha: The greatest chance that any drop, interval or verdict is false.
        games: The most matches of a candidate against each opponent; by default 1,000 in all.
        adjusted: Whether to take the luck of the players' draws out of each result.

    >>> rank(["rock", "paper", "scissors"], against="rock", games=20, rounds=30).leader
    <Player paper>
    """
    players = uniquely_named(_players(candidates, options["signs"]))
    if len(players) < 2:
        raise ArenaError(
            "a ranking needs at least two different candidates; to measure one, evaluate it"
        )
    test = {"metric": metric, "within": within, "alpha": alpha, "adjusted": adjusted}
    run = sequential_run("evaluation", players, against, games, MOST_MATCHES, options, test)
    plan, race = run.plan, SequentialTest.of(run.plan)
    # To a store each candidate is an evaluation, cut short where it was dropped.
    notes = {name: value for name, value in plan.options.items() if name not in test}
    plans = [replace(plan, players=(entrant,), options=notes) for entrant in plan.players]
    for each in plans:
        run.record(each)
    matches: list[list[Match]] = [[] for _ in players]

    def play(alive: Sequence[int], new: range) -> list[Outcomes]:
        played = run.play_slots([slot for index in alive for slot in plans[index].slots(new)])
        each = len(played) // len(alive)
        for place, index in enumerate(alive):
            matches[index] += played[place * each : (place + 1) * each]
        return np.split(judged(played, race.opponents, adjusted), len(alive))

    finish = race.race(play)
    run.record(plans[finish.order[0]])
    evaluations = {each.player: each for each in map(Evaluation, plans, matches)}
    return Ranking(players, evaluations, race, finish, bool(adjusted))


def _players(spec: Any, signs: int) -> list[Player]:
    if hasattr(spec, "finalists"):  # A screening.
        spec = spec.finalists()
    if isinstance(spec, Mapping):
        return [load_player(each).renamed(str(name)) for name, each in spec.items()]
    if isinstance(spec, Iterable) and not isinstance(spec, str):
        return [player for each in spec for player in _players(each, signs)]
    try:
        return load_opponents(spec, signs)
    except ArenaError:
        file, _, name = os.path.expanduser(str(spec)).rpartition(":")
        if file.lower().endswith(".py") and os.path.isfile(file):
            several = load_from_file(Path(file), name)
            if isinstance(several, list | tuple | dict):
                return _players(several, signs)
        raise
