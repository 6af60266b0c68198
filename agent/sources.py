"""Finding the source of a user's functions and classes, in files and in notebook cells."""

import __future__

import ast
import dis
import inspect
import linecache
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

from agent.errors import ExportError
from userland.mentions import Mentions, codes_in, compiled, mentions, parsed

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def find_function(function: FunctionType) -> tuple[FunctionNode, str]:
    """The function's definition, and its text as written."""
    tree, source = _parse(function)
    node = _node_of(function.__code__, tree)
    return node, _text(node, source)


def find_class(method: FunctionType) -> tuple[ast.ClassDef, str]:
    """The definition of the class that the method was written in, and its text as written.

    `inspect.getsource` cannot do this for a class from a notebook cell.
    """
    tree, source = _parse(method)
    inner = _node_of(method.__code__, tree)
    around = [n for n in ast.walk(tree) if isinstance(n, ast.ClassDef) and inner in ast.walk(n)]
    return around[-1], _text(around[-1], source)


def functions_in(attribute: Any) -> list[FunctionType]:
    """The plain functions behind a method, property or decorated function."""
    if isinstance(attribute, property):
        return [f for part in (attribute.fget, attribute.fset) for f in functions_in(part)]
    if isinstance(attribute, cached_property):
        return functions_in(attribute.func)
    if isinstance(attribute, staticmethod | classmethod) or inspect.isroutine(attribute):
        attribute = inspect.unwrap(attribute)  # type: ignore[arg-type]
    return [attribute] if inspect.isfunction(attribute) else []


def own_methods(cls: type) -> list[FunctionType]:
    """The functions written in the body of the class."""
    functions = [f for attribute in vars(cls).values() for f in functions_in(attribute)]
    return [f for f in functions if f.__code__.co_qualname.split(".")[-2:-1] == [cls.__name__]]


def mentions_in(source: str) -> Mentions:
    """What a statement refers to, annotations aside."""
    return mentions(compiled(source, __future__.annotations.compiler_flag))


def dotted_path(node: ast.AST) -> list[str]:
    """The parts of an expression like `a.b.c`. Empty for any other."""
    if isinstance(node, ast.Attribute) and (start := dotted_path(node.value)):
        return [*start, node.attr]
    return [node.id] if isinstance(node, ast.Name) else []


def best_text(node: ast.AST, written: str) -> str:
    """The text as written, comments and all, if it still says what the node says."""
    rewritten = ast.unparse(ast.fix_missing_locations(node))
    try:
        return written if ast.unparse(parsed(written)) == rewritten else rewritten
    except SyntaxError:
        return rewritten


def _parse(function: FunctionType) -> tuple[ast.Module, str]:
    code = function.__code__
    flags = code.co_flags & __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for source in _candidates(function):
        with suppress(SyntaxError):
            if _fingerprint(code) in map(_fingerprint, codes_in(compiled(source, flags))):
                return parsed(source), source
    if not linecache.getlines(code.co_filename):
        raise ExportError(
            f"the source of {code.co_qualname} cannot be found; "
            "define it in a file or a notebook cell"
        )
    raise ExportError(
        f"{code.co_filename} has changed since {code.co_qualname} was loaded; load it again"
    )


def _candidates(function: FunctionType) -> Iterator[str]:
    """Texts that the function may have been compiled from."""
    filename = function.__code__.co_filename
    yield "".join(linecache.getlines(filename, function.__globals__))
    linecache.checkcache(filename)
    yield "".join(linecache.getlines(filename, function.__globals__))
    # The body of a `%%time` cell survives only in IPython's history, as the magic's argument.
    for cell in reversed(function.__globals__.get("_ih", [])):
        if cell.startswith("get_ipython().run_cell_magic("):
            call: Any = parsed(cell).body[0]
            yield call.value.args[-1].value


def _node_of(code: CodeType, tree: ast.Module) -> FunctionNode:
    # Lambdas can share a line, so go by where the instructions are.
    spans = [
        ((line, column or 0), (last or 0, end))
        for line, last, column, end in code.co_positions()
        if line and end
    ]
    found: list[FunctionNode] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda) and code.co_name == "<lambda>":
            body = node.body
            start, stop = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
            inside = [start <= first and last <= stop for first, last in spans]
            if node.lineno == code.co_firstlineno and all(inside):
                found.append(node)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            is_it = (node.name, _first_line(node)) == (code.co_name, code.co_firstlineno)
            found += [node] * is_it
    if not found:
        raise ExportError(f"the source of {code.co_qualname} cannot be found; write it with def")
    return found[-1]


def _first_line(node: FunctionNode | ast.ClassDef) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])


def _text(node: FunctionNode | ast.ClassDef, source: str) -> str:
    lines = source.split("\n")[_first_line(node) - 1 : node.end_lineno]
    return textwrap.dedent("\n".join(lines))


def _fingerprint(code: CodeType) -> tuple[Any, ...]:
    """What an edit would change. Bytecode itself depends on how a cell was compiled."""
    constants = [_fingerprint(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    operators = [i.argrepr for i in dis.get_instructions(code) if i.opname.endswith("_OP")]
    return code.co_name, code.co_firstlineno, code.co_names, code.co_varnames, constants, operators
