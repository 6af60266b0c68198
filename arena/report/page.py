"""Filling the templates, and writing the page."""

import os
from itertools import takewhile
from typing import Any

import jinja2

from arena.errors import ArenaError
from arena.files import write_text
from arena.measuring import series
from arena.measuring.forfeits import FOOTNOTE
from arena.measuring.result import Result
from arena.measuring.stats.ladder import Ladder
from arena.measuring.tournament import Tournament
from arena.report import viewer
from arena.report.curve import Curve
from arena.report.explanation import explanation_values
from arena.showing.display import Paragraph, Section, Shown, Table
from arena.showing.text import printable
from arena.studying.explaining import Explanation
from policies.rules import SIGN_NAMES

MAX_LINES = 500
MAX_CURVES = 48
MAX_CROSSED = 50
PHONE_CHARACTERS = 36


def write_report(
    result: Shown, path: str | os.PathLike[str], *, ladder: Ladder | None = None
) -> None:
    """Write a result as one HTML page that works offline.

    Args:
        result: An evaluation, comparison, tournament, explanation, or any other result of ours.
        path: The file to write.
        ladder: A tournament's `ladder()`, to show below its cross table.
    """
    if isinstance(result, Explanation):
        page = _render("explanation.html", explanation_values(result))
    elif isinstance(result, Result):
        page = _render("result.html", _result(result) | {"ladder": ladder})
    elif isinstance(result, Shown):
        page = _render("sections.html", _sections(result))
    else:
        raise ArenaError(f"a {type(result).__name__} has no report; give a result or explanation")
    write_text(path, page)


def _render(template: str, values: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = printable
    environment.tests["table"] = lambda section: isinstance(section, Table)
    environment.tests["wide"] = _is_wide
    return environment.get_template(template).render(values, sign_names=SIGN_NAMES)


def _is_wide(table: Table) -> bool:
    """Whether a phone cannot show the columns side by side. A heading may wrap between words."""
    columns = zip(table.header, *table.rows, strict=False)
    widths = [max(map(len, [*heading.split(), *cells]), default=0) for heading, *cells in columns]
    return len(widths) > 4 or (len(widths) > 2 and sum(widths) + len(widths) > PHONE_CHARACTERS)


def _sections(shown: Shown) -> dict[str, Any]:
    """The conclusion, then a card for each headline with what follows it."""
    title, *sections = shown.page_sections()
    assert isinstance(title, Paragraph)
    opening = list(takewhile(lambda s: isinstance(s, Paragraph) and not s.style, sections))
    cards: list[list[Section]] = []
    for section in sections[len(opening) :]:
        if not cards or (isinstance(section, Paragraph) and section.style == "bold"):
            cards.append([])
        cards[-1].append(section)
    return {"title": " ".join(title.lines), "opening": opening, "cards": cards}


def _result(result: Result) -> dict[str, Any]:
    # The page draws its own tables, and takes its words from the terminal's.
    title, *paragraphs = (s for s in result.sections() if isinstance(s, Paragraph))
    records = series.records(result)
    curves = series.curves(result, MAX_CURVES, points=80)
    values = {
        "title": title.lines[0],
        "opening": [p for p in paragraphs if p.style != "dim"],
        "notes": [p for p in paragraphs if p.style == "dim" and p.lines != [FOOTNOTE]],
        "gifts": any(record.opponent_forfeits for record in records.values()),
        "by_opponent": result.plan.kind == "evaluation",
        "records": list(records.items())[:MAX_LINES],
        "lines": len(records),
        "curves": {name: Curve(*found) for name, found in curves.items()},
        "viewed": viewer.from_result(result),
        "matches": len(result.matches),
        "standings": {},
        "crossed": [],
    }
    if isinstance(result, Tournament):
        values["standings"] = {standing.name: standing for standing in result.standings}
        values["crossed"] = list(records)[:MAX_CROSSED]
        values["cross_table"] = result.cross_table
        values["cross_width"] = _cross_width(list(records)[:MAX_CROSSED], result.games)
    return values


def _cross_width(names: list[str], games: int) -> float:
    """The width, in rem, of a screen that holds the whole cross table."""
    cell = max(3.4, 1 + 0.5 * len(f"{games}-{games}-{games}"))
    return 6 + 0.55 * min(max(map(len, names)), 20) + cell * len(names)
