"""What a piece of code refers to, read from its compiled form, which every function has."""

import ast
import dis
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType
from typing import Any


@dataclass
class Mentions:
    """What some code refers to, the functions and classes inside it included.

    Attributes:
        reads: Each global with the attributes taken from it, as `("np", "random", "rand")`,
            and whether it is read as the code runs, rather than when a function is called.
        defined: The globals that it sets as it runs.
        assigned: The globals that its functions set when called.
        imports: Each module, with leading dots if it is relative, and the names taken from it.
        words: Every global, attribute and string constant.
    """

    reads: dict[tuple[str, ...], bool] = field(default_factory=dict)
    defined: set[str] = field(default_factory=set)
    assigned: set[str] = field(default_factory=set)
    imports: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    words: set[str] = field(default_factory=set)


def compiled(source: str | bytes | ast.Module, flags: int = 0) -> Any:
    """A user's code, without the warnings that its author has seen. Flags may ask for its tree."""
    with warnings.catch_warnings(action="ignore"):
        return compile(source, "<user code>", "exec", flags, dont_inherit=True)


def parsed(source: str | bytes) -> ast.Module:
    """The same as a syntax tree."""
    return compiled(source, ast.PyCF_ONLY_AST)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of every function and class inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


@lru_cache(maxsize=256)
def mentions(whole: CodeType) -> Mentions:
    """What the code of a function or a module refers to."""
    found = Mentions()
    for code in codes_in(whole):
        found.words.update(code.co_names, _strings(code.co_consts))
        steps = [(i.opname, i.argval) for i in dis.get_instructions(code)]
        steps = [step for step in steps if step[0] != "EXTENDED_ARG"]
        local = found.defined if code is whole else set()
        for index, (kind, name) in enumerate(steps):
            if kind == "STORE_NAME":
                local.add(name)
            elif kind == "STORE_GLOBAL":
                found.assigned.add(name)
            elif kind == "IMPORT_NAME":
                (_, level), (_, taken) = steps[index - 2 : index]
                found.imports.append(("." * level + name, taken or ()))
            elif kind.endswith(("LOAD_GLOBAL", "LOAD_NAME", "_OR_GLOBALS")) and name not in local:
                end = index + 1
                while steps[end][0] in ("LOAD_ATTR", "LOAD_METHOD"):
                    end += 1
                path = tuple(word for _, word in steps[index:end])
                found.reads[path] = found.reads.get(path) or kind != "LOAD_GLOBAL"
    return found


def _strings(constants: Any) -> Iterator[str]:
    for constant in constants:
        if isinstance(constant, str):
            yield constant
        elif isinstance(constant, tuple | frozenset):
            yield from _strings(constant)
