"""The look that all plots share."""

import io
from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arena.showing.text import plain

GOOD, BAD, FAINT, LINE = "#1f6fc4", "#bf5410", "#5b6577", "#dde1e8"


class Plot(Figure):
    """A figure outside pyplot's global state, which a notebook still shows, and only once."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_plot(height: float, rows: int = 1, columns: int = 1) -> tuple[Plot, list[Axes]]:
    """A figure as wide as a notebook's column, and its axes."""
    figure = Plot(figsize=(8, height), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(LINE)
        axes.tick_params(color=LINE, labelsize=9)
    return figure, panels


def label(name: str, limit: int = 36) -> str:
    """A name that fits, and that matplotlib will not typeset as mathematics.

    A long one loses its middle, since versions of a bot tend to differ at the end.
    """
    name = plain(name, 1000)
    if len(name) > limit:
        name = f"{name[: limit // 3]}…{name[limit // 3 + 1 - limit :]}"
    return name.replace("$", r"\$")


def name_rows(axes: Axes, names: Iterable[str]) -> None:
    """Put the names down the side, the first on top."""
    labels = [label(name) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
