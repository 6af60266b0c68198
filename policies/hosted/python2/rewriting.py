"""Rewrites a syntax tree wherever Python 2's meaning cannot be had from a built-in name alone.

Nothing is guessed from a name: the functions that it calls look at the values when they run.
"""

import ast
import copy
from dataclasses import dataclass, field
from typing import Any

from policies.hosted.python2.names import OLD_ATTRIBUTES
from policies.hosted.python2.scopes import (
    LocalsInADict,
    call_at,
    leak_to_globals,
    leak_variables,
    node_at,
    parsed_at,
    receive_old_parameters,
    uses_bare_exec,
    with_class_variables,
)

ORDERING_CALLS = {ast.Lt: "_py2_lt", ast.LtE: "_py2_le", ast.Gt: "_py2_gt", ast.GtE: "_py2_ge"}


@dataclass
class OldScope:
    """What is known of the module, class or function that is being rewritten."""

    leaks: bool = True
    """Whether a list comprehension here can assign to the scope's variables."""
    class_variables: set[str] | None = None
    declared: list[str] = field(default_factory=list)
    """The names in its `global` statements."""
    yields: bool = False


def _is_plain_number(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") == "len"
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float)


def _can_be_repeated(node: ast.AST) -> bool:
    calls = (part for part in ast.walk(node) if isinstance(part, ast.Call | ast.ListComp))
    return all(map(_is_plain_number, calls))


