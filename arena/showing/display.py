"""Paragraphs and tables, drawn for a terminal, as plain text, or for a notebook."""

import html
import io
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from arena.showing.text import printable


@dataclass(frozen=True)
class Table:
    """Rows of text. The first `labels` columns are words; the others are figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1


@dataclass(frozen=True)
class Paragraph:
    """Lines that belong together, in a style that rich and this module's CSS both know."""

    lines: Sequence[str]
    style: str = ""


Section = Paragraph | Table
CSS = {"": "", "bold": "font-weight: bold", "dim": "opacity: 0.7"}


class Shown(ABC):
    """Something that prints, and displays in a notebook, as its sections."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """The paragraphs and tables to show."""

    def page_sections(self) -> list[Section]:
        """The same for an HTML report, which may hold more than a terminal does."""
        return self.sections()

    def __repr__(self) -> str:
        return as_text(self.sections())

    def _repr_html_(self) -> str:
        return as_html(self.sections())


def headline(text: str) -> Paragraph:
    """What the reader came for."""
    return Paragraph([text], "bold")


def conclusion(first: str, *others: str) -> list[Section]:
    """The two or three plain sentences that a result opens with. The first is a page's title."""
    rest = " ".join(filter(None, others))
    return [headline(first), Paragraph([rest])] if rest else [headline(first)]


def note(text: str) -> Paragraph:
    """How to read the figures."""
    return Paragraph([text], "dim")


def draw(sections: Sequence[Section], console: Console | None = None) -> None:
    """Print the sections. Their text is never read as markup or as escape codes."""
    console = console or Console()
    for number, section in enumerate(sections):
        if number:
            console.print()
        if isinstance(section, Table):
            console.print(_rich_table(section))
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


def as_html(sections: Sequence[Section]) -> str:
    """The sections as a fragment that takes its colours and fonts from the notebook."""
    parts = []
    for section in sections:
        if isinstance(section, Table):
            head = _html_row("th", section.header, section.labels)
            body = "".join(_html_row("td", row, section.labels) for row in section.rows)
            parts.append(f"<table><thead>{head}</thead><tbody>{body}</tbody></table>")
        else:
            lines = "<br>".join(map(_escaped, section.lines))
            parts.append(f'<p style="{CSS[section.style]}">{lines}</p>')
    # Without these classes a notebook typesets whatever lies between two dollar signs.
    return '<div class="tex2jax_ignore mathjax_ignore">\n' + "\n".join(parts) + "\n</div>"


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


def _html_row(tag: str, cells: Sequence[str], labels: int) -> str:
    sides = ["left"] * labels + ["right"] * (len(cells) - labels)
    texts = (
        f'<{tag} style="text-align: {side}">{_escaped(cell)}</{tag}>'
        for side, cell in zip(sides, cells, strict=True)
    )
    return f"<tr>{''.join(texts)}</tr>"


def _escaped(text: str) -> str:
    return html.escape(printable(text))
