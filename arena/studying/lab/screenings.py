"""A screening: how many selectors did over the same recorded matches."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from arena.errors import ArenaError
from arena.files import write_text
from arena.measuring.spreadsheet import write_csv
from arena.measuring.stats.intervals import Interval, Sample, student_interval
from arena.measuring.tuning.parts import replaced
from arena.showing.display import Paragraph, Section, Shown, Table, conclusion, note
from arena.showing.text import counted, nearest
from arena.studying.lab.entries import ensemble_in
from arena.studying.lab.folders import made_folder
from meta.selector import Selector
from policies.policy import Policy

if TYPE_CHECKING:
    import pandas as pd

FINALISTS = 4
LINES_SHOWN = 60
FINALIST_HEADING = (
    '"""A finalist of `rps screen`. The next screening into this folder removes it."""'
)


class Estimate(NamedTuple):
    """A mean over the matches, and its 95% interval if there were several."""

    mean: float
    interval: Interval | None

    @classmethod
    def of(cls, values: Sample) -> "Estimate":
        return cls(float(values.mean()), student_interval(values[:, None]))

    def cells(self, form: str) -> list[str]:
        return [format(self.mean, form), self.interval.text(form) if self.interval else ""]


class Screened(NamedTuple):
    """One selector's figures. Each gap is paired: its own less the best one's, match by match."""

    name: str
    margin: Estimate
    margin_gap: Estimate
    log_loss: Estimate | None
    log_loss_gap: Estimate | None


@dataclass(frozen=True, repr=False, eq=False)
class Screening(Shown):
    """What `screen` gives.

    Attributes:
        host: The policy whose pool gave the rows.
        selectors: The selectors by name, in the order of the columns below.
        origins: Where each match came from, in the order of the lines below.
        margins: Each selector's expected margin in each match.
        log_losses: Its mean log loss a round in each match; NaN unless it forecasts.
        seed: The seed of the pool's and the selectors' random draws.
        notes: What was left out or assumed in reading the matches.
    """

    host: Policy
    selectors: dict[str, Selector]
    origins: Sequence[str]
    margins: Sample
    log_losses: Sample
    seed: int
    notes: Sequence[str] = ()

    @cached_property
    def lines(self) -> list[Screened]:
        """Each selector's figures, the highest expected margin first."""
        names, losses = list(self.selectors), self.log_losses.T
        order = np.argsort(-self.margins.mean(axis=0), kind="stable")
        least = losses[np.nan_to_num(losses.mean(axis=1), nan=math.inf).argmin()]
        return [
            Screened(
                names[index],
                Estimate.of(self.margins[:, index]),
                Estimate.of(self.margins[:, index] - self.margins[:, order[0]]),
                *(
                    None if np.isnan(values).any() else Estimate.of(values)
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
        return Estimate.of(
            self.margins[:, names.index(first)] - self.margins[:, names.index(second)]
        )

    def finalists(self, count: int = FINALISTS) -> dict[str, Policy]:
        """The best `count` by name, each as the host policy with that selector, ready to `rank`."""
        if count < 1:
            raise ArenaError(f"there must be at least 1 finalist, not {count}")
        place = (*ensemble_in(self.host)[0], "selector")
        best = (line.name for line in self.lines[:count])
        return {name: replaced(self.host, place, self.selectors[name]) for name in best}

    def save_finalists(self, folder: str | os.PathLike[str], count: int = FINALISTS) -> list[Path]:
        """Write a file for each finalist, in place of an earlier screening's. Gives the paths."""
        from agent.submission import policy_source

        folder = Path(folder).expanduser()
        files = {}
        for place, (name, policy) in enumerate(self.finalists(count).items(), 1):
            stem = re.sub(r"[^\w.]+", "_", name, flags=re.ASCII).strip("_.")[:60]
            files[folder / f"{place}_{stem}.py"] = f"{FINALIST_HEADING}\n\n{policy_source(policy)}"
        heading = FINALIST_HEADING.encode()
        earlier = {path for path in folder.glob("*.py") if path.read_bytes().startswith(heading)}
        for path in files.keys() - earlier:
            if path.exists():
                raise ArenaError(f"a finalist would overwrite {path}; choose another folder")
        made_folder(folder)
        for path, text in files.items():
            write_text(path, text)
        for path in earlier - files.keys():
            path.unlink()
        return list(files)

    def to_frame(self) -> "pd.DataFrame":
        """A line for each selector, the best first. Each figure has a `_low` and a `_high`."""
        import pandas as pd

        def cells(line: Screened) -> dict[str, Any]:
            flat: dict[str, Any] = {"selector": line.name}
            for key, value in _figures(line).items():
                low, high = (value and value.interval) or (math.nan, math.nan)
                flat |= {key: value.mean if value else math.nan}
                flat |= {f"{key}_low": low, f"{key}_high": high}
            return flat

        return pd.DataFrame(map(cells, self.lines))

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write `to_frame()` for a spreadsheet."""
        write_csv(self.to_frame(), path)

    def to_dict(self) -> dict[str, Any]:
        """The figures, as `--json` prints them."""

        def entry(line: Screened) -> dict[str, Any]:
            fields: dict[str, Any] = {"name": line.name}
            for key, value in _figures(line).items():
                fields[key] = value.mean if value else None
                fields[f"{key}_interval"] = [*value.interval] if value and value.interval else None
            return fields

        return {
            "selectors": [entry(line) for line in self.lines],
            "matches": len(self.origins),
            "seed": self.seed,
            "notes": list(self.notes),
        }

    def sections(self) -> list[Section]:
        best, *others = self.lines
        sections = conclusion(
            f"{best.name} has the highest expected margin, {best.margin.mean:+z.1f} a match.",
            _rivals_text(others),
            "Recorded opponents cannot react to a selector, so rank the finalists in live play.",
        )
        rows = [
            [line.name, f"{line.margin.mean:+z.1f}", *_gap_cells(line.margin_gap, "+z.1f", place)]
            for place, line in enumerate(self.lines[:LINES_SHOWN])
        ]
        sections.append(Table(["selector", "margin", "to the best", "95% interval"], rows))
        losses = [(e.log_loss.mean, e.name, e.log_loss_gap) for e in self.lines if e.log_loss]
        rows = [
            [name, f"{loss:.4f}", *_gap_cells(gap, "+z.4f", place)]
            for place, (loss, name, gap) in enumerate(sorted(losses)[:LINES_SHOWN])
        ]
        if rows:
            sections.append(Table(["forecaster", "log loss", "to the best", "95% interval"], rows))
        if self.notes:
            sections.append(Paragraph(self.notes))
        cut = f" The tables show the best {LINES_SHOWN}." * (len(self.lines) > LINES_SHOWN)
        guessing = " Log loss is in nats a round: 1.0986 is a guess among three signs." * bool(rows)
        return [
            *sections,
            note(
                f"{counted(len(self.lines), 'selector')} over {counted(len(self.origins), 'match')}"
                f", seed {self.seed}. Each interval is paired, and holds on its own: the best of "
                f"many is partly lucky.{guessing}{cut}"
            ),
        ]


def _figures(line: Screened) -> dict[str, Estimate | None]:
    return {key: getattr(line, key) for key in Screened._fields[1:]}


def _gap_cells(gap: Estimate | None, form: str, place: int) -> list[str]:
    return gap.cells(form) if gap and place else ["", ""]


def _rivals_text(others: Sequence[Screened]) -> str:
    intervals = [line.margin_gap.interval for line in others]
    if not others or None in intervals:
        return "One match cannot tell a lead from luck." if others else ""
    close = sum(interval.high >= 0 for interval in intervals if interval)
    if not close:
        return "Every other selector is clearly behind."
    return f"Of the {counted(len(others), 'other')}, {close} cannot be told from it."
