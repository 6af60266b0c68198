"""A user's namespace, and how values are written as expressions in it."""

import builtins
import io
import itertools
import keyword
import random
import re
from collections import ChainMap
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np

from agent.errors import ExportError
from agent.namespaces import restored
from agent.origins import is_foreign
from policies.part import to_python
from userland.snapshot import recipe

MISSING: Any = object()


class Scope:
    """The globals of a notebook or file, and the names that the export adds to them."""

    def __init__(self, name: str, names: dict[str, Any]) -> None:
        self.name = name
        self.values = ChainMap({}, names)
        self.cells: dict[int, tuple[Any, bool]] = {}
        """Who closes over each variable met so far, and whether they assign to it."""

    def name_for(self, value: Any) -> str:
        """A name that means this value here, made up if there is none."""
        hint = re.sub(r"\W", "", str(getattr(value, "__name__", type(value).__name__.lower())))
        if self.look_up([hint]) is value:
            return hint
        for name, known in self.values.items():
            # Notebooks keep old results under names like `_` and `_7`.
            if known is value and name.isidentifier() and not re.fullmatch(r"_+\d*", name):
                return name
        name = self.unused_name(hint)
        self.values[name] = value
        return name

    def unused_name(self, hint: str) -> str:
        """The hint, numbered if it is taken."""
        hint = hint if hint.isidentifier() else "value"
        names = itertools.chain([hint], (f"{hint}_{number}" for number in itertools.count(1)))
        return next(n for n in names if self.look_up([n]) is MISSING and not keyword.iskeyword(n))

    def look_up(self, path: list[str]) -> Any:
        """What a dotted name means here, or `MISSING`."""
        if not path:
            return MISSING
        value = self.values.get(path[0], getattr(builtins, path[0], MISSING))
        for attribute in path[1:]:
            value = getattr(value, attribute, MISSING)
        return value

    def expression(self, value: Any) -> str:
        """Python that gives the value here."""
        return to_python(value, self.name_for, other=self.name_for)

    def construction(self, value: Any) -> str:
        """Python that builds the value anew, rather than naming it."""
        return to_python(
            value,
            self.name_for,
            other=lambda other: self._rebuilt(other) if other is value else self.name_for(other),
        )

    def _rebuilt(self, value: Any) -> str:
        """Follow pickle's recipe, but in readable Python."""
        _refuse_by_type(value)
        if isinstance(value, TypeVar):
            return f"{self.name_for(TypeVar)}({value.__name__!r})"
        try:
            build, arguments, state, items, pairs = [*recipe(value), None, None, None][:5]
            if not callable(build):
                raise TypeError(build)
        except Exception as error:
            raise ExportError(
                f"a {type(value).__name__} cannot be written as Python; "
                "build it in the policy's start method"
            ) from error
        blank = f"{self.name_for(build)}({', '.join(map(self.expression, arguments or ()))})"
        contents = [state, list(items or ()), list(pairs or ())]
        if state is None and not any(contents):
            return blank
        return f"{self.name_for(restored)}({blank}, {', '.join(map(self.expression, contents))})"


def _refuse_by_type(value: Any) -> None:
    kind = type(value)
    package = kind.__module__.partition(".")[0]
    if hasattr(kind, "not_exportable") and value.not_exportable:
        raise ExportError(value.not_exportable)
    if isinstance(value, random.Random | np.random.Generator | np.random.RandomState):
        raise ExportError(
            "a stored random generator would play the same moves in every match; "
            "use self.rng, or give the function an `rng` parameter"
        )
    if isinstance(value, PurePath | io.IOBase):
        raise ExportError("a submission has no other files; read the data into a variable instead")
    if is_foreign(kind.__module__) or package == "sklearn":
        remedy = "keep its numbers in lists, dicts or NumPy arrays"
        if package in ("lightgbm", "sklearn", "torch", "xgboost"):
            remedy = "make a forecaster of it with arena.forecaster_from(model)"
        raise ExportError(
            f"a {kind.__name__} from {package} cannot be stored in a submission; {remedy}"
        )
