"""One player, measured against a field of opponents."""

import math
from collections.abc import Iterable
from functools import cached_property
from statistics import NormalDist
from typing import Any, Unpack

from arena.errors import ArenaError
from arena.measuring.cost import precision
from arena.measuring.forfeits import who_forfeited, with_played_scores
from arena.measuring.result import Result
from arena.measuring.stats.intervals import CONFIDENCE, Interval
from arena.measuring.stats.paired import Difference, judged, paired
from arena.measuring.stats.record import TALLY_HEADER, Outcomes, Record
from arena.measuring.tabular import fields
from arena.players import PlayerSpec, load_player
from arena.players.pools import load_opponents
from arena.running.options import RunOptions, takes_run_options
from arena.running.run import Run
from arena.showing.display import Paragraph, Section, Table, conclusion, note
from arena.showing.progress import Cost
from arena.showing.text import counted

DEVIATIONS = NormalDist().inv_cdf(0.975)
"""Random play ends within this many standard deviations of level, 95% of the time."""


class Evaluation(Result):
    """A player's results, as `evaluate` gives them. Intervals are for fresh seeds."""

    @property
    def player(self) -> str:
        """The measured player's name."""
        return self.plan.players[0].name

    @cached_property
    def record(self) -> Record:
        """The results against all opponents together."""
        return Record.of(self._outcomes())

    @cached_property
    def opponents(self) -> dict[str, Record]:
        """The player's results against each opponent, by name."""
        table = self._outcomes()
        return {name: Record.of(table[:, [i]]) for i, (name, _) in enumerate(self.plan.opponents)}

    @property
    def records(self) -> dict[str, Record]:
        return dict(sorted(self.opponents.items(), key=lambda o: (o[1].score, o[1].mean_margin)))

    @property
    def score(self) -> float:
        """The share of matches won, where a draw counts half."""
        return self.record.score

    @property
    def adjusted_score(self) -> float:
        """The score less the luck of the draws. It has the same mean, and varies less."""
        return self.record.adjusted_score

    @property
    def mean_margin(self) -> float:
        """The mean raw margin, draws included: RoShamBo's population return."""
        return self.record.mean_margin

    @property
    def exploitability(self) -> float:
        """The highest mean margin of any opponent. Few games inflate it."""
        return 0 - min(record.mean_margin for record in self.opponents.values())

    @property
    def aggregate(self) -> float:
        """Population return less exploitability."""
        return self.mean_margin - self.exploitability

    @property
    def exploitability_of_random(self) -> float:
        """What luck alone gives random play, whose true exploitability is 0, in such a run."""
        count = len(self.plan.opponents)
        highest = NormalDist().inv_cdf((count - 0.375) / (count + 0.25))  # Blom's approximation.
        return highest * self._spread_of_random(self.games)

    def gain_over(
        self, other: "Evaluation", confidence: float = CONFIDENCE, adjusted: bool = True
    ) -> Difference:
        """Its mean results less another player's on the same opponents and seeds."""
        return Difference.of(self.paired_with(other, adjusted), confidence)

    def paired_with(self, other: "Evaluation", adjusted: bool) -> Outcomes:
        """The same match by match, over the games that both played."""
        if any(
            (a.players[1], a.seed) != (b.players[1], b.seed)
            for a, b in zip(self.matches, other.matches, strict=False)
        ):
            raise ArenaError("those runs are not paired; give both the same opponents and seed")
        opponents = len(self.plan.opponents)
        return paired(*(judged(each.matches, opponents, adjusted) for each in (self, other)))

    def _spread_of_random(self, matches: int) -> float:
        """The standard deviation of random play's mean margin over that many matches."""
        rules = self.plan.rules
        variance = rules.equilibrium @ rules.payoff**2 @ rules.equilibrium
        return math.sqrt(variance * rules.rounds / matches)

    def _findings(self) -> dict[str, Any]:
        return {
            "player": self.player,
            **fields(self.record),
            "population_return": self.mean_margin,
            **fields(self, "exploitability", "exploitability_of_random", "aggregate"),
            "opponents": [{"name": name, **fields(r)} for name, r in self.opponents.items()],
        }

    def sections(self) -> list[Section]:
        several = len(self.opponents) > 1
        sections = [*conclusion(*self._sentences()), self._estimates(), *self._caveats()]
        if several:
            rows = [
                [name, *r.tally(), r.score_interval.text(".3f"), f"{r.mean_margin:+z.1f}"]
                for name, r in self.records.items()
            ]
            table = Table(["opponent", *TALLY_HEADER, "95% interval", "margin"], rows)
            sections += with_played_scores(table, self.records.values())
        if several and all(name.startswith("roshambo:") for name in self.opponents):
            sections += self._roshambo_sections()
        scope = "these opponents" if several else "this opponent"
        luck = "Adjusted figures are less the luck of the players' draws. " * self._has_luck
        advice = f"{luck}Intervals are for {scope} on fresh seeds.{self._worst_match()}"
        return [*sections, note(self._footnote(" each" * several, advice))]

    def _sentences(self) -> list[str]:
        record, names = self.record, list(self.opponents)
        against = counted(len(names), "opponent") if len(names) > 1 else names[0]
        tally = (record.wins, "win"), (record.draws, "draw"), (record.losses, "loss")
        title = f"{self.player} against {against}: {', '.join(counted(*t) for t in tally)}"
        table = self._outcomes()
        if gifts := int((table["gifted"] & ~table["forfeit"]).sum()):
            title += f", but {counted(gifts, 'win')} came by forfeit"
        own = who_forfeited(self.matches, seats=[0])
        own = own and f"{own}, and a forfeit is a loss."
        if not record.opponent_forfeits:
            return [title, own, self._standing(), "" if own else self._hardest_text()]
        theirs = who_forfeited(self.matches, seats=[1])
        if (interval := record.score_interval_without_opponent_forfeits) is None:
            return [title, f"{theirs}, so this says nothing of how well {self.player} plays.", own]
        fair = f"without those the score is {record.played_score()}, {_against_even(interval)}"
        return [title, f"{theirs}; {fair}.", own]

    def _standing(self) -> str:
        """Whether the player is ahead, when no opponent forfeited."""
        record, count = self.record, len(self.matches)
        kind, value, interval, mean = "", record.score, record.score_interval, record.mean_margin
        if self._has_luck:
            kind, value = "adjusted ", self._shown_adjusted_score
            interval, mean = record.adjusted_score_interval, record.adjusted_margin
        score = f"Its {kind}score of {value:.3f} is {_against_even(interval)}"
        if interval.low > 0.5 or interval.high < 0.5:
            return f"{score}."
        if record.forfeits:
            return ""
        margin = f"{kind or 'mean ' * (count > 1)}margin of {mean:+z.{min(count - 1, 1)}f}"
        if abs(mean) <= DEVIATIONS * self._spread_of_random(count):
            return f"{score}, and random play could have given its {margin}."
        return (
            f"Its {margin} is beyond the luck of random play, but it takes more games to say who "
            "wins more often."
        )

    def _hardest_text(self) -> str:
        (name, record), *others = self.records.items()
        if not others:
            return ""
        return (
            f"It did worst against {name}, with a score of {record.score:.3f} and a mean margin "
            f"of {record.mean_margin:+z.1f}."
        )

    @property
    def _has_luck(self) -> bool:
        """Whether there is an adjustment to show. That of one match would only puzzle."""
        return len(self.matches) > 1 and bool(self._outcomes()["margin_luck"].any())

    @property
    def _shown_adjusted_score(self) -> float:
        """Noise can carry it just past what a score can be."""
        return min(max(self.adjusted_score, 0.0), 1.0)

    def _estimates(self) -> Paragraph:
        r, luck = self.record, self._has_luck
        lines = [_line("Score", f"{r.score:.3f}", r.score_interval)]
        if luck:
            score = f"{self._shown_adjusted_score:.3f}"
            lines.append(_line("  adjusted", score, r.adjusted_score_interval))
        if r.opponent_forfeits:
            line = _line("Score*", r.played_score(), r.score_interval_without_opponent_forfeits)
            lines.append(f"{line}  without opponents' forfeits")
        # The margin's interval allows for a rout, and so would say little of a short run.
        lines.append(_line("Mean margin", f"{r.mean_margin:+z.1f}"))
        if r.margin_error is not None:
            extremes = "matches from {:+} to {:+}".format(*r.margin_range)
            lines[-1] += f"  (standard error {r.margin_error:.1f}; {extremes})"
        if luck:
            line = _line("  adjusted", f"{r.adjusted_margin:+z.1f}")
            lines.append(f"{line}  (standard error {r.adjusted_margin_error:.1f})")
        return Paragraph(lines)

    def _roshambo_sections(self) -> list[Section]:
        worst = min(self.opponents, key=lambda name: self.opponents[name].mean_margin)
        return [
            Paragraph(
                [
                    f"Population return  {self.mean_margin:z6.1f}",
                    f"Exploitability     {self.exploitability:z6.1f}  (by {worst})",
                    f"Aggregate          {self.aggregate:z6.1f}",
                ]
            ),
            note(
                "Few games inflate exploitability: random play, which has none, would show about "
                f"{self.exploitability_of_random:.0f} here. Compare it only at equal sample sizes."
            ),
        ]

    def _worst_match(self) -> str:
        if not self.match_ids:
            return ""
        results = ((match.score, match.margin) for match in self.matches)
        _, match_id = min(zip(results, self.match_ids, strict=True))
        return f" The worst match has id {match_id} in the store."


