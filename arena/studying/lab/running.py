"""Finding the parts that run inside a started policy, so that none has to list its own."""

import math
from collections.abc import Iterator
from typing import Any

from meta.selector import Selector
from meta.supervision import Member
from policies.part import Part

Path = tuple[Any, ...]
"""The attribute names and positions that lead to a running part."""


def inner_parts(part: Any) -> Iterator[tuple[Path, Any]]:
    """The parts that this one has started, in its attributes or in a list or dict there."""
    for name, value in vars(part).items():
        for key, item in _items(value):
            inner = getattr(item, "policy", None) if isinstance(item, Member) else item
            # The constructor's arguments are parts too, but only their clones are started.
            if isinstance(inner, Part) and getattr(inner, "rules", None) is part.rules:
                yield (name, key), inner


def _items(value: Any) -> Iterator[tuple[Any, Any]]:
    if not isinstance(value, list | tuple | dict):
        yield None, value
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if not isinstance(item, Part | Member):
            return  # A list of moves grows with the match, and holds no part.
        yield key, item


def running_parts(root: Part) -> dict[Path, Any]:
    """The part and all that runs inside it, each once, the outermost first."""
    found: list[tuple[Path, Any]] = [((), root)]
    seen = {id(root)}
    for path, part in found:
        for step, inner in inner_parts(part):
            if id(inner) not in seen:
                seen.add(id(inner))
                found.append(((*path, *step), inner))
    return dict(found)


def inner_selectors(selector: Any) -> list[Selector]:
    """The selectors that run directly inside a selector or an ensemble."""
    found = {id(part): part for _, part in inner_parts(selector) if isinstance(part, Selector)}
    return list(found.values())


def overall_weights(selector: Selector, weight: float = 1.0) -> dict[int, float]:
    """The say of this selector and of all inside it, by `id`: the product of the shares above."""
    weights = {id(selector): weight}
    inner = inner_selectors(selector)
    shares = {id(each): share for each, share in selector.selector_weights().items()}
    for each in inner:
        share = shares.get(id(each), 0.0) if shares else 1.0 if len(inner) == 1 else math.nan
        weights |= overall_weights(each, weight * share)
    return weights


def forecasting_part(selector: Selector) -> Selector | None:
    """Whose forecast a selector plays by, once it has selected: its own, or its only member's."""
    if selector.last_forecast is not None:
        return selector
    inner = inner_selectors(selector)
    return forecasting_part(inner[0]) if len(inner) == 1 else None
