"""Which of two players does better against the same opponents, on the same seeds."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Unpack

from arena.measuring.cost import more_games, resolution
from arena.measuring.evaluation import Evaluation
from arena.measuring.forfeits import who_forfeited, with_played_scores
from arena.measuring.result import Result
from arena.measuring.stats.intervals import Interval
from arena.measuring.stats.paired import METRICS, metric_named
from arena.measuring.stats.record import TALLY_HEADER, Outcomes, Record
from arena.measuring.stats.sequential import LEAST_ALPHA, SETTINGS, SequentialTest, Verdict
from arena.measuring.tabular import fields
from arena.players import Player, PlayerSpec, load_player
from arena.players.pools import load_opponents, told_apart
from arena.running.options import RunOptions, takes_run_options
from arena.running.plan import Kind
from arena.running.run import Run
from arena.showing.display import Paragraph, Section, Table, conclusion, note
from arena.showing.text import counted

MOST_PAIRS = 3000
GAPS_SHOWN = 8


class Comparison(Result):
    """Two players' paired results, from `compare`. A difference is the first less the second."""

    @cached_property
    def evaluations(self) -> tuple[Evaluation, Evaluation]:
        """Each player's own results. Their intervals do not allow for the test's early stop."""

        def evaluation(side: int) -> Evaluation:
            player = self.plan.players[side]
            plan = replace(self.plan, kind="evaluation", players=(player,), options={})
            own = [i for i, match in enumerate(self.matches) if match.players[0] == player.name]
            ids = [self.match_ids[i] for i in own if self.match_ids]
            return Evaluation(plan, [self.matches[i] for i in own], ids)

        return evaluation(0), evaluation(1)

    @property
    def records(self) -> dict[str, Record]:
        return {each.player: each.record for each in self.evaluations}

    @property
    def verdict(self) -> Verdict:
        """The first is "better", "worse" or "equivalent", or the games ran out: "inconclusive".

        A verdict holds both with and without the matches that an opponent forfeited.
        """
        return self._test.verdict(self._pairs)

    @property
    def adjusted(self) -> bool:
        """Whether the differences are less the luck of the players' draws."""
        return self.plan.options.get("adjusted", False)

    @property
    def difference(self) -> float:
        """The mean difference in the tested metric."""
        return float(self._pairs[self._test.metric].mean())

    @property
    def plain_difference(self) -> float:
        """The same as it was played, with the luck in it."""
        first, second = self.evaluations
        return float(first.paired_with(second, adjusted=False)[self._test.metric].mean())

    @property
    def difference_without_opponent_forfeits(self) -> float | None:
        """The difference over the pairs in which no opponent forfeited, if there are any."""
        played = self._pairs[~self._pairs["gifted"]]
        return float(played[self._test.metric].mean()) if played.size else None

    @property
    def interval(self) -> Interval:
        """Where the true difference lies, allowing for the early stop."""
        return self._test.interval(self._pairs)

    @cached_property
    def games_needed(self) -> int | None:
        """About how many `games` would settle an inconclusive test, if any would."""
        return self._test.games_needed(self._pairs) if self.verdict == "inconclusive" else None

    def as_stopped(self) -> "Comparison":
        """Without any games after the first verdict, which a store may hold from other runs."""
        for look in self._test.looks:
            if self._test.is_over(self._pairs[:look]):
                played = look * len(self.plan.pairings)
                return Comparison(self.plan, self.matches[:played], self.match_ids[:played])
        return self

    @cached_property
    def _test(self) -> SequentialTest:
        return SequentialTest.of(self.plan)

    @cached_property
    def _pairs(self) -> Outcomes:
        first, second = self.evaluations
        return first.paired_with(second, self.adjusted)

    def _findings(self) -> dict[str, Any]:
        return {
            **fields(self, "verdict", "difference", "difference_without_opponent_forfeits"),
            **fields(self, "interval", "adjusted", "plain_difference", "games_needed"),
            **fields(self._test, *SETTINGS),
            "pairs": self._pairs.size,
            "players": [{"name": e.player, **fields(e.record)} for e in self.evaluations],
            "opponents": [{"name": name, "difference": gap} for name, gap in self._gaps()],
        }

    def sections(self) -> list[Section]:
        test, form, pairs = self._test, self._form, self._pairs.size
        spread = f"{100 * (1 - test.alpha):g}% interval {self.interval.text(form)}"
        lines = [f"Difference in {self._measure}: {self.difference:{form}}  ({spread})"]
        if self._measure != test.metric:
            lines.append(f"As played, with the luck of the draws: {self.plain_difference:{form}}")
        rows = [[name, *r.tally(), f"{r.mean_margin:+z.1f}"] for name, r in self.records.items()]
        table = Table(["player", *TALLY_HEADER, "margin"], rows)
        sections: list[Section] = [
            *conclusion(*self._sentences()),
            Paragraph(lines),
            *self._caveats(),
            *with_played_scores(table, self.records.values()),
        ]
        if test.opponents > 1 and (widest := self._clear_gaps()):
            rows = [[name, format(gap, form)] for name, gap in widest[:GAPS_SHOWN]]
            sections.append(Table(["gaps beyond luck, against", "difference"], rows))
        most = counted(test.most_games, "game")
        footnote = self._footnote(
            f" against {counted(test.opponents, 'opponent')} (of at most {most})",
            "The answer is for these opponents on fresh seeds. The test gives a false one at most "
            f"{100 * test.alpha:g}% of the time.",
        )
        return [*sections, note(f"{counted(pairs, 'pair')} of matches: {footnote}")]

    @property
    def _form(self) -> str:
        return METRICS[self._test.metric].form

    @cached_property
    def _measure(self) -> str:
        """What `difference` is of, lest it seem to contradict the players' own figures."""
        return "adjusted " * (self.difference != self.plain_difference) + self._test.metric

    def _sentences(self) -> list[str]:
        test, (first, second) = self._test, (player.name for player in self.plan.players)
        theirs, own = (who_forfeited(self.matches, [seat]) for seat in (1, 0))
        own = own and f"{own}, and a forfeit is a loss."
        if (fair := self.difference_without_opponent_forfeits) is None:
            title = f"Inconclusive: {first} and {second} need opponents that play."
            return [title, f"{theirs}, which leaves no pair of matches to compare.", own]
        size = f"{abs(self.difference):{self._form[2:]}}"
        gap = f"Its mean {self._measure} is {size} {'lower' if self.difference < 0 else 'higher'}"
        beyond = f"{gap} against the same opponents, which is more than luck."
        title, reason = {
            "better": (f"{first} is better than {second}.", beyond),
            "worse": (f"{first} is worse than {second}.", beyond),
            "equivalent": (
                f"No difference beyond {test.within:g} between {first} and {second}.",
                f"Their mean {self._measure}s are {size} apart, and enough was played to rule out "
                "a gap that matters.",
            ),
            "inconclusive": (
                f"Inconclusive: {first} and {second} need more games.",
                f"Their mean {self._measure}s are {size} apart, which could be luck.",
            ),
        }[self.verdict]
        if theirs:
            a, b = (each.record.played_score() for each in self.evaluations)
            reason = (
                f"But {theirs}; without those {first} scores {a} and {second} {b}, and the "
                f"difference in {self._measure} is {fair:{self._form}}."
            )
        if self.verdict == "inconclusive" and (self.games_needed or not theirs):
            reason += f" {more_games(self.games, self.games_needed)}"
        elif self.verdict == "inconclusive":
            title = f"Inconclusive: {first} and {second} need opponents that play."
        return [title, reason, own]

    def _gaps(self) -> list[tuple[str, float]]:
        names = (opponent.name for opponent in self.plan.opponents)
        return list(zip(names, self._pairs[self._test.metric].mean(axis=0).tolist(), strict=True))

    def _clear_gaps(self) -> list[tuple[str, float]]:
        """The gaps whose intervals, which hold together, leave out zero. The widest is first."""
        each = replace(self._test, alpha=max(self._test.alpha / self._test.opponents, LEAST_ALPHA))
        clear = (
            gap for i, gap in enumerate(self._gaps()) if each.interval(self._pairs[:, [i]]).sign
        )
        return sorted(clear, key=lambda gap: -abs(gap[1]))


