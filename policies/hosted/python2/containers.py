"""Dicts and sets that give their keys in the order of 64-bit CPython 2.7.

That order breaks the ties in `max(counts, key=counts.get)`, and so decides moves. It is worked
out when it is asked for, by filling 2.7's hash table with the keys in the order that they came.
"""

import collections
import copyreg
import math
import operator
from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, ValuesView
from functools import lru_cache
from typing import Any

OLD_WORD = 2**64 - 1
MAX_ORDERED_KEYS = 341
"""What a table of 512 slots holds. Ordering more in every round would slow a script severalfold."""


@lru_cache(maxsize=2**14)
def _unsigned_hash(value: Any) -> int:
    """Raises `LookupError` for a value that Python 2 hashed by its address."""
    if isinstance(value, str):
        bits = ord(value[0]) << 7 if value else 0
        for character in value:
            bits = (1000003 * bits ^ ord(character)) & OLD_WORD
        bits ^= len(value)
    elif isinstance(value, tuple):
        bits, factor = 0x345678, 1000003
        for place, item in enumerate(value, 1):
            bits = (bits ^ _unsigned_hash(item)) * factor & OLD_WORD
            factor += 82520 + 2 * (len(value) - place)
        bits += 97531
    elif isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        bits = abs(int(value)) % OLD_WORD * (-1 if value < 0 else 1)
    elif isinstance(value, float) and math.isfinite(value):
        fraction, exponent = math.frexp(value)
        low, high = math.modf(fraction * 2**31)
        bits = int(high) + int(low * 2**31) + (exponent << 15)
    else:
        raise LookupError(value)
    bits &= OLD_WORD
    return bits - (bits == OLD_WORD)


def old_hash(value: Any) -> int:
    """Python 2's `hash`, which unlike Python 3's is the same in every process."""
    try:
        bits = _unsigned_hash(value)
    except LookupError:
        return hash(value)
    return bits - (bits >> 63 << 64)


def _filled_table(keys: Iterable[tuple[int, int]], room: int) -> list[tuple[int, int]]:
    """Put each (hash, place) in a table of over `room` slots, and read the table out."""
    size = max(8, 1 << room.bit_length())
    table: dict[int, tuple[int, int]] = {}
    waiting = collections.deque(keys)
    while waiting:
        key = waiting.popleft()
        slot = perturb = key[0]
        while slot % size in table:
            slot, perturb = 5 * slot + perturb + 1, perturb >> 5
        table[slot % size] = key
        if 3 * len(table) >= 2 * size:
            waiting.extendleft(table[slot] for slot in sorted(table, reverse=True))
            size, table = 1 << (4 * len(table)).bit_length(), {}
    return [table[slot] for slot in sorted(table)]


@lru_cache(maxsize=2048)
def _arranger(keys: tuple[Any, ...], room: int) -> Callable[[Any], Any]:
    try:
        hashes = [(_unsigned_hash(key), place) for place, key in enumerate(keys)]
    except LookupError:
        return tuple
    return operator.itemgetter(*(place for _, place in _filled_table(hashes, room)))


class OldDict(dict[Any, Any]):
    """A dict whose `keys`, `values` and `items` are lists."""

    _room = 0
    """The number of keys that the table was made for, as for a literal."""

    def _arranged(self, parts: Iterable[Any]) -> list[Any]:
        if 1 < len(self) <= MAX_ORDERED_KEYS:
            return list(_arranger(tuple(dict.keys(self)), self._room)(tuple(parts)))
        return list(parts)

    def keys(self) -> Any:
        return self._arranged(dict.keys(self))

    def values(self) -> Any:
        return self._arranged(dict.values(self))

    def items(self) -> Any:
        return self._arranged(dict.items(self))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._arranged(dict.keys(self)))

    has_key = dict.__contains__
    iterkeys = __iter__

    def viewkeys(self) -> Any:
        return OldKeysView(self)

    def viewvalues(self) -> Any:
        return ValuesView(self)

    def viewitems(self) -> Any:
        return OldItemsView(self)

    def itervalues(self) -> Iterator[Any]:
        return iter(self._arranged(dict.values(self)))

    def iteritems(self) -> Iterator[Any]:
        return iter(self._arranged(dict.items(self)))

    def popitem(self) -> tuple[Any, Any]:
        key = next(iter(self), None)
        return key, self.pop(key)

    def copy(self) -> Any:
        return self._filled(OldDict())

    def _filled(self, empty: "OldDict") -> Any:
        dict.update(empty, self._arranged(dict.items(self)))
        if len(self) > 5:
            empty._room = 2 * len(self)
        return empty

    def __repr__(self) -> str:
        return repr(dict(self._arranged(dict.items(self))))

    def __reduce_ex__(self, protocol: Any) -> Any:
        # A copy must get the keys in the order that they came, or it would arrange them otherwise.
        state: Any = vars(self) or None
        if isinstance(self, collections.defaultdict):
            state = state, {"default_factory": self.default_factory}
        create = vars(copyreg)["__newobj__"]
        return create, (type(self),), state, None, iter(dict.items(self))


