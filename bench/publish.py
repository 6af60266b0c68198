"""Writing measured figures into the docs."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.plots.style import BAD, FAINT, GOOD, name_rows, new_plot
from bench.figure import Figure


def markdown_table(figures: Sequence[Figure]) -> str:
    """A row a figure, without the columns that none of them fills."""
    header = ["measure", "result", "95% interval", "matches", "target"]
    rows = [_cells(figure) for figure in figures]
    used = [column for column in range(len(header)) if any(row[column] for row in rows)]
    lines = [header, ["---", "--:", "--:", "--:", "--:"], *rows]
    return "".join("| " + " | ".join(line[i] for i in used) + " |\n" for line in lines)


def _cells(figure: Figure) -> list[str]:
    bounds = {"≥": figure.at_least, "≤": figure.at_most}
    target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds.items() if bound is not None)
    return [
        figure.measure,
        format(figure.value, figure.form),
        " to ".join(format(end, figure.form) for end in figure.interval or ()),
        f"{figure.matches:,}" if figure.matches else "",
        target + ", **missed**" * figure.missed,
    ]


def rewrite_table(page: Path, name: str, figures: Sequence[Figure]) -> None:
    """Replace what stands between `<!-- name -->` and the next `<!-- end -->`."""
    opening = f"<!-- {name} -->\n"
    text = page.read_text(encoding="utf-8")
    table = opening + markdown_table(figures)
    text = re.sub(f"{opening}.*?(?=<!-- end -->)", lambda _: table, text, flags=re.S)
    page.write_text(text, encoding="utf-8")


def plot_tables(path: Path, tables: Mapping[str, Sequence[Figure]]) -> None:
    """A panel a table, under its title: each figure's value, interval and target."""
    heights = [len(figures) + 1 for figures in tables.values()]
    plot, panels = new_plot(0.27 * sum(heights) + 0.45 * len(tables), rows=len(tables))
    panels[0].get_gridspec().set_height_ratios(heights)  # type: ignore[union-attr]
    for axes, (title, figures) in zip(panels, tables.items(), strict=True):
        axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
        name_rows(axes, [""] * len(figures))
        axes.set_yticklabels([figure.measure.replace("`", "") for figure in figures])
        for row, figure in enumerate(figures):
            colour = BAD if figure.missed else GOOD
            axes.plot(figure.value, row, "o", color=colour, markersize=4)
            if figure.interval:
                axes.hlines(row, *figure.interval, color=colour)
            if target := figure.at_least or figure.at_most:
                axes.plot(target, row, "|", color=FAINT, markersize=11)
        axes.grid(axis="x", alpha=0.25)
    plot.savefig(path, dpi=110)
