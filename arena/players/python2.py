"""Converts Python 2, the language of RPSContest's scripts, keeping its arithmetic."""

import ast
import logging
import re
import warnings
from functools import cache
from typing import Any

from arena.errors import ArenaError

# The script runs every round, and so do these definitions: keep them cheap.
HELPERS = {
    "_divide": """
def _divide(a, b):
    return a // b if isinstance(a, int) and isinstance(b, int) else a / b
""",
    "round": """
def round(number, digits=0):
    scale = 10.0 ** digits
    return (abs(number) * scale + 0.5) // 1 / scale * (-1 if number < 0 else 1)
""",
    "cmp": """
def cmp(a, b):
    return (a > b) - (a < b)
""",
}
FIXERS = (
    "apply basestring dict except exec filter has_key imports itertools itertools_imports long "
    "map methodattrs ne next numliterals paren print raise reduce renames repr tuple_params "
    "unicode xrange zip"
)


@cache
def _converter() -> Any:
    try:
        from fissix.refactor import RefactoringTool
    except OSError as error:
        raise ArenaError(
            f"the Python 2 converter cannot write its cache ({error}); "
            "set XDG_CACHE_HOME to a writable folder"
        ) from error

    tool = RefactoringTool([f"fissix.fixes.fix_{name}" for name in FIXERS.split()])
    tool.logger = tool.driver.logger = logging.Logger("fissix", logging.CRITICAL)
    return tool


class _ClassicDivision(ast.NodeTransformer):
    """Makes `/` round down between integers."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return self._divide(node.left, node.right) if isinstance(node.op, ast.Div) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            return ast.copy_location(
                ast.Assign([node.target], self._divide(node.target, node.value)), node
            )
        return node

    @staticmethod
    def _divide(left: ast.expr, right: ast.expr) -> ast.Call:
        return ast.Call(ast.Name("_divide", ast.Load()), [left, right], [])


def from_python2(text: str) -> str | None:
    """The same program in Python 3, or `None` if it is not Python 2."""
    converter = _converter()
    # To Python 2, a tab reaches the next multiple of eight.
    text = re.sub(r"^[ \t]+", lambda indent: indent[0].expandtabs(8), text, flags=re.M)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(str(converter.refactor_string(text + "\n", "script")))
        if any(isinstance(node, ast.JoinedStr | ast.NamedExpr) for node in ast.walk(tree)):
            return None
        futures = [
            n for n in tree.body if isinstance(n, ast.ImportFrom) and n.module == "__future__"
        ]
        tree.body = [node for node in tree.body if node not in futures]
        if not any(alias.name == "division" for node in futures for alias in node.names):
            tree = _ClassicDivision().visit(tree)
        converted = ast.unparse(tree).replace("string.maketrans(", "str.maketrans(")
    except Exception:
        # The converter has errors of several kinds for text that it cannot read.
        return None
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    own |= {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    used = {node.id for node in names} - own
    return (
        "".join(code.lstrip() for name, code in HELPERS.items() if name in used) + converted + "\n"
    )
