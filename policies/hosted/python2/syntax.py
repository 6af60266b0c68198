"""Respells Python 2 so that Python 3 can parse it. Every line keeps its number."""

import ast
import re
import warnings
from collections.abc import Iterator
from decimal import Decimal

OLD_TOKEN = re.compile(
    r"""((?:[ \t\f]+|\\\n|\#.*)*)(
        [uUbBrRfF]{0,2}(?:
            '''[^'\\]*(?:(?:\\[\s\S]|'(?!''))[^'\\]*)*''' | '[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'
          | \"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*\""" | "[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*")
      | (?:0[xX][0-9a-fA-F]+ | 0[oObB][0-7]+ | (?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
        [jJlL]?
      | \w+ | <> | >> | [=!<>]= | [\s\S])""",
    re.VERBOSE,
)
RESPELLED_WORDS = {"<>": "!=", "async": "async_", "await": "await_", "nonlocal": "nonlocal_"}
TUPLE_PARAMETER = "_py2_tuple_"
"""Begins the name of a parameter such as `(key, value)`. The rest is that text, in hexadecimal."""
BRACKET_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class OldLine:
    """The tokens of one logical line, which its methods respell in place."""

    def __init__(self, words: list[str], depths: list[int]) -> None:
        self.words, self.depths = words, depths
        self.spelled = list(words)

    def respell(self, print_is_a_statement: bool) -> list[str]:
        words, quoting = self.words, False
        for at, word in enumerate(words):
            if word == "`":
                quoting = not quoting
                self.spelled[at] = self.spelled[at].replace("`", " repr((" if quoting else "))")
            elif word == "for" and self.depths[at]:
                self._bare_tuple(at)
            elif word == "lambda":
                self._parameters(at, ":")
            elif word == "def" and words[at + 2 : at + 3] == ["("]:
                self._parameters(at + 2, ")")
            elif self.depths[at] or (at and words[at - 1] not in (":", ";")):
                continue
            elif word == "print" and print_is_a_statement:
                to_file = words[at + 1 : at + 2] == [">>"]
                self._call(at, "_py2_print(" if to_file else "_py2_print(None,")
                if to_file:
                    self.spelled[at + 1] = ""
            elif word == "exec":
                self._call(at, "_py2_exec(")
                if found := self._next(at, "in"):
                    self.spelled[found] = ","
            elif word == "raise" and self._next(at, ","):
                self._call(at, "raise _py2_exception(")
            elif word == "except" and (found := self._next(at, ",", ":")) and words[found] == ",":
                self.spelled[found] = " as "
            elif word in ("True", "False", "(") and (found := self._next(at, "=")):
                self._constants_assigned(at, found)
        return self.spelled

    def _level(self, at: int) -> Iterator[int]:
        """The later tokens of this statement that are directly in the same brackets."""
        depth = self.depths[at]
        for later in range(at + 1, len(self.words)):
            if self.depths[later] < depth or self.words[later] == ";":
                return
            if self.depths[later] == depth:
                yield later

    def _next(self, at: int, *words: str) -> int | None:
        return next((later for later in self._level(at) if self.words[later] in words), None)

    def _call(self, at: int, opening: str) -> None:
        self.spelled[at] = opening
        self._close(max(self._level(at), default=at))

    def _close(self, at: int) -> None:
        self.spelled[at] += ")"

    def _constants_assigned(self, at: int, end: int) -> None:
        """`True, False = 1, 0`, from before Python had them."""
        if set(self.words[at:end]) <= {"True", "False", "(", ",", ")"}:
            for place in range(at, end):
                if self.words[place].isalpha():
                    self.spelled[place] = "_py2_unused"

    def _bare_tuple(self, at: int) -> None:
        """`[x for x in 1, 2]`, and `f(x for x in xs,)`, whose comma makes no tuple."""
        start = self._next(at, "in")
        if start and (comma := self._next(start, ",", "for", "if")) and self.words[comma] == ",":
            if self.words[comma + 1 : comma + 2] == [")"]:
                self.spelled[comma] = ""
                return
            self.spelled[start] += "("
            self._close((self._next(start, "for", "if") or max(self._level(start)) + 1) - 1)

    def _parameters(self, at: int, end: str) -> None:
        """`lambda (key, value): ...`."""
        depth = self.depths[at] + (end == ")")
        for later in range(at + 1, self._next(at, end) or at):
            starts = later == at + 1 or self.words[later - 1] == ","
            if starts and self.words[later] == "(" and self.depths[later] == depth:
                stop = (self._next(later, ")") or later) + 1
                pattern = "".join(self.words[later:stop]).encode().hex()
                self.spelled[later:stop] = [""] * (stop - later)
                self.spelled[later] = f" {TUPLE_PARAMETER}{pattern}"


