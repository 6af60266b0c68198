"""The marks of each Python in some code, and what hangs on the choice where it fits both."""

import ast
import sys
from collections import defaultdict
from typing import Any

from policies.hosted.python2.library import PYTHON3_NAMES, RENAMED_MODULES
from policies.hosted.python2.scopes import names_within
from policies.hosted.python2.syntax import future_imports

NEW_SYNTAX = (
    *(ast.AnnAssign, ast.AsyncFunctionDef, ast.JoinedStr, ast.MatMult, ast.Match),
    *(ast.NamedExpr, ast.Nonlocal, ast.TryStar, ast.YieldFrom),
)
NEW_MODULES = {"builtins", "dataclasses", "enum", "pathlib", "queue", "secrets", "statistics"}
NEW_MODULES |= {"typing"}
NEW_METHODS = {"bit_count", "from_bytes", "removeprefix", "removesuffix", "to_bytes"}
OLD_NAMES = {"basestring", "cmp", "long", "reduce", "unichr", "unicode", "xrange"}
OLD_METHODS = {"has_key", "iteritems", "iterkeys", "itervalues", "izip", "maxint"}
CONTAINER_MAKERS = {"Counter", "defaultdict", "dict", "fromkeys", "frozenset", "set"}
ORDERED_VIEWS = {"items", "keys", "most_common", "popitem", "values"}
ORDER_BLIND = {"all", "any", "len", "max", "min", "sorted", "sum"}
"""Functions whose result ignores the order of their argument, unless they are given a `key`."""


