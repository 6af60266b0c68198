"""Writing a table for a spreadsheet."""

import os
from typing import TYPE_CHECKING, Any

from arena.files import write_text
from arena.results.result import NOT_TEXT

if TYPE_CHECKING:
    import pandas as pd


def write_csv(frame: "pd.DataFrame", path: str | os.PathLike[str]) -> None:
    """Write the columns. Text that a spreadsheet would compute gets a leading apostrophe."""

    def guarded(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and NOT_TEXT.fullmatch(cell) else cell

    texts = frame.select_dtypes(exclude=["number", "bool"]).map(guarded)
    frame = frame.assign(**{str(name): column for name, column in texts.items()})
    write_text(path, "\ufeff" + frame.rename(columns=guarded).to_csv(index=False))
