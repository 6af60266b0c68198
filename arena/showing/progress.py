"""A progress bar for a terminal or a notebook, which is gone when the work ends."""

import html
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

REDRAW_SECONDS = 0.5

Advance = Callable[[], None]


def progress_bar(
    wanted: bool, total: int, unit: str, done: int = 0
) -> AbstractContextManager[Advance]:
    """Gives a function that counts one more of `unit`. A pipe or a log is shown nothing."""
    console = Console(stderr=True)
    if wanted and console.is_jupyter:
        return _in_notebook(total, unit, done)
    if wanted and console.file.isatty():
        return _in_terminal(console, total, unit, done)
    return nullcontext(lambda: None)


@contextmanager
def _in_terminal(console: Console, total: int, unit: str, done: int) -> Iterator[Advance]:
    columns = BarColumn(), MofNCompleteColumn(), f"{unit},", TimeRemainingColumn(), "left"
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda: bar.advance(task)


@contextmanager
def _in_notebook(total: int, unit: str, done: int) -> Iterator[Advance]:
    """Plain HTML, since rich's bar would need ipywidgets. Quick work never shows it."""
    from IPython.display import DisplayHandle

    handle, drawn_at, shown = DisplayHandle(), monotonic(), False

    def advance() -> None:
        nonlocal done, drawn_at, shown
        done += 1
        if monotonic() - drawn_at >= REDRAW_SECONDS:
            text = f"{done:,}/{total:,} {unit}"
            bar = f'<progress value="{done}" max="{total}"></progress> {html.escape(text)}'
            draw = handle.update if shown else handle.display
            draw({"text/html": bar, "text/plain": text}, raw=True)
            drawn_at, shown = monotonic(), True

    try:
        yield advance
    finally:
        if shown:
            handle.update({"text/html": "", "text/plain": ""}, raw=True)