def sequential_run(
    kind: Kind,
    players: list[Player],
    against: PlayerSpec | Iterable[PlayerSpec],
    games: int | None,
    most_pairs: int,
    options: RunOptions,
    test: dict[str, Any],
) -> Run:
    """A run whose plan holds a test. Without `games`, each player has about `most_pairs`."""
    opponents = load_opponents(against, options["signs"])
    games = math.ceil(most_pairs / max(len(opponents), 1)) if games is None else games
    within = metric_named(test["metric"]).within if test["within"] is None else test["within"]
    test.update(within=float(within), alpha=float(test["alpha"]), adjusted=bool(test["adjusted"]))
    run = Run(kind, players, opponents, games, options, **test)
    pairs, confidence = run.plan.games * len(opponents), SequentialTest.of(run.plan).confidence
    run.expect(resolution(test["metric"], pairs, options["rounds"], confidence), may_stop=True)
    return run


@takes_run_options
def compare(
    first: PlayerSpec,
    second: PlayerSpec,
    against: PlayerSpec | Iterable[PlayerSpec] = "kaggle",
    *,
    metric: str = "score",
    within: float | None = None,
    alpha: float = 0.05,
    games: int | None = None,
    adjusted: bool = True,
    **options: Unpack[RunOptions],
) -> Comparison:
    """Play two players against the same opponents and seeds until it is known which is better.

    Args:
        first: A policy, a name or a path: anything that `load_player` takes.
        second: The one to compare it with.
        against: A player, a field's name, a folder of bots, or a list of those.
        metric: "score" or "margin".
        within: A smaller difference counts as none; by default 0.05 of score, or 10 of margin.
        alpha: The greatest chance of a false verdict.
        games: The most matches against each opponent; by default enough for 3,000 pairs.
        adjusted: Whether to take the luck of the players' draws out of each result.

    >>> compare("paper", "scissors", "rock", rounds=30).difference
    1.0
    """
    players = told_apart([load_player(first), load_player(second)])
    test = {"metric": metric, "within": within, "alpha": alpha, "adjusted": adjusted}
    run = sequential_run("comparison", players, against, games, MOST_PAIRS, options, test)
    for look in SequentialTest.of(run.plan).looks:
        run.play(look)
        comparison = Comparison(run.plan, run.matches, run.match_ids)
        if comparison._test.is_over(comparison._pairs):
            break
    return comparison
