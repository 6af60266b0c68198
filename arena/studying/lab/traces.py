"""A trace: what a policy did in one match, as tables with a line a round."""

import json
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from arena.measuring.tabular import write_csv
from arena.running.match import Match
from arena.showing.display import Section, Shown, Table, conclusion, note
from arena.showing.text import counted
from arena.studying.lab.folders import made_folder

if TYPE_CHECKING:
    import pandas as pd

LINES_SHOWN = 8
TABLES = ("rounds", "weights", "scores", "plays", "selector_scores")


@dataclass(frozen=True, repr=False, eq=False)
class Trace(Shown):
    """What `trace` gives. Each table has a line a round, from 1, as it stood before the move.

    Attributes:
        policy: The name of the traced policy.
        match: The match.
        seat: The policy's seat in it, 0 or 1.
        agreed: How many of that seat's moves the policy made again while it was traced.
        rounds: The moves `mine` and `theirs`, the `payoff` and the `margin` after them, the
            chances of the `play` and of the `forecast`, the leading `row` and `selector`, the
            `fallback`'s reason for playing at random, and each layer's own columns.
        weights: A column for each selector: its say in the play.
        scores: A column for each row: its decayed payoffs, the same whatever the selector.
        plays: A column for each row and sign: the row's chance of playing that sign.
        selector_scores: A column for each selector and row: the selector's own figure for it.
    """

    policy: str
    match: Match
    seat: int
    agreed: int
    rounds: "pd.DataFrame"
    weights: "pd.DataFrame"
    scores: "pd.DataFrame"
    plays: "pd.DataFrame"
    selector_scores: "pd.DataFrame"

    @property
    def exact(self) -> bool:
        """Whether the policy made every move of the match again, so that this is what it did."""
        return self.agreed == self.match.rounds

    @property
    def forecast(self) -> "pd.DataFrame":
        """A column for each sign: its chance of being their move. Empty without a forecaster."""
        columns = self.rounds.filter(regex=r"^forecast\.")
        return columns.rename(columns=lambda name: name.removeprefix("forecast."))

    @property
    def earnings(self) -> "pd.DataFrame":
        """A column for each row: the payoff that it would have expected in that round."""
        import pandas as pd

        rules = self.match.rules
        plays = self.plays.to_numpy().reshape(len(self.plays), -1, rules.signs)
        against = rules.payoff.T[self.rounds["theirs"].to_numpy()]
        earned = (plays @ against[:, :, None])[:, :, 0]
        return pd.DataFrame(earned, self.rounds.index, self.scores.columns)

    def to_frame(self) -> "pd.DataFrame":
        """`rounds`, with a column `weight.NAME` for each selector."""
        return self.rounds.join(self.weights.add_prefix("weight."))

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write `to_frame()` for a spreadsheet."""
        write_csv(self.to_frame().reset_index(), path)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write each table into a folder, as `rounds.csv`, `weights.csv` and so on."""
        folder = made_folder(folder)
        for name in TABLES:
            table = getattr(self, name)
            if table.columns.nlevels > 1:
                table = table.set_axis([".".join(pair) for pair in table.columns], axis=1)
            write_csv(table.reset_index(), folder / f"{name}.csv")

    def to_dict(self) -> dict[str, Any]:
        """The summary and the lines of `to_frame()`, as `--json` prints them."""
        lines = self.to_frame().reset_index().to_json(orient="records")
        return {
            "policy": self.policy,
            "opponent": self.match.players[1 - self.seat],
            "seat": self.seat,
            "seed": self.match.seed,
            "margin": self._margin,
            "exact": self.exact,
            "rows": [
                {"name": name, "expected_margin": margin}
                for name, margin in self.earnings.sum().items()
            ],
            "lines": json.loads(lines),
        }

    def sections(self) -> list[Section]:
        best = self.earnings.sum().sort_values(ascending=False, kind="stable")[:LINES_SHOWN]
        sections = conclusion(self._outcome(), self._best_row(best), self._fallback())
        led = self.rounds["row"][self.rounds["fallback"] == ""].value_counts()
        if len(best):
            rows = [[str(n), f"{m:+z.1f}", f"{led.get(n, 0):,}"] for n, m in best.items()]
            sections.append(Table(["best rows", "expected margin", "rounds led"], rows))
        if len(self.weights.columns) > 1:
            means = self.weights.mean().dropna().iloc[1:]
            rows = [[str(name), f"{mean:.2f}"] for name, mean in means.items()]
            sections.append(Table(["selector", "mean weight"], rows))
        if not self.exact:
            sections.append(
                note(
                    f"The policy made {self.agreed:,} of the {self.match.rounds:,} moves again. "
                    "The trace shows what it would have thought of the moves played."
                )
            )
        sizes = (f"{name} ({len(getattr(self, name).columns):,})" for name in TABLES)
        return [*sections, note(f"Tables, with their numbers of columns: {', '.join(sizes)}.")]

    @property
    def _margin(self) -> int:
        return -self.match.margin if self.seat else self.match.margin

    def _outcome(self) -> str:
        who = self.policy if self.exact else f"Seen through {self.policy}, seat {self.seat}"
        ending = "".join(
            f" Then {self.match.players[forfeit.seat]} forfeited: {forfeit.reason}."
            for forfeit in self.match.forfeits
        )
        return (
            f"{who} made {self._margin:+} against {self.match.players[1 - self.seat]} "
            f"in {counted(self.match.rounds, 'round')}.{ending}"
        )

    def _best_row(self, best: "pd.Series[float]") -> str:
        if not len(best):
            return "It holds no ensemble, so there are no rows or selectors."
        return (
            f"In hindsight the best of its {counted(len(self.scores.columns), 'row')} was "
            f"{best.index[0]}, with {best.iloc[0]:+z.0f}."
        )

    def _fallback(self) -> str:
        reasons = self.rounds["fallback"].value_counts().drop("", errors="ignore")
        spells = ", ".join(f"{reason} in {count:,}" for reason, count in reasons.items())
        total = counted(int(reasons.sum()), "round")
        return f"It played at random in {total}: {spells}." if spells else ""
