"""The one way in which a result becomes JSON, a DataFrame and a CSV file."""

import dataclasses
import os
from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.files import write_whole
from arena.showing.display import Shown
from arena.showing.text import spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd

ENDS = ("low", "high")
"""The fields of an interval, which JSON holds as a list."""


class Figures(Shown):
    """A result that is also JSON."""

    def _figures(self) -> Any:
        """Anything that `as_json` turns into a dict."""
        return fields(self)

    def to_dict(self) -> dict[str, Any]:
        """The figures, as `--json` prints them."""
        return as_json(self._figures())


class Tabular(Figures):
    """A result that is also a table."""

    @abstractmethod
    def _rows(self) -> Any:
        """Anything that a DataFrame is made from: dicts or named tuples, or columns by name."""

    def to_frame(self) -> "pd.DataFrame":
        """The table that `--csv` writes."""
        import pandas as pd

        return pd.DataFrame(self._rows())

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write `to_frame()` to `path`. Text that a spreadsheet would compute gets a `'`."""
        write_csv(self.to_frame(), path)


def fields(value: Any, *names: str) -> dict[str, Any]:
    """Those attributes by name, or else all the fields of a dataclass or named tuple."""
    if not names:
        is_dataclass = dataclasses.is_dataclass(value)
        names = tuple(f.name for f in dataclasses.fields(value)) if is_dataclass else value._fields
    return {name: getattr(value, name) for name in names}


def as_json(value: Any) -> Any:
    """Results, dataclasses and named tuples as dicts, and intervals and sequences as lists."""
    if isinstance(value, Figures):
        return value.to_dict()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: as_json(each) for key, each in value.items()}
    if dataclasses.is_dataclass(value) or getattr(value, "_fields", ENDS) != ENDS:
        return as_json(fields(value))
    return list(map(as_json, value)) if isinstance(value, list | tuple) else value


def write_csv(frame: "pd.DataFrame", path: str | os.PathLike[str]) -> None:
    """Write the frame without its index. Text that would be computed gets a leading apostrophe."""
    guarded = frame.astype(object).map(_guarded).rename(columns=_guarded)
    # Excel needs the byte-order mark to read UTF-8.
    write_whole(path, "\ufeff" + guarded.to_csv(index=False))


def _guarded(cell: Any) -> Any:
    return spreadsheet_text(cell) if isinstance(cell, str) else cell
