"""Reads Python as people save it, without running it."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from arena.errors import ArenaError
from arena.files import decode
from arena.players.kinds import is_contest_script
from arena.players.limits import MEGABYTE
from arena.players.old_names import with_arrays_as_numbers
from arena.players.python2 import Dialect
from policies.hosted.python2.syntax import parse_python2
from policies.python2.kaggle import wrapped_python2
from policies.python2.script import Python2Script
from policies.script import ContestScript

MAX_SOURCE_BYTES = 20 * MEGABYTE
MAX_TOKENS = 1_000_000
MAX_PYTHON2_TOKENS = 250_000
MAGIC_LINE = re.compile(r"^([ \t]*)(?:%%?[A-Za-z]|![A-Za-z./]).*$", re.M)
F_STRING = re.compile("r?f", re.I)
DECLARATION = re.compile(r"^[ \t]*#[ \t]*python[ \t]*[:=][ \t]*([23])[.\d]*[ \t]*$", re.I | re.M)
SHEBANG = re.compile(r"#!.*\bpython([23])")
SERVER_FOLDER = "/kaggle_simulations/agent"


@dataclass(frozen=True)
class ParsedCode:
    """A file's code as it was `written`, and its syntax tree, which is empty if it does not parse.

    `notes` are what a result should say about how the file was read.
    """

    written: str
    tree: ast.Module
    tokens: int
    python: int = 3
    is_script: bool = False
    notes: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """Python 3 that does what the file does."""
        return self.written if self.python == 3 else wrapped_python2(self.written)

    @cached_property
    def bot_text(self) -> str:
        """`text`, in which an array of one element is a number, as it was to the bot's author."""
        return with_arrays_as_numbers(self.written, self.tree) if self.python == 3 else self.text

    @property
    def script(self) -> ContestScript | None:
        """The policy, if the file is an RPSContest script."""
        if not self.is_script:
            return None
        return Python2Script(self.written) if self.python == 2 else ContestScript(self.bot_text)


def decode_bot(data: bytes, name: str) -> str:
    """The text of a bot's file."""
    return decode(data, f"{name} is not text; give a .py file, a notebook, a folder or an archive")


def check_code_size(size: int, tokens: int, name: str) -> None:
    """Refuse more code than can be parsed quickly, which takes hundreds of bytes a token."""
    if size > MAX_SOURCE_BYTES or tokens > MAX_TOKENS:
        raise ArenaError(
            f"{name} is over the limit of {MAX_SOURCE_BYTES // MEGABYTE} MB of code and "
            f"{MAX_TOKENS:,} tokens; move its data to a file of its own"
        )


def read_source(data: bytes, name: str, tokens_so_far: int = 0) -> ParsedCode:
    """A file's code, in whichever Python it is, with notebook magics dropped.

    Code that still does not parse is returned as it is, and forfeits as it would on Kaggle.
    The limit on tokens is for a whole bot, whose earlier files hold `tokens_so_far`. Only a
    bot's first file can be a script; the others are modules that it imports.
    """
    check_code_size(len(data), 0, name)
    text = decode_bot(data, name).replace(SERVER_FOLDER, ".")
    # Each magic keeps its line, so that line numbers in messages are the user's.
    plain = MAGIC_LINE.sub(lambda line: line[1] and f"{line[1]}pass", text)
    for candidate in dict.fromkeys((text, plain)):
        tokens = _count_tokens(candidate)
        check_code_size(len(data), tokens_so_far + tokens, name)
        if code := _in_its_python(candidate, tokens, name, may_be_script=not tokens_so_far):
            return code
    return ParsedCode(plain, ast.Module([], []), tokens)


def _in_its_python(text: str, tokens: int, name: str, may_be_script: bool) -> ParsedCode | None:
    """Kaggle runs Python 3 and RPSContest ran Python 2, so that is what each one's bots are,
    unless they say otherwise or can only be the other."""
    declared, shebang = (m and int(m[1]) for m in (DECLARATION.search(text), SHEBANG.match(text)))
    tree = _parse(text, ast.parse)
    as_python3 = None
    if tree is not None:
        as_python3 = ParsedCode(text, tree, tokens, 3, may_be_script and is_contest_script(tree))
    if declared == 3 or (as_python3 and not as_python3.is_script and not declared):
        return as_python3
    if tokens > MAX_PYTHON2_TOKENS:
        if tree is None:
            return None
        raise ArenaError(
            f"{name} is over the limit of {MAX_PYTHON2_TOKENS:,} tokens for an RPSContest "
            "script in Python 2; shorten it, or add the comment `# python: 3` if it is that"
        )
    old_tree = _parse(text, parse_python2)
    if old_tree is None or (dialect := Dialect(old_tree)).has_python3_syntax():
        if declared and tree:
            raise ArenaError(
                f"{name} says `# python: 2` but has Python 3's syntax; delete that line"
            )
        return as_python3
    notes: tuple[str, ...] = ()
    if as_python3 and not declared and not dialect.uses_python2_library():
        if shebang == 3 or dialect.uses_python3_library():
            return as_python3
        if not shebang and (differences := dialect.differences()):
            notes = (
                f"fits both Python 2 and 3, which differ in {', '.join(differences)}; it was read "
                "as Python 2 (add the comment `# python: 3` if that is wrong)",
            )
    is_script = as_python3.is_script if as_python3 else is_contest_script(old_tree)
    if not is_script and not declared and dialect.differences():
        notes = ("is valid only as Python 2 and was read as that; Kaggle would refuse it",)
    return ParsedCode(text, old_tree, tokens, 2, is_script, notes)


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


def _parse(text: str, parser: Callable[[str], Any]) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return parser(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
