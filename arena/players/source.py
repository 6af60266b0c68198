"""Reads Python as people save it, and tells what kind of bot it is, without running it."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from arena.errors import ArenaError
from arena.files import decode
from arena.matches.limits import MEGABYTE
from arena.players.python2 import from_python2

MAX_SOURCE_BYTES = 20 * MEGABYTE
MAX_TOKENS = 1_000_000
MAX_PYTHON2_TOKENS = 50_000
MAGIC_LINE = re.compile(r"^([ \t]*)(?:%%?[A-Za-z]|![A-Za-z./]).*$", re.M)
F_STRING = re.compile("r?f", re.I)
SERVER_FOLDER = "/kaggle_simulations/agent"
OBSERVATION = re.compile(r"_*(o|ob|obs\w*)")
CONFIGURATION = re.compile(r"_*(c|cfg|conf|config\w*)")


@dataclass(frozen=True)
class Source:
    """Python 3 text and its syntax tree, which is empty if the text does not parse."""

    text: str
    tree: ast.Module
    tokens: int


def decode_bot(data: bytes, name: str) -> str:
    """The text of a bot's file."""
    return decode(data, f"{name} is not text; give a .py file, a notebook, a folder or a .tar.gz")


def check_code_size(size: int, tokens: int, name: str) -> None:
    """Refuse more code than can be parsed quickly, which takes hundreds of bytes a token."""
    if size > MAX_SOURCE_BYTES or tokens > MAX_TOKENS:
        raise ArenaError(
            f"{name} is over the limit of {MAX_SOURCE_BYTES // MEGABYTE} MB of code and "
            f"{MAX_TOKENS:,} tokens; move its data to a file of its own"
        )


def read_source(data: bytes, name: str, tokens_so_far: int = 0) -> Source:
    """A file's code, with notebook magics dropped and Python 2 converted.

    Code that still does not parse is returned as it is, and forfeits as it would on Kaggle.
    The limit on tokens is for a whole bot, whose other files hold `tokens_so_far`.
    """
    check_code_size(len(data), 0, name)
    text = decode_bot(data, name).replace(SERVER_FOLDER, ".")
    # Each magic keeps its line, so that line numbers in messages are the user's.
    plain = MAGIC_LINE.sub(lambda line: line[1] and f"{line[1]}pass", text)
    for candidate in dict.fromkeys((text, plain)):
        tokens = _count_tokens(candidate)
        check_code_size(len(data), tokens_so_far + tokens, name)
        tree = _parse(candidate)
        if tree is None or is_contest_script(tree):
            if tokens <= MAX_PYTHON2_TOKENS:
                converted = from_python2(candidate)
                if converted and (converted_tree := _parse(converted)):
                    return Source(converted, converted_tree, tokens)
            elif tree:
                raise ArenaError(
                    f"{name} is over the limit of {MAX_PYTHON2_TOKENS:,} tokens for an RPSContest "
                    "script; shorten it, or make it a Kaggle agent"
                )
        if tree:
            return Source(candidate, tree, tokens)
    return Source(plain, ast.Module([], []), tokens)


def _count_tokens(text: str) -> int:
    """The number of tokens, counted only until it is over the limit."""
    count = f_strings = 0
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            count += 1
            # To Python 3.11 an f-string is one token, which it scans again for each field.
            if token.type == tokenize.STRING and F_STRING.match(token.string):
                count += token.string.count("{") * (1 + len(token.string) // 10_000)
            # Later versions split it into tokens, but still slow down with its line's length.
            kind = tokenize.tok_name[token.type]
            f_strings += (kind == "FSTRING_START") - (kind == "FSTRING_END")
            if f_strings and token.string == "{":
                count += len(token.line) // 10_000
            if count > MAX_TOKENS:
                break
    return count


def _parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def has_kaggle_names(parameters: Sequence[str]) -> bool:
    """Whether a function's parameters are named like `(observation, configuration)`."""
    patterns = OBSERVATION, CONFIGURATION
    return any(p.fullmatch(name.lower()) for p, name in zip(patterns, parameters, strict=False))


def kaggle_functions(tree: ast.Module) -> list[str]:
    """The names of the top-level functions that look like Kaggle agents."""
    return [
        node.name
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and has_kaggle_names([parameter.arg for parameter in node.args.args])
    ]


def _module_level(tree: ast.Module) -> Iterator[ast.AST]:
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda):
            waiting += ast.iter_child_nodes(node)


def is_contest_script(tree: ast.Module) -> bool:
    """Whether the code sets a global `output`, and is not a Kaggle agent that wraps such code."""
    names = {(n.id, type(n.ctx)) for n in _module_level(tree) if isinstance(n, ast.Name)}
    nodes = list(ast.walk(tree))
    declared = any(isinstance(node, ast.Global) and "output" in node.names for node in nodes)
    if not declared and ("output", ast.Store) not in names:
        return False
    words = {getattr(node, "attr", None) for node in nodes} | strings(tree)
    if "lastOpponentAction" in words:
        return False
    return ("input", ast.Load) in names or not kaggle_functions(tree)


def strings(tree: ast.Module) -> set[str]:
    """The string constants that are short enough to be names or paths."""
    values = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {value for value in values if isinstance(value, str) and len(value) < 256}


def imported_modules(tree: ast.Module) -> set[str]:
    """The dotted names that the code imports, anywhere in it."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            called = getattr(node.func, "attr", getattr(node.func, "id", ""))
            if called in ("import_module", "__import__"):
                names.add(str(node.args[0].value))
    return names