def _respell_string(word: str, unicode_literals: bool) -> str:
    body = word.lstrip("uUbBrRfF")
    prefix = word[: len(word) - len(body)].lower()
    if "f" in prefix or prefix == "rb":
        raise SyntaxError(f"Python 2 has no {prefix}-strings")
    if "b" in prefix or not ("u" in prefix or unicode_literals):
        # A string of bytes: a character for each, and no escapes of Unicode's.
        body = body.encode().decode("latin-1")
        if "r" not in prefix:
            body = re.sub(r"\\(.)", lambda found: "\\" * (found[1] in "uUN") + found[0], body)
    # Without its prefix, the next string would run into an empty one.
    return "r" * ("r" in prefix) + body + " " * (len(body) == 2)


def _respell_number(word: str) -> str:
    word = word.rstrip("lL")
    if word.isdigit() and word[0] == "0" and len(word) > 1:
        return f"0o{word}"
    # Python 3 limits the length of decimal numbers.
    return hex(int(Decimal(word))) if word.isdigit() and len(word) > 600 else word


def respell_python2(text: str) -> str:
    """The text with Python 3's spelling. Statements that are gone become calls of `_py2_` names."""
    pieces = OLD_TOKEN.findall(text.replace("\r\n", "\n").replace("\r", "\n") + "\n")
    gaps, tokens = [gap for gap, _ in pieces], [token for _, token in pieces]
    futures: list[str] = []
    line: list[int] = []
    depths: list[int] = []
    depth = 0
    for at, (gap, token) in enumerate(pieces):
        if token != "\n":
            if not line:
                gaps[at] = gap.rpartition("\f")[2].expandtabs(8)
            step = BRACKET_DEPTHS.get(token, 0)
            line.append(at)
            depths.append(depth - (step < 0))
            depth += step
            if len(token) == 1 and not token.isdigit():
                continue
            if token[-1] in "'\"":
                tokens[at] = _respell_string(token, "unicode_literals" in futures)
            elif token[0] in "0123456789":
                # The space parts `1if`, and makes Python 3's `1_000` an error.
                tokens[at] = _respell_number(token) + " " * pieces[at + 1][1].isidentifier()
            elif token in RESPELLED_WORDS:
                tokens[at] = RESPELLED_WORDS[token]
        elif line and depth <= 0:
            words = [tokens[index] for index in line]
            if words[:2] == ["from", "__future__"]:
                futures += words
            spelled = OldLine(words, depths).respell("print_function" not in futures)
            for index, word in zip(line, spelled, strict=True):
                tokens[index] = word
            line, depths, depth = [], [], 0
    return "".join(map(str.__add__, gaps, tokens))


def parse_python2(text: str, filename: str = "script", mode: str = "exec") -> ast.AST:
    """The syntax tree of Python 2 text. It lets much of Python 3 pass as well."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(respell_python2(text), filename, mode)


def future_imports(tree: ast.AST) -> set[str]:
    """The names that a module imports from `__future__`."""
    return {
        alias.name
        for node in (tree.body if isinstance(tree, ast.Module) else [])
        if isinstance(node, ast.ImportFrom) and node.module == "__future__"
        for alias in node.names
    }
