"""A progress bar for a terminal or a notebook, and an early word on how long work will take."""

import html
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from arena.showing.text import counted

REDRAW_SECONDS = 0.5
TIMED_SECONDS = 8
TIMED_UNITS = 4
LONG_SECONDS = 45

Advance = Callable[[], None]


class Cost:
    """Times the first seconds of some work, and if it is long, says once how long it will take.

    Args:
        total: How many of `unit` the work has, or has at most if it `may_stop` early.
        unit: What it counts, in the plural.
        buys: A sentence on what the work can show.
        may_stop: Whether it stops as soon as it knows its answer.
    """

    def __init__(self, total: int, unit: str, buys: str = "", may_stop: bool = False) -> None:
        self.left = total
        self._unit, self.buys, self._may_stop = unit, buys, may_stop
        self._timed = 0
        self._began: float | None = None
        self._judged = False

    def advance(self) -> str:
        """Count one more, and give what there is to say now."""
        self.left -= 1
        # Timing starts with the first result, since that one also waited for the workers.
        if self._began is None:
            self._began = monotonic()
            return ""
        self._timed += 1
        spent = monotonic() - self._began
        if self._judged or spent < TIMED_SECONDS or self._timed < TIMED_UNITS:
            return ""
        self._judged = True
        if (seconds := spent / self._timed * self.left) < LONG_SECONDS:
            return ""
        work = f"about {_duration(seconds)} more, for {self.left:,} {self._unit}"
        if self._may_stop:
            work = f"at most {work}, and stops as soon as it knows"
        return f"This will take {work}. {self.buys}".strip()


def _duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return counted(minutes, "minute") if minutes < 100 else f"{minutes / 60:,.1f} hours"


@contextmanager
def progress_bar(
    wanted: bool, total: int, unit: str, done: int = 0, cost: Cost | None = None
) -> Iterator[Advance]:
    """Gives a function that counts one more of `unit`. A pipe or a log is shown the cost alone.

    Give a `cost` if this is one stage of a longer work.
    """
    console, cost = Console(stderr=True), cost or Cost(total - done, unit)
    bar: AbstractContextManager[Advance] = nullcontext(lambda: None)
    if wanted and console.is_jupyter:
        bar = _in_notebook(total, unit, done)
    elif wanted and console.file.isatty():
        bar = _in_terminal(console, total, unit, done)

    def advance() -> None:
        move_bar()
        if wanted and (text := cost.advance()):
            console.print(text, markup=False, highlight=False, soft_wrap=True)

    with bar as move_bar:
        yield advance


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
