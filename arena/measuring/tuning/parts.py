"""Looking through a policy's arguments at every depth, and changing one of them."""

from collections.abc import Iterator
from typing import Any

from policies.part import Part

Place = tuple[str | int, ...]
"""The argument names and list positions that lead to a value."""


def children(value: Any) -> dict[Any, Any]:
    """A part's arguments, or the items of a plain list, tuple or dict."""
    if isinstance(value, Part):
        return value.arguments()
    if type(value) in (list, tuple):
        return dict(enumerate(value))
    return value if type(value) is dict else {}


def walk(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """The value and all that it holds, outermost first."""
    yield place, value
    for key, child in children(value).items():
        yield from walk(child, (*place, key))


def replaced(value: Any, place: Place, new: Any) -> Any:
    """A copy of the value with `new` at that place."""
    if not place:
        return new
    key, *rest = place
    change: dict[Any, Any] = {key: replaced(children(value)[key], tuple(rest), new)}
    if isinstance(value, Part):
        return value.replace(**change)
    items = children(value) | change
    return items if type(value) is dict else type(value)(items.values())


def part_names(policy: Part) -> dict[Place, str]:
    """Each part's class name, numbered from 0 where a class occurs more than once."""
    kinds = {place: type(v).__name__ for place, v in walk(policy) if isinstance(v, Part)}
    names = {}
    for place, kind in kinds.items():
        alike = [other for other in kinds if kinds[other] == kind]
        names[place] = f"{kind}[{alike.index(place)}]" if len(alike) > 1 else kind
    return names
