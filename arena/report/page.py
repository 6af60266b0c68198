"""Filling the templates, and writing the page."""

import os
from typing import Any

import jinja2

from arena.display import Paragraph, Table
from arena.errors import ArenaError
from arena.explaining import Explanation, story
from arena.files import write_text
from arena.report import viewer
from arena.report.curve import Curve
from arena.results import series
from arena.results.result import Result
from arena.results.tournament import Tournament
from arena.text import printable
from policies.rules import SIGN_NAMES

MAX_LINES = 500
MAX_CURVES = 48
MAX_CROSSED = 50


def write_report(result: Result | Explanation, path: str | os.PathLike[str]) -> None:
    """Write an evaluation, comparison, tournament or explanation as one page that works offline."""
    if isinstance(result, Explanation):
        page = _render("explanation.html", _explanation(result))
    elif isinstance(result, Result):
        page = _render("result.html", _result(result))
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
    return environment.get_template(template).render(values, sign_names=SIGN_NAMES)


def _explanation(explanation: Explanation) -> dict[str, Any]:
    return {
        "title": story.outcome(explanation.match),
        "notes": explanation.notes,
        "course": story.course(explanation.match, explanation.phases),
        "profiles": [story.profile(p, seat) for seat, p in enumerate(explanation.players)],
        "viewed": viewer.from_explanation(explanation),
    }


def _result(result: Result) -> dict[str, Any]:
    # The page draws its own tables, and takes its words from the terminal's.
    title, *paragraphs = (s for s in result.sections() if isinstance(s, Paragraph))
    records = series.records(result)
    curves = series.curves(result, MAX_CURVES, points=80)
    values = {
        "title": title.lines[0],
        "paragraphs": paragraphs,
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
    return values
