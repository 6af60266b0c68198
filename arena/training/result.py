"""What a training run found."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from arena.measuring.tabular import Figures, fields
from arena.showing.display import Paragraph, Section, Table, conclusion, note
from arena.training.comparison import Change
from policies.policy import Policy

if TYPE_CHECKING:
    import pandas as pd

_LINES = {
    "log_loss": ("log loss", ".4f"),
    "hit_rate": ("hit rate", ".1%"),
    "score": ("match score", ".3f"),
    "margin": ("margin", ".1f"),
}
# By the side of zero on which the change clearly lies.
_FINDINGS = {
    "log_loss": {
        -1: "The new weights forecast better than the old.",
        0: "The new weights' forecasts are not clearly better or worse than the old ones'.",
        1: "The new weights forecast worse than the old.",
    },
    "score": {
        -1: "In fresh matches they score lower.",
        0: "In fresh matches the two scores cannot be told apart.",
        1: "In fresh matches they score higher.",
    },
}


@dataclass(frozen=True, repr=False)
class Training(Figures):
    """A finished training run, from `train(..., full_result=True)`.

    Attributes:
        weights: The text of the weights with the lowest validation loss.
        policy: The policy with those weights in it.
        best_step: The step that reached them. At 0 they are the weights it started from.
        history: A dict for each validation; `losses` has them as a table.
        comparison: For `log_loss`, `hit_rate`, `score` and `margin`, the `old` and `new`
            weights' means, the 95% `interval` and the standard `error` of new less old, and
            the number of `games`.
        training_games: How many games it learned from. Each side of a recorded match is one.
        notes: What was left out, or assumed.
    """

    weights: str
    policy: Policy
    best_step: int
    history: list[dict[str, Any]]
    comparison: dict[str, Change]
    training_games: int
    notes: list[str]

    @property
    def losses(self) -> "pd.DataFrame":
        """`training_loss`, `validation_loss` and `validation_hit_rate`, by step."""
        import pandas as pd

        return pd.DataFrame(self.history, dtype=float).astype({"step": int}).set_index("step")

    def sections(self) -> list[Section]:
        steps = self.history[-1]["step"]
        kept = (
            f"The new ones are from step {self.best_step:,} of {steps:,}, which had "
            f"the lowest validation loss, and learned from {self.training_games:,} games."
            if self.best_step
            else "No step lowered the validation loss, so they are the weights that it started "
            "from; try more games or a lower learning rate."
        )
        rows, findings = [], []
        for metric, (old, new, interval, games, error) in self.comparison.items():
            if metric in _FINDINGS:
                findings.append(_FINDINGS[metric][interval.sign if interval else 0])
            name, form = _LINES[metric]
            figures = f"{old:{form}}", f"{new:{form}}", f"{new - old:+z{form}}"
            rows.append([name, *figures, "" if error is None else f"{error:{form}}", str(games)])
        reading = (
            "Log loss and hit rate are of the network's forecasts in the validation games; a blind "
            "guess has 1.0986 and 33.3%. Those games also chose the step, which flatters the new "
            "weights a little."
        )
        if "score" in self.comparison:
            reading += (
                " Score and margin are from fresh matches on the same seeds, less their luck."
            )
        return [
            *conclusion(*findings, kept),
            Table(("", "old", "new", "change", "standard error", "games"), rows),
            note(reading),
            *([Paragraph(self.notes)] if self.notes else []),
        ]

    def _figures(self) -> dict[str, Any]:
        figures = fields(self, "best_step", "training_games", "comparison", "notes")
        return figures | {"losses": self.history}