def old_dict_literal(items: dict[Any, Any]) -> OldDict:
    """A dict written out with over five keys, for which Python 2 made room at once."""
    result = OldDict(items)
    result._room = len(items)
    return result


def old_dict_of_keywords(made: Any) -> Any:
    """`dict(a=1, b=2)`, which was a copy of a dict that got the last keyword first."""
    return OldDict(reversed(dict.items(made))).copy() if type(made) is OldDict else made


def old_merged_keywords(named: dict[str, Any], more: Any) -> OldDict:
    """The keywords of `f(a=1, b=2, **more)`: a copy of `more`, and then the last one first."""
    merged = OldDict.copy(more) if isinstance(more, OldDict) else OldDict(more)
    merged.update(reversed(named.items()))
    return merged


class OldDefaultDict(OldDict, collections.defaultdict[Any, Any]):  # type: ignore[misc]
    def copy(self) -> Any:
        return self._filled(OldDefaultDict(self.default_factory))


class OldCounter(OldDict, collections.Counter[Any]):  # type: ignore[misc]
    # Counters were compared as dicts, and not yet as multisets.
    __eq__, __ne__, __lt__, __le__ = dict.__eq__, dict.__ne__, object.__lt__, object.__le__  # type: ignore[operator]
    __gt__, __ge__ = object.__gt__, object.__ge__  # type: ignore[operator]

    def copy(self) -> Any:
        return self._filled(OldCounter())


class OldMembers:
    """The order of a set. Members that an operator put there count as coming by their hashes."""

    _came: dict[Any, None]

    def __iter__(self) -> Iterator[Any]:
        members: Any = self
        keys = [key for key in self._came if key in members]
        if len(keys) < len(members):
            later = (key for key in super().__iter__() if key not in self._came)  # type: ignore[misc]
            keys += sorted(later, key=old_hash)
        return iter(_arranger(tuple(keys), 0)(keys) if 1 < len(keys) <= MAX_ORDERED_KEYS else keys)

    def __repr__(self) -> str:
        return f"{'set' if isinstance(self, set) else 'frozenset'}({list(self)})"

    def __reduce_ex__(self, protocol: Any) -> Any:
        return type(self), (list(self),), vars(self)


class OldSet(OldMembers, set[Any]):
    def __new__(cls, *arguments: Any, **options: Any) -> "OldSet":
        self = set.__new__(cls)
        self._came = {}  # For a subclass that does not call `__init__`.
        return self

    def __init__(self, members: Iterable[Any] = ()) -> None:
        self._came = dict.fromkeys(members)
        set.update(self, self._came)

    def add(self, member: Any) -> None:
        self._came[member] = None
        set.add(self, member)

    def pop(self) -> Any:
        member = next(iter(self), None)
        self.remove(member)
        return member


class OldFrozenSet(OldMembers, frozenset[Any]):
    def __new__(cls, members: Iterable[Any] = ()) -> "OldFrozenSet":
        came = dict.fromkeys(members)
        self = frozenset.__new__(cls, came)
        self._came = came
        return self


class OldKeysView(KeysView[Any]):
    _from_iterable = OldSet


class OldItemsView(ItemsView[Any, Any]):
    _from_iterable = OldSet

    def __contains__(self, item: Any) -> bool:
        return item in dict.items(self._mapping)  # type: ignore[attr-defined]


def _keep_old_type(kind: type, names: str, arrange: Callable[[Any], Any]) -> None:
    """Make the methods that would return a plain container return one of `kind`."""

    def keeping(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            result = method(*arguments)
            return result if result is NotImplemented else kind(arrange(result))

        return call

    for name in names.split():
        setattr(kind, name, keeping(getattr(kind, name)))


OLD_SET_OPERATIONS = (
    "__or__ __and__ __sub__ __xor__ union intersection difference symmetric_difference copy"
)
_keep_old_type(OldSet, OLD_SET_OPERATIONS, lambda plain: sorted(plain, key=old_hash))
_keep_old_type(OldFrozenSet, OLD_SET_OPERATIONS, lambda plain: sorted(plain, key=old_hash))
_keep_old_type(OldCounter, "__add__ __sub__ __or__ __and__", dict)