def _against_even(interval: Interval) -> str:
    if interval.low <= 0.5 <= interval.high:
        return "within luck of an even 0.5"
    return f"{'above' if interval.low > 0.5 else 'below'} an even 0.5 by more than luck"


def _line(label: str, figure: str, interval: Interval | None = None) -> str:
    spread = f"  (95% interval {interval.text('.3f')})" if interval else ""
    return f"{label:<11} {figure:>6}{spread}"


@takes_run_options
def evaluate(
    player: PlayerSpec,
    against: PlayerSpec | Iterable[PlayerSpec] = "kaggle",
    *,
    games: int = 10,
    **options: Unpack[RunOptions],
) -> Evaluation:
    """Play a player against each of some opponents.

    Args:
        player: A policy, a name or a path: anything that `load_player` takes.
        against: A player, a field's name, a folder of bots, or a list of those.
        games: The matches against each opponent.

    >>> evaluate("paper", ["rock", "paper"], games=2, rounds=30).score
    0.75
    """
    players, opponents = [load_player(player)], load_opponents(against, options["signs"])
    run = Run("evaluation", players, opponents, games, options)
    run.expect(precision(run.plan.games * len(opponents)))
    return played(run)


def played(run: Run, cost: Cost | None = None) -> Evaluation:
    """The result of all the games of one player's run. Give the `cost` of a work of many runs."""
    run.cost = cost or run.cost
    run.play(run.plan.games)
    return Evaluation(run.plan, run.matches, run.match_ids)
