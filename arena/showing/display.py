"""The sections that every result is shown as: in a terminal, in a notebook and on a page."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from arena.showing.curve import Curve
from arena.showing.text import printable

LINES_IN_TERMINAL, LINES_ON_PAGE, MOST_CROSSED = 12, 500, 50
CROSS_TABLE_WIDTH, NAME_WIDTH = 76, 24


class Bar(NamedTuple):
    """A score from 0 to 1 and its interval. It is grey if `doubtful`, as after forfeits."""

    score: float
    low: float
    high: float
    doubtful: bool = False


@dataclass(frozen=True)
class Table:
    """Rows of text. The first `labels` columns are words; the others are figures.

    A page draws `bars` beside the rows. A terminal shows only the first rows of a `long` table.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    bars: Sequence[Bar] = ()
    long: bool = False


@dataclass(frozen=True)
class Paragraph:
    """Lines that belong together, plain or in a `style`: bold, dim or code."""

    lines: Sequence[str]
    style: str = ""


@dataclass(frozen=True)
class CrossTable:
    """`records[a][b]` has a's `wins`, `draws`, `losses`, `score` and `mean_margin` against b."""

    records: Mapping[str, Mapping[str, Any]]

    def tables(self) -> Iterator[Table]:
        """As many tables as it takes to fit a terminal."""
        names = list(self.records)
        labels = [f"{number:>{len(str(len(names)))}} {a}" for number, a in enumerate(names, 1)]
        cells = [
            [f"{r.wins}-{r.draws}-{r.losses}" if (r := row.get(b)) else "." for b in names]
            for row in self.records.values()
        ]
        corner = "won-drawn-lost"
        room = CROSS_TABLE_WIDTH - min(max(map(len, [corner, *labels])), NAME_WIDTH)
        columns = room // (2 + max(len(cell) for row in cells for cell in row))
        for start in range(0, len(names), columns):
            yield Table(
                [corner, *(f"v {n + 1}" for n in range(len(names))[start : start + columns])],
                [[a, *row[start : start + columns]] for a, row in zip(labels, cells, strict=True)],
            )


@dataclass(frozen=True)
class Playback:
    """One match: the first player's `curve`, and on a page its moves, to step through.

    `leads` has for each player the spans in which each row, selector or fallback chose the move.
    """

    players: Sequence[str]
    curve: Curve
    moves: Sequence[bytes]
    payoff: list[list[int]]
    title: str = ""
    outcome: str = ""
    leads: Sequence[Mapping[str, Sequence[tuple[str, int, int]]]] = ({}, {})


Section = Paragraph | Table | CrossTable | Playback


@dataclass(frozen=True)
class Pictures:
    """What only a page has room for: curves by name, and matches to choose from."""

    curves: Mapping[str, Curve] = field(default_factory=dict)
    curves_note: str = ""
    matches: Sequence[Playback] = ()
    matches_note: str = ""


class Shown(ABC):
    """Something that prints, displays in a notebook, and fills a page, with the same sections."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """What to show. The first is the title."""

    def pictures(self) -> Pictures:
        """What a page draws below the sections."""
        return Pictures()

    def __repr__(self) -> str:
        return as_text(self.sections())

    def _repr_html_(self) -> str:
        return rendered("notebook.html", sections=_abridged(self.sections()))


def headline(text: str) -> Paragraph:
    """What the reader came for."""
    return Paragraph([text], "bold")


def conclusion(first: str, *others: str) -> list[Section]:
    """The few plain sentences that a result opens with. The first is a page's title."""
    rest = " ".join(filter(None, others))
    return [headline(first), Paragraph([rest])] if rest else [headline(first)]


def note(text: str) -> Paragraph:
    """How to read the figures."""
    return Paragraph([text], "dim")


def draw(sections: Sequence[Section], console: Console | None = None) -> None:
    """Print the sections. Their text is never read as markup or as escape codes."""
    console = console or Console()
    for number, section in enumerate(_abridged(sections)):
        if number:
            console.print()
        if isinstance(section, Table):
            console.print(_rich_table(section))
            continue
        if isinstance(section, Playback):
            section = Paragraph([f"The margin of {section.players[0]}", *section.curve.lines()])
        if section.style == "code":  # Wrapping would break it.
            console.print(Text("\n".join(map(printable, section.lines))), soft_wrap=True)
            continue
        for line in section.lines:
            for part in Text(printable(line), section.style).wrap(console, console.width):
                part.rstrip()
                console.print(part)


def as_text(sections: Sequence[Section]) -> str:
    """The sections at 80 columns, without colour."""
    text = io.StringIO()
    draw(sections, Console(file=text, width=80, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def rendered(template: str, **values: Any) -> str:
    """One of `templates` filled in. No text in the values is read as markup."""
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Any:
    import jinja2

    return jinja2.Environment(
        loader=jinja2.PackageLoader("arena.showing"),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _abridged(sections: Sequence[Section]) -> Iterator[Paragraph | Table | Playback]:
    for section in sections:
        if isinstance(section, CrossTable):
            yield from section.tables()
        elif isinstance(section, Table) and section.long and section.rows[LINES_IN_TERMINAL:]:
            yield Table(section.header, section.rows[:LINES_IN_TERMINAL], section.labels)
            more = len(section.rows) - LINES_IN_TERMINAL
            yield note(f"And {more:,} more, which --html and --json list.")
        else:
            yield section


def _rich_table(table: Table) -> rich.table.Table:
    # A table of words alone fills the line, so that several of them line up.
    prose = table.labels == len(table.header)
    drawn = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, expand=prose
    )
    for index, title in enumerate(table.header):
        is_label = index < table.labels
        drawn.add_column(
            Text(printable(title)),
            justify="left" if is_label else "right",
            no_wrap=not is_label,
            overflow="fold",
            ratio=1 if prose and index == table.labels - 1 else None,
        )
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    return drawn
