"""Python 2's standard library, as stand-ins that leave the real modules as they are."""

import collections.abc
import functools
import heapq
import io
import itertools
import math
import operator
import types
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from policies.hosted.python2.arithmetic import old_divide, old_gcd, old_power
from policies.hosted.python2.containers import (
    OldCounter,
    OldDefaultDict,
    OldDict,
    OldFrozenSet,
    OldSet,
)
from policies.hosted.python2.ordering import OLD_COMPARISONS, OLD_ORDER, old_sorted
from policies.hosted.python2.randomness import old_random_names
from policies.hosted.python2.text import (
    old_decode,
    old_encode,
    old_maketrans,
    old_translate,
    on_old_text,
)

RENAMED_MODULES = {
    "ConfigParser": "configparser",
    "Queue": "queue",
    "StringIO": "io",
    "UserDict": "collections",
    "UserList": "collections",
    "UserString": "collections",
    "cPickle": "pickle",
    "cStringIO": "io",
    "copy_reg": "copyreg",
    "exceptions": "builtins",
    "future_builtins": "builtins",
    "httplib": "http.client",
    "md5": "hashlib",
    "new": "types",
    "repr": "reprlib",
    "sets": "collections",
    "sha": "hashlib",
    "thread": "_thread",
    "urllib2": "urllib.request",
    "urlparse": "urllib.parse",
}
PYTHON3_NAMES = {
    "collections": "ChainMap UserDict UserList UserString abc",
    "functools": "cache cached_property lru_cache partialmethod singledispatch",
    "itertools": "accumulate batched filterfalse pairwise zip_longest",
    "math": "cbrt comb dist exp2 fma gcd inf isclose isfinite isqrt lcm log2 nan nextafter perm "
    "prod remainder sumprod tau ulp",
    "operator": "call length_hint matmul",
    "random": "binomialvariate choices randbytes",
    "time": "monotonic perf_counter process_time time_ns",
}
"""What 2.7's modules lacked. `from random import *` must not replace a script's own `choices`."""
OLD_STRING_FUNCTIONS = (
    "capitalize center count expandtabs find index ljust lower lstrip replace rfind rindex rjust "
    "rsplit rstrip split strip swapcase upper"
)


def _old_string(module: Any) -> dict[str, Any]:
    return {name: getattr(str, name) for name in OLD_STRING_FUNCTIONS.split()} | {
        "letters": module.ascii_letters,
        "lowercase": module.ascii_lowercase,
        "uppercase": module.ascii_uppercase,
        "atoi": int,
        "atol": int,
        "atof": float,
        "join": lambda words, sep=" ": sep.join(words),
        "joinfields": lambda words, sep=" ": sep.join(words),
        "splitfields": str.split,
        "zfill": lambda value, width: str(value).zfill(width),
        "maketrans": old_maketrans,
        "translate": old_translate,
    }


def _old_math(module: Any) -> dict[str, Any]:
    return {
        "floor": lambda x: math.copysign(math.floor(x), x) if math.isfinite(x) else x,
        "ceil": lambda x: math.copysign(math.ceil(x), x) if math.isfinite(x) else x,
        "factorial": lambda x: math.factorial(int(x) if x == int(x) else x),
    }


def _old_imap(function: Any, *iterables: Any) -> Iterator[Any]:
    return zip(*iterables, strict=False) if function is None else map(function, *iterables)


def _heap_or_sorted(change: Callable[..., Any]) -> Callable[..., None]:
    # A sorted list is a heap, and the functions of `heapq` lose no item before they fail.
    def call(heap: list[Any], *item: Any) -> None:
        try:
            change(heap, *item)
        except TypeError:
            heap.sort(key=OLD_ORDER)

    return call


def _old_heapq(module: Any) -> dict[str, Any]:
    heappush, remove_least = _heap_or_sorted(module.heappush), _heap_or_sorted(module.heappop)

    def heappop(heap: list[Any]) -> Any:
        least = heap[0]
        remove_least(heap)
        return least

    def heapreplace(heap: list[Any], item: Any) -> Any:
        least = heappop(heap)
        heappush(heap, item)
        return least

    def heappushpop(heap: list[Any], item: Any) -> Any:
        heappush(heap, item)
        return heappop(heap)

    return {
        "heapreplace": heapreplace,
        "heappushpop": heappushpop,
        "merge": functools.partial(module.merge, key=OLD_ORDER),
        "heapify": _heap_or_sorted(module.heapify),
        "heappush": heappush,
        "heappop": heappop,
        "nlargest": lambda n, iterable, key=None: old_sorted(iterable, None, key, True)[:n],
        "nsmallest": lambda n, iterable, key=None: old_sorted(iterable, None, key)[:n],
    }


def _old_queue(module: Any) -> dict[str, Any]:
    heap = _old_heapq(heapq)
    methods = {
        "_put": lambda self, item: heap["heappush"](self.queue, item),
        "_get": lambda self: heap["heappop"](self.queue),
    }
    return {"PriorityQueue": type("PriorityQueue", (module.PriorityQueue,), methods)}


def _old_array(module: Any) -> dict[str, Any]:
    def array(typecode: str, items: Any = ()) -> Any:
        if typecode in "cu":
            return module.array("u", items)
        return module.array(typecode, items.encode("latin-1") if isinstance(items, str) else items)

    return {"array": array}


def _old_bisect(module: Any) -> dict[str, Any]:
    def searching(search: Callable[..., Any]) -> Callable[..., Any]:
        def call(a: Any, x: Any, lo: int = 0, hi: int | None = None) -> Any:
            try:
                return search(a, x, lo, hi)
            except TypeError:
                inserts = search.__name__.startswith("insort")
                return search(a, x if inserts else OLD_ORDER(x), lo, hi, key=OLD_ORDER)

        return call

    return {n: searching(f) for n, f in vars(module).items() if n.startswith(("bisect", "insort"))}


