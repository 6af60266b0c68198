"""Rewrites a syntax tree for Python 2's rules on where a variable lives."""

import ast
from collections.abc import Iterator
from typing import Any

from policies.hosted.python2.syntax import TUPLE_PARAMETER


def node_at(place: Any, kind: type, *fields: Any) -> Any:
    """A new node on the lines of `place`."""
    node = kind(*fields)
    node.lineno, node.end_lineno = place.lineno, place.end_lineno
    node.col_offset, node.end_col_offset = place.col_offset, place.end_col_offset
    return node


def call_at(place: Any, function: str, *arguments: Any) -> Any:
    name = node_at(place, ast.Name, function, ast.Load())
    return node_at(place, ast.Call, name, list(arguments), [])


def parsed_at(place: Any, statement: str) -> Any:
    """A statement from its text, on the lines of `place`."""
    parsed = ast.parse(statement).body[0]
    for node in ast.walk(parsed):
        ast.copy_location(node, place)
    return parsed


def names_within(node: ast.AST, context: type) -> Iterator[ast.Name]:
    return (n for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context))


def receive_old_parameters(function: ast.FunctionDef | ast.Lambda) -> None:
    """Unpack the tuples among the parameters, and give `**kwargs` the order of an old dict."""
    bindings = [
        (bytes.fromhex(parameter.arg.removeprefix(TUPLE_PARAMETER)).decode(), parameter.arg)
        for parameter in function.args.args
        if parameter.arg.startswith(TUPLE_PARAMETER)
    ]
    if keywords := function.args.kwarg:
        bindings.append((keywords.arg, f"_py2_dict({keywords.arg})"))
    for pattern, value in bindings:
        if isinstance(function, ast.FunctionDef):
            has_docstring = ast.get_docstring(function) is not None
            function.body.insert(has_docstring, parsed_at(function, f"{pattern} = {value}"))
        else:
            unpacked = parsed_at(function, f"(_ for {pattern} in [{value}]).__next__()").value
            unpacked.func.value.elt, function.body = function.body, unpacked


def leak_variables(comprehension: ast.ListComp) -> None:
    """Make `[... for x in xs]` assign the `x` around it: `for _x in xs if (x := _x) is _x`."""
    for loop in comprehension.generators:
        for target in names_within(loop.target, ast.Store):
            outer = node_at(target, ast.Name, target.id, ast.Store())
            target.id = f"_py2_item_{target.id}"
            item = node_at(target, ast.Name, target.id, ast.Load())
            assigned = node_at(target, ast.NamedExpr, outer, item)
            loop.ifs.insert(0, node_at(target, ast.Compare, assigned, [ast.Is()], [item]))


def leak_to_globals(comprehension: ast.ListComp) -> None:
    """The same at a module's top level, where `:=` is not allowed: `for globals()["x"] in xs`."""

    def stored(target: Any) -> Any:
        if isinstance(target, ast.Name):
            return parsed_at(target, f"_py2_globals()[{target.id!r}] = 0").targets[0]
        if isinstance(target, ast.Tuple | ast.List):
            target.elts = list(map(stored, target.elts))
        return target

    for loop in comprehension.generators:
        loop.target = stored(loop.target)


def with_class_variables(comprehension: ast.ListComp, variables: set[str]) -> Any:
    """A comprehension in a class's body, to which that class's variables are passed."""
    used = {name.id for name in names_within(comprehension, ast.Load)} & variables
    names = ", ".join(sorted(used - {name.id for name in names_within(comprehension, ast.Store)}))
    call = parsed_at(comprehension, f"(lambda {names}: _)({names})").value
    call.func.body = comprehension
    return call


class LocalsInADict(ast.NodeTransformer):
    """Keeps a function's variables in a dict, since `exec` can no longer assign to real ones."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self._real = set[str]()
        for node in (node for statement in function.body for node in ast.walk(statement)):
            if isinstance(node, ast.Global):
                self._real.update(node.names)
            elif isinstance(node, ast.alias):
                self._real.add(node.asname or node.name.partition(".")[0])
            elif isinstance(node, ast.ExceptHandler | ast.FunctionDef | ast.ClassDef):
                self._real.add(node.name or "")
            elif isinstance(node, ast.arg):
                self._real.add(node.arg)
        function.body = [self.visit(statement) for statement in function.body]
        function.body.insert(0, parsed_at(function, "_py2_locals = _py2_new_locals()"))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id in self._real or node.id.startswith("_py2_"):
            return node
        variables = node_at(node, ast.Name, "_py2_locals", ast.Load())
        name = node_at(node, ast.Constant, node.id)
        return node_at(node, ast.Subscript, variables, name, node.ctx)


def uses_bare_exec(function: ast.FunctionDef) -> bool:
    """Whether the function has an `exec` that runs among its own variables."""
    return any(
        isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "_py2_exec"
        and len(node.args) == 1
        and not isinstance(node.args[0], ast.Tuple)
        for node in ast.walk(function)
    )
