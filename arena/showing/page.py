"""Any result as one self-contained HTML page."""

import base64
import json
import os
import zlib
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from arena.errors import ArenaError
from arena.files import write_whole
from arena.showing import display
from arena.showing.display import CrossTable, Paragraph, Playback, Section, Shown, Table
from arena.showing.text import printable
from policies.rules import SIGN_NAMES

PHONE_CHARACTERS = 36


def write_report(
    result: Shown, path: str | os.PathLike[str], *, ladder: Shown | None = None
) -> None:
    """Write a result as one HTML page that works offline, with every section that it prints.

    Args:
        result: An evaluation, comparison, tournament, explanation, or any other result of ours.
        path: The file to write.
        ladder: A tournament's `ladder()`, to show below its cross table.
    """
    if not isinstance(result, Shown):
        raise ArenaError(f"a {type(result).__name__} has no report; give a result or explanation")
    title, *sections = result.sections() + (ladder.sections() if ladder else [])
    opening = list(takewhile(lambda s: isinstance(s, Paragraph) and s.style != "bold", sections))
    pictures = result.pictures()
    matches = [*(each for each in sections if isinstance(each, Playback)), *pictures.matches]
    page = display.rendered(
        "page.html",
        display=display,
        isinstance=isinstance,
        is_wide=_is_wide,
        cross_width=_cross_width,
        title=title,
        opening=opening,
        cards=_cards(sections[len(opening) :]),
        pictures=pictures,
        matches=matches,
        # The first match of each pairing, from either side.
        links={
            tuple(match.players[::order]): number
            for number, match in reversed(list(enumerate(matches)))
            for order in (1, -1)
        },
        data=_packed(matches),
    )
    write_whole(path, page)


def _cards(sections: Sequence[Section]) -> list[list[Section]]:
    """A card for each headline and each cross table, with what follows it."""
    cards: list[list[Section]] = []
    for section in sections:
        is_headline = isinstance(section, Paragraph) and section.style == "bold"
        if not cards or is_headline or isinstance(section, CrossTable):
            cards.append([])
        cards[-1].append(section)
    return cards


def _is_wide(table: Table) -> bool:
    """Whether a phone cannot show the columns side by side. A heading may wrap between words."""
    columns = zip(table.header, *table.rows, strict=False)
    widths = [max(map(len, [*heading.split(), *cells]), default=0) for heading, *cells in columns]
    is_long = len(widths) > 2 and sum(widths) + len(widths) > PHONE_CHARACTERS
    return len(widths) > 4 or is_long or bool(table.bars)


def _cross_width(table: CrossTable) -> float:
    """The width, in rem, of a screen that holds the whole cross table."""
    games = max(r.wins + r.draws + r.losses for row in table.records.values() for r in row.values())
    cell = max(3.4, 1 + 0.5 * len(f"{games}-{games}-{games}"))
    return 6 + 0.55 * min(max(map(len, table.records)), 20) + cell * len(table.records)


def _packed(matches: Sequence[Playback]) -> str:
    """What the viewer's script needs, compressed, since it may be a thousand matches."""

    def data(match: Playback) -> dict[str, Any]:
        return {
            "players": [printable(name) for name in match.players],
            # A letter for each round's two moves.
            "rounds": bytes(97 + 5 * a + b for a, b in zip(*match.moves, strict=True)).decode(),
            "payoff": match.payoff,
            "leads": match.leads,
            "outcome": printable(match.outcome),
            "legend": "A match that ends in the grey band is drawn. " * bool(match.curve.band)
            + "Dotted lines mark where it turned." * bool(match.curve.turns),
            "curve": match.curve.svg(),
        }

    text = json.dumps({"signs": SIGN_NAMES, "matches": list(map(data, matches))})
    return base64.b64encode(zlib.compress(text.encode())).decode()
