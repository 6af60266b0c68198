"""A screening: how many selectors did over the same recorded matches."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.errors import ArenaError
from arena.measuring.stats.intervals import Estimate, Sample
from arena.measuring.tabular import Tabular
from arena.measuring.tuning.parts import replaced
from arena.showing.display import Paragraph, Section, Table, conclusion, note
from arena.showing.text import counted, nearest
from arena.studying.lab.entries import ensemble_in
from arena.studying.lab.finalists import write_finalists
from meta.selector import Selector
from policies.policy import Policy

FINALISTS = 4
LINES_SHOWN = 60


class Screened(NamedTuple):
    """One selector's figures. Each gap is paired: its own less the best one's, match by match."""

    name: str
    margin: Estimate
    margin_gap: Estimate
    log_loss: Estimate | None
    log_loss_gap: Estimate | None


@dataclass(frozen=True, repr=False, eq=False)
class Screening(Tabular):
    """What `screen` gives.

    Attributes:
        host: The policy whose pool gave the rows.
        selectors: The selectors by name, in the order of the columns below.
        origins: Where each match came from, in the order of the lines below.
        margins: Each selector's expected margin in each match.
        log_losses: Its mean log loss a round in each match; NaN unless it forecasts.
        seed: The seed of the pool's and the selectors' random draws.
        notes: What was left out or assumed in reading the matches, and which layers were dropped.
        rounds: The length of the longest match.
    """

    host: Policy
    selectors: dict[str, Selector]
    origins: Sequence[str]
    margins: Sample
    log_losses: Sample
    seed: int
    notes: Sequence[str]
    rounds: int

    @cached_property
    def lines(self) -> list[Screened]:
        """Each selector's figures, the highest expected margin first."""
        names, losses = list(self.selectors), self.log_losses.T
        order = np.argsort(-self.margins.mean(axis=0), kind="stable")
        least = losses[np.nan_to_num(losses.mean(axis=1), nan=math.inf).argmin()]
        return [
            Screened(
                names[index],
                Estimate.of(self.margins[:, index], self.rounds),
                Estimate.of(self.margins[:, index] - self.margins[:, order[0]], self.rounds),
                *(
                    None if np.isnan(values).any() else Estimate.of(values, None)
                    for values in (losses[index], losses[index] - least)
                ),
            )
            for index in order
        ]

    def difference(self, first: str, second: str) -> Estimate:
        """The first selector's expected margin less the second's, with a paired interval."""
        names = list(self.selectors)
        for name in (first, second):
            if name not in names:
                hint = nearest(name, names, "the screening's table")
                raise ArenaError(f"no selector was screened as {name!r:.80}; {hint}")
        gaps = self.margins[:, names.index(first)] - self.margins[:, names.index(second)]
        return Estimate.of(gaps, self.rounds)

    def finalists(self, count: int = FINALISTS) -> dict[str, Policy]:
        """The best `count` by name, each as the host policy with that selector, ready to `rank`."""
        if count < 1:
            raise ArenaError(f"there must be at least 1 finalist, not {count}")
        place = (*ensemble_in(self.host)[0], "selector")
        best = (line.name for line in self.lines[:count])
        return {name: replaced(self.host, place, self.selectors[name]) for name in best}

    def save_finalists(self, folder: str | os.PathLike[str], count: int = FINALISTS) -> list[Path]:
        """Write a file for each finalist, and give the paths.

        They take the place of an earlier screening's, but of none that was edited or renamed.
        """
        return write_finalists(self.finalists(count), folder)

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for line in self.lines:
            rows.append(row := dict[str, Any](selector=line.name))
            for key, value in _estimates(line).items():
                low, high = (value and value.interval) or (math.nan, math.nan)
                mean = value.mean if value else math.nan
                row |= {key: mean, f"{key}_low": low, f"{key}_high": high}
        return rows

    def _figures(self) -> dict[str, Any]:
        entries = []
        for line in self.lines:
            entries.append(entry := dict[str, Any](name=line.name))
            for key, value in _estimates(line).items():
                names = key, f"{key}_error", f"{key}_interval"
                entry |= zip(names, value or [None] * 3, strict=True)
        matches = len(self.origins)
        return {"selectors": entries, "matches": matches, "seed": self.seed, "notes": self.notes}

    def sections(self) -> list[Section]:
        best, *others = self.lines
        sections = conclusion(
            f"{best.name} has the highest expected margin, {best.margin.mean:+z.1f} a match.",
            _rivals_text(others),
            "Recorded opponents cannot react to a selector, so rank the finalists in live play.",
        )
        margins = [(e.margin.mean, e.name, e.margin_gap) for e in self.lines]
        losses = [(e.log_loss.mean, e.name, e.log_loss_gap) for e in self.lines if e.log_loss]
        sections.append(_table("selector", "margin", margins, "+z.1f"))
        legend = (
            f"{counted(len(self.lines), 'selector')} over {counted(len(self.origins), 'match')}, "
            f"seed {self.seed}. Gaps are paired, match by match. The best of many is partly lucky."
        )
        if losses:
            sections.append(_table("forecaster", "log loss", sorted(losses), ".4f"))
            legend += " Log loss is in nats a round: 1.0986 is a guess among three signs."
        if self.notes:
            sections.append(Paragraph(self.notes))
        legend += f" The tables show the best {LINES_SHOWN}." * (len(self.lines) > LINES_SHOWN)
        return [*sections, note(legend)]


def _estimates(line: Screened) -> dict[str, Estimate | None]:
    return {key: getattr(line, key) for key in Screened._fields[1:]}


def _table(kind: str, figure: str, lines: Sequence[tuple[float, str, Any]], form: str) -> Table:
    """Each line's name and mean, and below the best one its gap, to as many decimals."""
    rows, decimals = [], form.lstrip("+z")
    for place, (mean, name, gap) in enumerate(lines[:LINES_SHOWN]):
        error = f"{gap.error:z{decimals}}" if place and gap.error is not None else ""
        rows.append([name, f"{mean:{form}}", f"{gap.mean:+z{decimals}}" if place else "", error])
    return Table([kind, figure, "to the best", "standard error"], rows)


def _rivals_text(others: Sequence[Screened]) -> str:
    intervals = [line.margin_gap.interval for line in others]
    if not others or None in intervals:
        return "One match cannot tell a lead from luck." if others else ""
    behind = sum(interval.sign < 0 for interval in intervals if interval)
    if behind == len(others):
        return "Every other selector is clearly behind."
    return (
        f"Of the {counted(len(others), 'other')}, {len(others) - behind} cannot be told from it, "
        "allowing for one rout that these matches missed."
    )
