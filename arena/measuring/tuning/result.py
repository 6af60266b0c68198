"""What a search found, and whether it held up."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from arena.files import write_whole
from arena.measuring.cost import more_games
from arena.measuring.evaluation import Evaluation
from arena.measuring.forfeits import gifts_warning
from arena.measuring.stats.intervals import shared
from arena.measuring.stats.paired import METRICS, Difference, games_needed, lead_interval
from arena.measuring.tabular import Figures, fields
from arena.measuring.tuning.parameters import Value
from arena.showing.display import Paragraph, Section, Table, conclusion, note
from arena.showing.text import counted
from policies.policy import Policy


@dataclass(frozen=True)
class Finalist:
    """One of the best trials, with its gains over the original policy."""

    trial: int
    values: dict[str, Value]
    policy: Policy
    training_gain: float
    validation: Difference
    evaluation: Evaluation


@dataclass(frozen=True, repr=False)
class Tuning(Figures):
    """A finished search, as `tune` gives it.

    Args:
        original: The policy that the search began with.
        original_values: Its parameters' values, by name.
        metric: What was tuned for: "score" or "margin".
        trials: How many settings were tried.
        failures: The error of each trial that failed.
        finalists: The trials that played again, from best to worst in validation.
        baseline: The original's results in validation.
        held_out: Whether the search met none of the validation opponents.
        adjusted: Whether the gains are less the luck of the players' draws.
    """

    original: Policy
    original_values: dict[str, Value]
    metric: str
    trials: int
    failures: tuple[str, ...]
    finalists: tuple[Finalist, ...]
    baseline: Evaluation
    held_out: bool
    adjusted: bool = True

    @property
    def winner(self) -> Finalist | None:
        """The best finalist whose gain is beyond noise, if there is one."""
        return next((f for f in self.finalists if f.validation.sign(self.metric) > 0), None)

    @cached_property
    def games_needed(self) -> int | None:
        """Without a winner, about how many `validation_games` would confirm the best gain."""
        best, metric, confidence = self.finalists[0], self.metric, shared(len(self.finalists))
        if self.winner or getattr(best.validation, metric) <= 0:
            return None
        pairs = best.evaluation.paired_with(self.baseline, self.adjusted)
        return games_needed(pairs, lambda more, _: lead_interval(more, metric, confidence).low > 0)

    @property
    def policy(self) -> Policy:
        """The winner's policy, or the original if the gain was noise."""
        return self.winner.policy if self.winner else self.original

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `policy` to `path`, as a Python file that `rps build` takes."""
        from agent.submission import policy_source

        outcome = "The winner of" if self.winner else "The original policy, unbeaten in"
        heading = f'"""{outcome} a search of {counted(self.trials, "trial")} by `rps tune`."""'
        write_whole(path, f"{heading}\n\n{policy_source(self.policy)}")

    def _figures(self) -> dict[str, Any]:
        return {
            "improved": self.winner is not None,
            "values": self.winner.values if self.winner else self.original_values,
            **fields(self, "original_values", "metric", "trials"),
            "failed_trials": len(self.failures),
            **fields(self, "held_out", "adjusted", "games_needed"),
            "finalists": [
                fields(f, "trial", "values", "training_gain") | {"validation_gain": f.validation}
                for f in self.finalists
            ],
        }

    def sections(self) -> list[Section]:
        form = METRICS[self.metric].form
        header = ["trial", "gain in search", "in validation", "standard error", "interval"]
        rows = [
            [str(f.trial), format(f.training_gain, form), *f.validation.cells(self.metric)]
            for f in self.finalists
        ]
        sections: list[Section] = [
            *conclusion(*self._verdict(form), gifts_warning(self.baseline.matches)),
            Table(header, rows),
        ]
        if self.winner:
            rows = [
                [name, str(self.original_values[name]), str(value)]
                for name, value in self.winner.values.items()
            ]
            sections.append(Table(["parameter", "was", "now"], rows))
        if self.failures:
            failed = counted(len(self.failures), "trial")
            sections.append(Paragraph([f"{failed} failed, the first with: {self.failures[0]}"]))
        whom = "opponents that the search never met" if self.held_out else "opponents of the search"
        return [
            *sections,
            note(
                f"Gains are in {self.metric}, over the original. "
                f"The best of {counted(self.trials, 'trial')} played "
                f"{counted(len(self.baseline.matches), 'match')} each on fresh seeds, "
                f"against {whom}. Their intervals hold together at 95%."
            ),
        ]

    def _verdict(self, form: str) -> tuple[str, str]:
        if self.winner:
            gain = getattr(self.winner.validation, self.metric)
            return (
                f"The gain is real: trial {self.winner.trial} adds {gain:{form}} of {self.metric}.",
                "It beat the original by more than luck when it played again on fresh seeds.",
            )
        if all(finalist.training_gain <= 0 for finalist in self.finalists):
            return "The search found nothing better.", "The original stays."
        reason = "No finalist clearly beat the original, so the original stays."
        if self.games_needed:
            reason += f" {more_games(self.baseline.games, self.games_needed, '--validation-games')}"
        return "The gain was noise, or too small for this many games to show.", reason