def _old_types(module: Any) -> dict[str, Any]:
    kinds = {"Boolean": bool, "Int": int, "Long": int, "Float": float, "None": type(None)}
    kinds |= {"String": str, "Unicode": str, "List": list, "Tuple": tuple, "Type": type}
    kinds |= {"Dict": OldDict, "Dictionary": OldDict, "Class": type}
    return {f"{name}Type": kind for name, kind in kinds.items()} | {"StringTypes": (str,)}


def _old_binary(module: Any) -> dict[str, Any]:
    """For a module whose functions work on bytes."""
    functions = types.FunctionType, types.BuiltinFunctionType
    streams = {"BZ2Compressor", "BZ2Decompressor"}
    named_first = {"new", "pack", "unpack", "unpack_from", "calcsize"}
    return {
        name: on_old_text(value, name in named_first)
        for name, value in vars(module).items()
        if name in streams or (isinstance(value, functions) and name[0] != "_")
    }


def _old_crc(module: Any) -> dict[str, Any]:
    names = _old_binary(module)

    def signed(checksum: Callable[..., int]) -> Callable[..., int]:
        return lambda *arguments: (checksum(*arguments) ^ 2**31) - 2**31

    return names | {name: signed(names[name]) for name in ("crc32", "adler32") if name in names}


def _old_base64(module: Any) -> dict[str, Any]:
    names = _old_binary(module)
    return names | {"encodestring": names["encodebytes"], "decodestring": names["decodebytes"]}


def _old_pickle(module: Any) -> dict[str, Any]:
    return {
        "dumps": on_old_text(module.dumps, 1),
        "loads": on_old_text(functools.partial(module.loads, encoding="latin-1")),
    }


OLD_MODULE_NAMES: dict[str, Callable[[Any], dict[str, Any]]] = {
    "Queue": _old_queue,
    "StringIO": lambda _: {"StringIO": io.StringIO},
    "UserDict": lambda _: {
        "UserDict": collections.UserDict,
        "IterableUserDict": collections.UserDict,
        "DictMixin": collections.abc.MutableMapping,
    },
    "array": _old_array,
    "base64": _old_base64,
    "binascii": _old_crc,
    "bisect": _old_bisect,
    "bz2": _old_binary,
    "cPickle": _old_pickle,
    "codecs": lambda _: {"encode": old_encode, "decode": old_decode},
    "collections": lambda _: (
        {name: getattr(collections.abc, name) for name in collections.abc.__all__}
        | {"defaultdict": OldDefaultDict, "Counter": OldCounter}
    ),
    "fractions": lambda _: {"gcd": old_gcd},
    "hashlib": _old_binary,
    "heapq": _old_heapq,
    "itertools": lambda _: {
        "izip": zip,
        "imap": _old_imap,
        "ifilter": filter,
        "ifilterfalse": itertools.filterfalse,
        "izip_longest": itertools.zip_longest,
    },
    "marshal": _old_binary,
    "math": _old_math,
    "md5": lambda module: dict.fromkeys(("new", "md5"), on_old_text(module.md5)),
    "operator": lambda _: (
        dict.fromkeys(("div", "idiv", "__div__"), old_divide)
        | OLD_COMPARISONS
        | {"isCallable": callable, "pow": old_power, "repeat": operator.mul}
    ),
    "os": lambda module: {"urandom": on_old_text(module.urandom)},
    "pickle": _old_pickle,
    "random": old_random_names,
    "sets": lambda _: {"Set": OldSet, "ImmutableSet": OldFrozenSet},
    "sha": lambda module: dict.fromkeys(("new", "sha"), on_old_text(module.sha1)),
    "string": _old_string,
    "struct": _old_binary,
    "sys": lambda module: {
        "maxint": module.maxsize,
        "exc_clear": lambda: None,
        "setcheckinterval": lambda interval: None,
    },
    "time": lambda module: {"clock": module.process_time},
    "types": _old_types,
    "zlib": _old_crc,
}


def _old_module(name: str, real: ModuleType) -> ModuleType:
    added = OLD_MODULE_NAMES[name](real) if name in OLD_MODULE_NAMES else {}
    public = getattr(real, "__all__", None) or [key for key in vars(real) if key[0] != "_"]
    module = ModuleType(name)
    if name == "sys":
        # Its streams are replaced while the program runs.
        vars(module)["__getattr__"] = functools.partial(getattr, real)
    else:
        vars(module).update(vars(real))
    newer = PYTHON3_NAMES.get(name, "").split()
    vars(module).update(added, __all__=sorted({*public, *added}.difference(newer)))
    return module


def old_importer(own_builtins: dict[str, Any]) -> Callable[..., ModuleType]:
    """An `__import__` that gives stand-ins for the modules of the one in `own_builtins`."""
    load = own_builtins["__import__"]
    modules: dict[str, ModuleType] = {}
    changed = {*OLD_MODULE_NAMES, *RENAMED_MODULES, *PYTHON3_NAMES}

    def old_import(name: str, *arguments: Any, **options: Any) -> ModuleType:
        if name in modules:
            return modules[name]
        if name == "__builtin__":
            modules[name] = ModuleType(name)
            vars(modules[name]).update(own_builtins)
        elif name in changed:
            modules[name] = _old_module(name, load(RENAMED_MODULES.get(name, name), {}, {}, ["*"]))
        else:
            return load(name, *arguments, **options)
        return modules[name]

    return old_import
