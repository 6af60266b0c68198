"""The JSON in a file: one value, a value a line, or the replays that `env.render` wrote."""

import html
import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from arena.errors import ArenaError
from arena.running.limits import MAX_ROUNDS
from arena.studying.readers.cells import MAX_CELLS, MAX_LINE, Hints, Row
from arena.studying.readers.replay import is_replay

JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"\d]|"[\[{]+\\)')
RENDERED = re.compile(r"window\.kaggle\s*=\s*(?=\{\s*[\"&])")
NOT_SPACE = re.compile(r"\S")
# A page holds its replay under the first. Kaggle's service sends one as a string, in the others.
WRAPPERS = ("environment", "result", "replay")
NO_REPLAY = "holds no replay; save it once env.render(mode='ipython' or 'html') has shown one"


def json_in(text: str) -> list[Any] | None:
    """The replays or the records in a text, or None if it is neither JSON nor a page."""
    if re.match(r"\s*\[*\{'", text):
        raise ArenaError("it is printed Python, not JSON; save it with json.dump")
    if not JSON_START.match(text):
        if (replays := _rendered(text)) or not re.match(r"\s*<(!|html)", text, re.IGNORECASE):
            return replays or None
        raise ArenaError(f"this page {NO_REPLAY}")
    match values := list(map(_unwrapped, _values(text))):
        case [{"cells": list(cells)}]:
            if replays := [replay for cell in cells for replay in _rendered(_shown(cell))]:
                return replays
            raise ArenaError(f"this notebook {NO_REPLAY}")
        case [dict(whole)] if not is_replay(whole):
            lists = [value for value in whole.values() if isinstance(value, list)]
            longest = max(lists, key=len, default=values)
            if sum(len(each) == len(longest) for each in lists) == 1:
                values = longest
        case [list(items)]:
            values = items
    return list(map(_unwrapped, values))


def rows_of(records: list[Any], hints: Hints) -> list[Row]:
    """Records as a table, numbered from 1, below a header of their keys."""
    records = _rounds_of_games(records, hints) or records
    flat = [dict(_fields(record, "", 4)) for record in records]
    keys = list(dict.fromkeys(key for record in flat for key in record))
    if len(keys) * len(flat) > MAX_CELLS:
        raise ArenaError(f"it has more than {MAX_CELLS:,} cells, the limit")
    if not any(hints.is_played(cell) for record in flat for cell in record.values()):
        raise ArenaError("this JSON has no 'steps' and no moves; give a replay, not its logs")
    rows = [Row(n, [record.get(key, "") for key in keys]) for n, record in enumerate(flat, 1)]
    return [Row(0, keys), *rows] if any(isinstance(each, dict) for each in records) else rows


def _rounds_of_games(records: list[Any], hints: Hints) -> list[dict[str, Any]]:
    """A record for each round, if each of these is a game that lists its moves or its rounds."""
    rounds, are_rounds = [], True
    for game, record in enumerate(records, 1):
        own = record if isinstance(record, dict) else {}
        lists = {key: v for key, v in own.items() if isinstance(v, list) and len(v) > 2}
        if not lists:
            return []
        # A round may list things too, such as the chances of its moves.
        are_rounds &= sum(hints.is_played(str(v)) for k, v in own.items() if k not in lists) > 1
        for items in zip_longest(*lists.values()):
            rounds.append({"game": game} | dict(zip(lists, items, strict=True)))
            if len(rounds) * len(lists) > MAX_CELLS / 10:
                return []
    return [] if are_rounds else rounds


def _fields(value: Any, key: str, depth: int) -> Iterator[tuple[str, str]]:
    """`{"Ann": {"move": "rock"}}` has the field `Ann move`."""
    if not isinstance(value, dict | list):
        yield key.strip(), "" if value is None else str(value)[:MAX_LINE].strip()
    elif depth:
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _fields(inner, f"{key} {name}", depth - 1)


def _rendered(text: str) -> list[Any]:
    replays = []
    for script in RENDERED.split(text)[1:]:
        # In a notebook, the page is the value of a frame's attribute.
        is_escaped = re.match(r"\{\s*&", script)
        replays.append(_unwrapped(next(_values(html.unescape(script) if is_escaped else script))))
    return replays


def _shown(cell: Any) -> str:
    """All that a notebook's cell displayed or printed, which it keeps as lists of lines."""
    match cell:
        case {"outputs": list(outputs)}:
            return "".join(map(_shown, outputs))
        case {"data": {"text/html": list() | str() as lines}} | {"text": list() | str() as lines}:
            return "".join(map(str, lines))
    return ""


def _unwrapped(value: Any) -> Any:
    """The replay inside a value, if it has one, and else the value."""
    inner = value
    for wrapper in WRAPPERS:
        if isinstance(inner, dict) and not is_replay(inner):
            inner = inner.get(wrapper, inner)
    if isinstance(inner, str) and JSON_START.match(inner):
        inner = next(_values(inner))
    match inner:
        # `env.steps` alone. An agent's log is a list of lists too, but has no actions.
        case [[{"action": _}, *_], *_]:
            return {"steps": inner}
    return inner if is_replay(inner) else value


def _values(text: str) -> Iterator[Any]:
    """Each JSON value in turn."""
    # Parsed JSON can take thirty times its size in memory, so count before parsing.
    # A real round has 7 brackets and 17 commas.
    if text.count("{") + text.count("[") > 10 * MAX_ROUNDS or text.count(",") > 25 * MAX_ROUNDS:
        raise ArenaError(f"it holds more than replays of {MAX_ROUNDS:,} rounds, the limit")
    decoder, end = json.JSONDecoder(), 0
    try:
        while start := NOT_SPACE.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            yield value
    except json.JSONDecodeError as error:
        raise ArenaError(
            f"the JSON is damaged at line {error.lineno}, column {error.colno} "
            f"({error.msg}); download or save it again"
        ) from None
    except (RecursionError, ValueError):
        raise ArenaError("the JSON is nested too deeply or has an endless number") from None
