"""Tables as CSV files that a spreadsheet opens as they are."""

import os
from typing import TYPE_CHECKING, Any

from arena.files import write_whole
from arena.showing.text import spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd


def write_csv(frame: "pd.DataFrame", path: str | os.PathLike[str]) -> None:
    """Write the frame without its index. Text that would be computed gets a leading apostrophe."""
    guarded = frame.astype(object).map(_guarded).rename(columns=_guarded)
    # Excel needs the byte-order mark to read UTF-8.
    write_whole(path, "\ufeff" + guarded.to_csv(index=False))


def _guarded(cell: Any) -> Any:
    return spreadsheet_text(cell) if isinstance(cell, str) else cell
