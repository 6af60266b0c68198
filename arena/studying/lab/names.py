"""Names that tell the columns and lines of a table apart."""

from collections.abc import Iterable

from arena.showing.text import printable


def distinct(names: Iterable[str]) -> list[str]:
    """The names in order, a repeated one numbered as in `TopRows#2`."""
    taken: dict[str, None] = {}
    uses: dict[str, int] = {}
    for name in map(printable, names):
        unique = name
        while unique in taken:
            uses[name] = uses.get(name, 1) + 1
            unique = f"{name}#{uses[name]}"
        taken[unique] = None
    return list(taken)