class Python2Rewriter(ast.NodeTransformer):
    """`division` says that `/` is true division, and `has_exec` that `exec` may occur."""

    def __init__(self, division: bool, leaks: bool, has_exec: bool) -> None:
        self._division, self._has_exec = division, has_exec
        self._module = self._scope = OldScope(leaks)
        self._in_iterable = False
        self._bound = set[str]()
        self._builtin_calls: list[ast.Call] = []

    def rewrite(self, tree: ast.AST) -> ast.AST:
        self.visit(tree)
        for call in self._builtin_calls:
            function: Any = call.func
            if function.id in self._bound:
                continue
            if function.id in ("range", "str"):
                function.id = f"_py2_{function.id}"
            elif function.id in ("locals", "vars"):
                function.id = "_py2_locals_around"
            elif self._division:
                true = node_at(call, ast.Constant, True)
                call.keywords.append(node_at(call, ast.keyword, "division", true))
        return tree

    def _within(self, scope: OldScope, node: ast.AST) -> OldScope:
        outer, self._scope = self._scope, scope
        self.generic_visit(node)
        self._scope = outer
        return scope

    def _bind(self, name: str) -> None:
        self._bound.add(name)
        if self._scope.class_variables is not None:
            self._scope.class_variables.add(name)

    def visit_Constant(self, node: ast.Constant) -> Any:
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        if isinstance(node.ctx, ast.Store):
            self._bind(node.id)
        return node

    def visit_arg(self, node: ast.arg) -> Any:
        self._bound.add(node.arg)
        return node

    def visit_alias(self, node: ast.alias) -> Any:
        self._bind(node.asname or node.name)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        name = getattr(node.func, "id", "")
        is_plain = (name, len(node.args)) in (("str", 1), ("locals", 0), ("vars", 0))
        if is_plain or name in ("eval", "compile", "_py2_exec"):
            self._builtin_calls.append(node)
        self.generic_visit(node)
        if len(node.keywords) > 1 and not node.keywords[-1].arg:
            *named, more = node.keywords
            keys = [node_at(node, ast.Constant, keyword.arg) for keyword in named]
            written = node_at(node, ast.Dict, keys, [keyword.value for keyword in named])
            more.value = call_at(node, "_py2_merged_keywords", written, more.value)
            node.keywords = [more]
        elif name == "dict" and not node.args and all(keyword.arg for keyword in node.keywords):
            return call_at(node, "_py2_dict_of_keywords", node)
        return node

    def _loop_over(self, iterable: ast.AST) -> None:
        """A loop over a `range` needs no list."""
        if isinstance(iterable, ast.Call) and getattr(iterable.func, "id", "") == "range":
            self._builtin_calls.append(iterable)

    def visit_For(self, node: ast.For) -> Any:
        self._loop_over(node.iter)
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        node.value = self.visit(node.value)
        if node.attr in OLD_ATTRIBUTES and isinstance(node.ctx, ast.Load):
            name = node_at(node, ast.Constant, node.attr)
            return call_at(node, "_py2_attribute", node.value, name)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div) and not self._division:
            return call_at(node, "_py2_divide", node.left, node.right)
        if isinstance(node.op, ast.Pow) and type(getattr(node.right, "value", None)) is not int:
            return call_at(node, "_py2_power", node.left, node.right)
        if isinstance(node.op, ast.Mod) and type(getattr(node.left, "value", None)) is str:
            return call_at(node, "_py2_interpolate", node.left, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        divides = isinstance(node.op, ast.Div) and not self._division
        if (divides or isinstance(node.op, ast.Pow)) and _can_be_repeated(node.target):
            left = copy.deepcopy(node.target)
            left.ctx = ast.Load()
            function = "_py2_divide_in_place" if divides else "_py2_power"
            value = call_at(node, function, left, node.value)
            return self.visit(node_at(node, ast.Assign, [node.target], value))
        if divides:
            node.value = call_at(node, "_py2_divisor", node.value)
        return self.generic_visit(node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> Any:
        """Python 3 deletes the variable after the block, even if it held something before."""
        if node.name and node.name != "_py2_error":
            node.body.insert(0, parsed_at(node, f"{node.name} = _py2_error"))
            node.name = "_py2_error"
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        sides = [node.left, *node.comparators]
        if not any(type(op) in ORDERING_CALLS for op in node.ops):
            return self.generic_visit(node)
        if len(sides) == 2:
            if all(map(_is_plain_number, sides)):
                return self.generic_visit(node)
            return call_at(node, ORDERING_CALLS[type(node.ops[0])], *map(self.visit, sides))
        if all(map(_can_be_repeated, sides[1:-1])):
            lefts = [sides[0], *copy.deepcopy(sides[1:-1])]
            links = zip(lefts, node.ops, sides[1:], strict=True)
            pairs = [node_at(node, ast.Compare, left, [op], [right]) for left, op, right in links]
            return self.visit(node_at(node, ast.BoolOp, ast.And(), pairs))
        if all(type(op) in ORDERING_CALLS for op in node.ops):
            node.left, *node.comparators = (call_at(node, "_py2_ordered", side) for side in sides)
        return self.generic_visit(node)

    def visit_Dict(self, node: ast.Dict) -> Any:
        maker = "_py2_dict_literal" if len(node.keys) > 5 else "_py2_dict"
        return call_at(node, maker, self.generic_visit(node))

    def visit_Set(self, node: ast.Set) -> Any:
        members = node_at(node, ast.List, node.elts, ast.Load())
        return call_at(node, "_py2_set", self.generic_visit(members))

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        self._loop_over(node.iter)
        # Python 3 allows no `:=` anywhere in a comprehension's iterable.
        outer, self._in_iterable = self._in_iterable, True
        node.iter = self.visit(node.iter)
        self._in_iterable = outer
        node.target = self.visit(node.target)
        node.ifs = [self.visit(test) for test in node.ifs]
        return node

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        scope = self._scope
        if scope.leaks and (scope is self._module or not self._in_iterable):
            self.generic_visit(node)
            (leak_to_globals if self._in_iterable else leak_variables)(node)
            return node
        self._within(OldScope(leaks=False), node)
        return with_class_variables(node, scope.class_variables) if scope.class_variables else node

    def visit_GeneratorExp(self, node: ast.GeneratorExp | ast.SetComp | ast.DictComp) -> Any:
        self._within(OldScope(leaks=False), node)
        return node

    def visit_DictComp(self, node: ast.DictComp) -> Any:
        return call_at(node, "_py2_dict", self.visit_GeneratorExp(node))

    def visit_SetComp(self, node: ast.SetComp) -> Any:
        members = node_at(node, ast.GeneratorExp, node.elt, node.generators)
        return call_at(node, "_py2_set", self.visit_GeneratorExp(members))

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        receive_old_parameters(node)
        self._within(OldScope(leaks=False), node)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        self._bind(node.name)
        receive_old_parameters(node)
        if self._has_exec and uses_bare_exec(node):
            LocalsInADict(node)
        # Default values belong to the scope around the function.
        defaults, node.args.defaults = [self.visit(d) for d in node.args.defaults], []
        scope = self._within(OldScope(), node)
        node.args.defaults = defaults
        if scope.yields:
            guarded = parsed_at(node, "try: pass\nexcept StopIteration: return")
            guarded.body, node.body = node.body, [guarded]
        return self._with_globals_first(node, scope)

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        self._bind(node.name)
        scope = self._within(OldScope(leaks=False, class_variables=set()), node)
        node.decorator_list.append(node_at(node, ast.Name, "_py2_class", ast.Load()))
        return self._with_globals_first(node, scope)

    @staticmethod
    def _with_globals_first(node: ast.FunctionDef | ast.ClassDef, scope: OldScope) -> Any:
        """Python 2 let `global x` follow a use of `x`."""
        if scope.declared:
            node.body.insert(0, node_at(node, ast.Global, scope.declared))
        return node

    def visit_Global(self, node: ast.Global) -> Any:
        self._scope.declared += node.names
        return node_at(node, ast.Pass)

    def visit_Yield(self, node: ast.Yield) -> Any:
        self._scope.yields = True
        return self.generic_visit(node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        if node.names[0].name == "*" and self._scope is not self._module:
            return parsed_at(node, f"_py2_exec('from {node.module} import *', globals())")
        return self.generic_visit(node)
