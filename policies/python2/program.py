"""Compiles and runs Python 2 programs, and the text that they pass to `exec` and `eval`."""

import builtins
import sys
import warnings
from functools import lru_cache
from types import CodeType
from typing import Any

from policies.hosted.python2.library import old_importer
from policies.hosted.python2.names import OLD_BUILTINS, old_locals
from policies.hosted.python2.rewriting import Python2Rewriter
from policies.hosted.python2.syntax import future_imports, parse_python2

REWRITING_DEPTH = 10_000
"""Each `elif` is a level of the tree, and scripts have chains of hundreds."""


@lru_cache(maxsize=4096)
def compile_python2(
    text: str, filename: str, mode: str = "exec", division: bool = False, leaks: bool = True
) -> CodeType:
    """Code that means what the text meant to Python 2.7, if it runs with `python2_builtins`.

    `division` is for text that inherits `from __future__ import division`. Without `leaks`,
    comprehensions keep their variables, as they must where locals and globals are apart.
    """
    tree: Any = parse_python2(text.lstrip(" \t") if mode == "eval" else text, filename, mode)
    division = division or "division" in future_imports(tree)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, REWRITING_DEPTH))
    try:
        Python2Rewriter(division, leaks, "exec" in text).rewrite(tree)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return compile(tree, filename, mode, dont_inherit=True)
    finally:
        sys.setrecursionlimit(limit)


def _run_old_code(
    code: Any, mode: str, division: bool, outer: Any = None, inner: Any = None
) -> Any:
    frame = sys._getframe(2)
    leaks = inner is None or inner is outer
    if outer is None:
        outer = frame.f_globals
        if inner is None:
            inner, leaks = old_locals(frame), frame.f_code.co_name == "<module>"
            if "_py2_locals" in frame.f_code.co_varnames + frame.f_code.co_cellvars:
                inner = inner["_py2_locals"]
    outer.setdefault("__builtins__", frame.f_builtins)
    if isinstance(code, str):
        code = compile_python2(code, "<string>", mode, division, leaks)
    return eval(code, outer, inner)


def _old_exec(code: Any, *scopes: Any, division: bool = False) -> None:
    if isinstance(code, tuple):
        code, scopes = code[0], code[1:]
    _run_old_code(code, "exec", division, *scopes)


def _old_eval(code: Any, *scopes: Any, division: bool = False) -> Any:
    return _run_old_code(code, "eval", division, *scopes)


def _old_compile(text: str, filename: str, mode: str, *flags: int, division: bool = False) -> Any:
    return compile_python2(text, filename, mode, division)


def python2_builtins(own_builtins: dict[str, Any]) -> dict[str, Any]:
    """Python 2's built-in names on top of these. Modules come from their `__import__`."""
    names = own_builtins | OLD_BUILTINS
    names |= {"_py2_exec": _old_exec, "eval": _old_eval, "compile": _old_compile}
    names["__import__"] = old_importer(names)
    return names


def run_python2(text: str) -> None:
    """Run Python 2 text as the body of the module that calls this."""
    frame = sys._getframe(1)
    frame.f_globals["__builtins__"] = python2_builtins(vars(builtins) | frame.f_builtins)
    exec(compile_python2(text, frame.f_code.co_filename), frame.f_globals)