def called_name(node: ast.AST) -> str:
    """`floor` for `math.floor(x)`, and "" for what is no call."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", None) or getattr(function, "attr", "")


def _is_float(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_float(node.left) or _is_float(node.right)
    return called_name(node) == "float" or (
        isinstance(node, ast.Constant) and type(node.value) is float
    )


def _is_whole_only_in_python3(node: ast.AST) -> bool:
    """Whether it is a rounded number, which Python 2 would refuse as an index."""
    if isinstance(node, ast.BinOp):
        return _is_whole_only_in_python3(node.left) or _is_whole_only_in_python3(node.right)
    return called_name(node) in ("ceil", "floor", "round")


class Dialect:
    """The marks of either Python in a syntax tree."""

    def __init__(self, tree: ast.Module) -> None:
        self._futures = future_imports(tree)
        self._nodes: dict[type, list[Any]] = defaultdict(list)
        for node in ast.walk(tree):
            self._nodes[type(node)].append(node)
        nodes = self._nodes
        self._own = {name.id for name in nodes[ast.Name] if not isinstance(name.ctx, ast.Load)}
        self._own |= {node.name for node in nodes[ast.FunctionDef] + nodes[ast.ClassDef]}
        self._own |= {node.asname or node.name for node in nodes[ast.alias]}
        self._own |= {node.arg for node in nodes[ast.arg]}
        self._borrowed = {name.id for name in nodes[ast.Name]} - self._own
        self._attributes = {node.attr for node in nodes[ast.Attribute]} - self._own
        self._modules = {alias.name for node in nodes[ast.Import] for alias in node.names}
        self._modules |= {node.module for node in nodes[ast.ImportFrom]}

    def has_python3_syntax(self) -> bool:
        """For a tree from `parse_python2`, which itself refuses `print(x, end="")` and its like."""
        nodes = self._nodes
        stars = [
            [isinstance(argument, ast.Starred) for argument in call.args]
            for call in nodes[ast.Call]
        ]
        return (
            any(nodes[kind] for kind in NEW_SYNTAX)
            or "annotations" in self._futures
            or ("print" in self._borrowed and "print_function" not in self._futures)
            or any(node.annotation for node in nodes[ast.arg])
            or any(node.returns for node in nodes[ast.FunctionDef])
            or any(node.kwonlyargs or node.posonlyargs for node in nodes[ast.arguments])
            or any(node.keywords for node in nodes[ast.ClassDef])
            or any(node.cause for node in nodes[ast.Raise])
            or any(None in node.keys for node in nodes[ast.Dict])
            or len(nodes[ast.Starred]) > sum(row[-1] for row in stars if row)
            or any(k.arg is None for call in nodes[ast.Call] for k in call.keywords[:-1])
            or any(called_name(call) == "super" and not call.args for call in nodes[ast.Call])
            or any(_is_ellipsis(node.value) for node in nodes[ast.Expr] + nodes[ast.Assign])
            or not all(name.isascii() for name in self._own)
        )

    def uses_python3_library(self) -> bool:
        nodes = self._nodes
        used = {(getattr(node.value, "id", ""), node.attr) for node in nodes[ast.Attribute]}
        used |= {(node.module, a.name) for node in nodes[ast.ImportFrom] for a in node.names}
        used |= {(m, name) for m, star in used if star == "*" for name in self._borrowed}
        options = {(called_name(call), k.arg) for call in nodes[ast.Call] for k in call.keywords}
        return bool(
            any(name in PYTHON3_NAMES.get(module, "").split() for module, name in used)
            or ("str", "maketrans") in used
            or any(
                # A dict takes a float for a key, so only a sequence that is written out will tell.
                isinstance(node.value, ast.Constant | ast.List | ast.Tuple)
                and _is_whole_only_in_python3(node.slice)
                for node in nodes[ast.Subscript]
            )
            or self._modules & NEW_MODULES
            or self._attributes & NEW_METHODS
            or options & {("max", "default"), ("min", "default"), ("zip", "strict")}
        )

    def uses_python2_library(self) -> bool:
        return bool(
            self._borrowed & OLD_NAMES
            or self._attributes & OLD_METHODS
            or self._modules & RENAMED_MODULES.keys() - sys.stdlib_module_names
        )

    def differences(self) -> list[str]:
        """What the code does that may run in both Pythons, with different results."""
        calls = {called_name(call) for call in self._nodes[ast.Call]}
        seeded = (c.args for c in self._nodes[ast.Call] if called_name(c) in ("seed", "Random"))
        found = {
            "division": self._may_divide_integers(),
            "rounding": "round" in self._borrowed or bool(calls & {"floor", "ceil"}),
            "the order of dicts and sets": self._reads_in_order(),
            "the scope of a comprehension's variable": self._reads_a_leak(),
            "seeded random numbers": any(seeded),
            "bytes and text": bool(calls & {"encode", "decode", "bytes", "hash"}),
            "code in strings": bool(self._borrowed & {"_py2_exec", "eval"}),
        }
        return [name for name, present in found.items() if present]

    def _may_divide_integers(self) -> bool:
        pairs = [(node.op, node.left, node.right) for node in self._nodes[ast.BinOp]]
        pairs += [(node.op, node.target, node.value) for node in self._nodes[ast.AugAssign]]
        return "division" not in self._futures and any(
            isinstance(op, ast.Div) and not (_is_float(a) or _is_float(b)) for op, a, b in pairs
        )

    def _reads_in_order(self) -> bool:
        nodes = self._nodes
        displays = ast.Dict, ast.DictComp, ast.Set, ast.SetComp

        def is_made(node: ast.AST) -> bool:
            return isinstance(node, displays) or called_name(node) in CONTAINER_MAKERS

        holders = {
            _root_name(target)
            for node in nodes[ast.Assign]
            if any(map(is_made, ast.walk(node.value)))
            for target in node.targets
        }
        blind = [c for c in nodes[ast.Call] if called_name(c) in ORDER_BLIND and not c.keywords]
        ignored = {call.args[0] for call in blind if len(call.args) == 1}
        if any(called_name(c) in ORDERED_VIEWS and c not in ignored for c in nodes[ast.Call]):
            return True
        read = [node.iter for node in nodes[ast.For] + nodes[ast.comprehension]]
        listing = {"enumerate", "iter", "join", "list", "max", "min", "sorted", "tuple", "zip"}
        read += [
            arg for call in nodes[ast.Call] if called_name(call) in listing for arg in call.args
        ]
        return any(is_made(n) or _root_name(n) in holders - {""} for n in read if n not in ignored)

    def _reads_a_leak(self) -> bool:
        """Whether a comprehension's variable is read where no loop of its own has just set it."""
        nodes = self._nodes
        setters: dict[str, set[ast.AST]] = defaultdict(set)
        for comprehension in nodes[ast.ListComp]:
            for target in names_within(comprehension, ast.Store):
                setters[target.id].add(comprehension)
        explained: set[ast.AST] = set()
        for kind in (ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp, ast.For):
            for node in nodes[kind]:
                loops = getattr(node, "generators", [node])
                own = {n.id for loop in loops for n in names_within(loop.target, ast.Store)}
                for name in own & setters.keys():
                    inside = set(ast.walk(node))
                    if kind is not ast.For or not inside & setters[name]:
                        explained |= {n for n in inside if getattr(n, "id", "") == name}
        reads = (n for n in nodes[ast.Name] if n.id in setters and isinstance(n.ctx, ast.Load))
        return not explained.issuperset(reads)


def _is_ellipsis(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...


def _root_name(node: ast.AST) -> str:
    """`counts` for `self.counts[key]`."""
    while isinstance(node, ast.Subscript):
        node = node.value
    return getattr(node, "id", None) or getattr(node, "attr", "")
