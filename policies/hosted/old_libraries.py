"""What libraries had during the competition, and have since dropped."""

import collections
import collections.abc
import dis
import importlib
import math
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from types import BuiltinFunctionType
from typing import Any

import numpy as np

OLD_NUMPY = {
    **{kind.__name__: kind for kind in (bool, complex, float, int, object, str)},
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), np.inf),
    **dict.fromkeys(("NaN", "NAN"), np.nan),
    "NINF": -np.inf,
    "alltrue": np.all,
    "asfarray": lambda values: np.asarray(values, dtype=float),
    "asscalar": lambda array: array.item(),
    "complex_": np.complex128,
    "cumproduct": np.cumprod,
    "float_": np.float64,
    "in1d": lambda values, among, **options: np.isin(values, among, **options).ravel(),
    "mat": np.asmatrix,
    "math": math,
    "product": np.prod,
    "row_stack": np.vstack,
    "round_": np.round,
    "sometrue": np.any,
    "string_": np.bytes_,
    "unicode_": np.str_,
}
OLD_COLLECTIONS = {name: getattr(collections.abc, name) for name in collections.abc.__all__}
# The built-in name under which a rewritten bot finds `as_in_numpy_1`.
NUMPY_1_HELPER = "_as_in_numpy_1"
ONLY_ON_NUMPY_1 = {
    r"int too large to convert to C long|Python integer .* out of bounds": (
        "widened such integers; wrap the large one in float(), or the NumPy one in int()"
    ),
    r"only 0-dimensional arrays|not numpy\.ndarray|array element with a sequence\.$": (
        "took an array of one element for a number; if it is one, call .item() on it"
    ),
    r"inhomogeneous shape": "made arrays of ragged lists; add dtype=object",
    r"Unable to avoid copy": "copied if it had to; use np.asarray",
    r"was removed (in|from).* NumPy 2": "had this name; use its successor",
}


def _append_rows(frame: Any, rows: Any, ignore_index: bool = False, sort: bool = False) -> Any:
    pd = importlib.import_module("pandas")
    added = pd.DataFrame([rows] if isinstance(rows, dict | pd.Series) else rows)
    parts = (
        [frame, added]
        if len(frame)
        else [added.reindex(columns=frame.columns.union(added.columns, sort=False))]
    )
    return pd.concat(parts, ignore_index=ignore_index, sort=sort)


def missing_names(module: str) -> dict[str, Any]:
    """The old names that a module no longer has."""
    old = {"numpy": OLD_NUMPY, "collections": OLD_COLLECTIONS}.get(module, {})
    return {name: old[name] for name in old if name not in vars(sys.modules[module])}


@contextmanager
def old_names_restored(imports: Iterable[str]) -> Iterator[None]:
    """Bring back, for one match, the old names of the libraries that a bot imports."""
    packages = {name.partition(".")[0] for name in imports}
    owners: list[tuple[Any, Any]] = [(sys.modules.get(p), missing_names(p)) for p in packages]
    if "pandas" in packages:
        # By name, since only a bot that imports pandas needs it.
        pd = importlib.import_module("pandas")
        owners.append((pd.DataFrame, {"append": _append_rows, "iteritems": pd.DataFrame.items}))
        owners.append((pd.Series, {"iteritems": pd.Series.items}))
    with ExitStack() as undo:
        for owner, names in owners:
            for name in [name for name in names if name not in vars(owner)]:
                setattr(owner, name, names[name])
                undo.callback(delattr, owner, name)
        yield


def as_in_numpy_1(subject: Any) -> Any:
    """A built-in function or an array that takes an array of one element for a number."""
    is_builtin = subject is int or subject is float or type(subject) is BuiltinFunctionType
    return LenientOfArrays(subject) if is_builtin or type(subject) is np.ndarray else subject


class LenientOfArrays:
    """Does just what its subject does, unless that raises an error that would end the bot."""

    def __init__(self, subject: Any) -> None:
        self._subject = subject

    def __getitem__(self, key: Any) -> Any:
        return self._subject[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        try:
            self._subject[key] = value
        except (TypeError, ValueError):
            if _may_be_caught(sys._getframe(1)):
                raise
            self._subject[key] = _lone_element(value)

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self._subject(*arguments)
        except TypeError:
            if _may_be_caught(sys._getframe(1)):
                raise
            return self._subject(*map(_lone_element, arguments))


def _lone_element(value: Any) -> Any:
    return value.item() if type(value) is np.ndarray and value.size == 1 else value


def _may_be_caught(frame: Any) -> bool:
    """Whether any of the bot's calls that lead here is inside a `try` or a `with`."""
    while frame and frame.f_globals is not globals():
        if str(frame.f_globals.get("__name__")).startswith(("arena.", "policies.")):
            break
        if not frame.f_code.co_filename.startswith("<frozen") and _is_guarded(
            frame.f_code, frame.f_lasti
        ):
            return True
        frame = frame.f_back
    return False


@lru_cache(maxsize=1024)
def _is_guarded(code: Any, place: int) -> bool:
    # Python 3.10 has no such table, and no NumPy that would need it.
    entries = getattr(dis.Bytecode(code), "exception_entries", ())
    handlers = (entry.target for entry in entries if entry.start <= place < entry.end)
    return any(dis.opname[code.co_code[target]] == "PUSH_EXC_INFO" for target in handlers)


def old_library_hint(error: BaseException) -> str:
    """What to add to the message of an error that a bot would not have had on Kaggle in 2021."""
    if isinstance(error, ImportError) and (error.name or "").startswith("kaggle_environments"):
        return "; install the extra 'kaggle', which has that package"
    message = error.args[0] if error.args and isinstance(error.args[0], str) else ""
    remedy = numpy_1_remedy(message)
    return f"; {remedy}, or install 'numpy<2'" if remedy else ""


def numpy_1_remedy(message: str) -> str | None:
    """What to do about an error's message, if NumPy 1 may have allowed its cause."""
    remedies = ONLY_ON_NUMPY_1.items()
    return next(
        (f"NumPy 1 {fix}" for sign, fix in remedies if re.search(sign, message[:500])), None
    )
