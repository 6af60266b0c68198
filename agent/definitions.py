"""A user's function or class as source that defines it just as it is now.

Source alone is not enough: a default, a base class or a class attribute was evaluated
when the definition ran, perhaps from a loop variable, a file or a cell since changed.
"""

import ast
import dataclasses
import enum
import inspect
from collections import namedtuple
from types import FunctionType
from typing import Any

from agent.errors import ExportError
from agent.scope import MISSING, Scope
from agent.sources import (
    FunctionNode,
    best_text,
    dotted_path,
    find_class,
    find_function,
    functions_in,
    own_methods,
)


def defined_function(value: Any) -> FunctionType | None:
    """The function whose `def` gave this value, decorators included. None if there is none."""
    for function in functions_in(value):
        if function.__globals__.get(function.__name__) is value:
            return function
    return value if inspect.isfunction(value) else None


def function_source(value: Any, function: FunctionType, name: str, scope: Scope) -> str:
    """Source that binds the name to the value, which is the function or its decorated form."""
    node, written = find_function(function)
    _pin_defaults(node, function, scope)
    statement: ast.stmt
    if isinstance(node, ast.Lambda):
        statement = ast.Assign([ast.Name(name, ast.Store())], node, lineno=1)
    else:
        statement = node
        node.name = name
        if value is function:
            node.decorator_list = []
        elif not node.decorator_list:
            # It was wrapped afterwards, as in `f = cache(f)`.
            if inspect.isfunction(value):
                return function_source(value, value, name, scope)
            raise ExportError(f"{name} was wrapped after its definition; use the @decorator form")
    attributes = vars(function) if value is function else {}
    extras = {key: item for key, item in attributes.items() if not key.startswith("__")}
    source = _closed(statement, written, name, value, [function], scope)
    return source + _assignments(name, extras, scope)


def class_source(cls: type, name: str, scope: Scope) -> str:
    """Source that binds the name to the class."""
    methods = own_methods(cls)
    if not methods:
        return _class_without_methods(cls, name, scope)
    node, written = find_class(methods[0])
    node.name = name
    for index, (base, actual) in enumerate(zip(node.bases, cls.__bases__, strict=False)):
        meant = scope.look_up(dotted_path(base))
        if dotted_path(base) and (meant is MISSING or inspect.isclass(meant)):
            node.bases[index] = _pinned(base, actual, scope)
    extras, fields = _attributes(cls), getattr(cls, "__dataclass_fields__", {})
    for item in node.body:
        if isinstance(item, ast.FunctionDef):
            for function in functions_in(vars(cls).get(item.name)):
                if function in methods:
                    _pin_defaults(item, function, scope)
                    extras.pop(item.name, None)
        elif isinstance(item, ast.Assign | ast.AnnAssign) and item.value:
            target, *others = item.targets if isinstance(item, ast.Assign) else [item.target]
            key = target.id if isinstance(target, ast.Name) and not others else ""
            value = extras.pop(key, MISSING)
            if key in fields and not isinstance(item.value, ast.Call):
                value = fields[key].default
            if value is not MISSING and not hasattr(value, "__get__"):
                item.value = _pinned(item.value, value, scope)
        elif isinstance(item, ast.ClassDef):
            extras.pop(item.name, None)
    # What is left was set afterwards, as notebooks do to add a method.
    extras = {k: v for k, v in extras.items() if not set(functions_in(v)) & set(methods)}
    return _closed(node, written, name, cls, methods, scope) + _assignments(name, extras, scope)


def _attributes(cls: type) -> dict[str, Any]:
    """The class's own attributes, less those that Python makes for it."""
    if issubclass(cls, enum.Enum | tuple):
        return {}
    fields = getattr(cls, "__dataclass_fields__", {})
    return {
        name: value
        for name, value in vars(cls).items()
        if name not in (*fields, "_abc_impl", "_is_protocol")
        and not inspect.ismemberdescriptor(value)
        and (not name.startswith("__") or (inspect.isfunction(value) and not fields))
    }


def _class_without_methods(cls: Any, name: str, scope: Scope) -> str:
    """Such a class leaves no trace of its source, so write it from what it holds."""
    write = scope.expression
    if cls.__bases__ == (tuple,) and hasattr(cls, "_fields"):
        defaults = write(list(cls._field_defaults.values()))
        return f"{name} = {write(namedtuple)}({name!r}, {cls._fields!r}, defaults={defaults})"
    lines = [f"class {name}({', '.join(map(write, cls.__bases__))}):"]
    if "__dataclass_params__" in vars(cls):
        options = {o: getattr(cls.__dataclass_params__, o) for o in ("eq", "order", "frozen")}
        lines.insert(0, f"@{write(dataclasses.dataclass)}(**{options})")
        for field in dataclasses.fields(cls):
            settings = ", ".join(
                f"{key}={write(getattr(field, key))}"
                for key in ("default", "default_factory", "init", "kw_only")
                if getattr(field, key) is not dataclasses.MISSING
            )
            lines.append(f"    {field.name}: object = {write(dataclasses.field)}({settings})")
    if issubclass(cls, enum.Enum):
        lines += [f"    {key} = {write(item.value)}" for key, item in cls.__members__.items()]
    if lines[-1].endswith(":"):
        lines.append("    pass")
    return "\n".join(lines) + _assignments(name, _attributes(cls), scope)


def _assignments(name: str, attributes: dict[str, Any], scope: Scope) -> str:
    return "".join(f"\n{name}.{key} = {scope.expression(v)}" for key, v in attributes.items())


def _pin_defaults(node: FunctionNode, function: FunctionType, scope: Scope) -> None:
    arguments = node.args
    for index, value in enumerate((function.__defaults__ or ())[: len(arguments.defaults)]):
        arguments.defaults[index] = _pinned(arguments.defaults[index], value, scope)
    values = function.__kwdefaults__ or {}
    arguments.kw_defaults = [
        default and _pinned(default, values[argument.arg], scope)
        for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    ]


def _pinned(node: ast.expr, value: Any, scope: Scope) -> ast.expr:
    """The expression if it still names the value, or else one that gives it."""
    if scope.look_up(dotted_path(node)) is value:
        return node
    return ast.parse(scope.expression(value), mode="eval").body


def _closed(
    node: ast.stmt, written: str, name: str, own: Any, functions: list[FunctionType], scope: Scope
) -> str:
    """The definition, inside a function that supplies the variables that it closed over."""
    variables = {}
    assigned = {n for each in ast.walk(node) if isinstance(each, ast.Nonlocal) for n in each.names}
    for function in functions:
        cells = function.__closure__ or ()
        for variable, cell in zip(function.__code__.co_freevars, cells, strict=True):
            first, changes = scope.cells.setdefault(id(cell), (own, variable in assigned))
            if first is not own and (changes or variable in assigned):
                raise ExportError(
                    f"it shares the variable {variable} with {first.__name__} through `nonlocal`; "
                    "keep that state in a class"
                )
            if variable != "__class__":
                variables[variable] = cell.cell_contents
    if not variables:
        return best_text(node, written)
    inner = scope.unused_name(f"{name}_") if variables.get(name, own) is not own else name
    if isinstance(node, ast.Assign):
        node.targets = [ast.Name(inner, ast.Store())]
    else:
        node.name = inner  # type: ignore[attr-defined]
    given = {key: scope.expression(value) for key, value in variables.items() if value is not own}
    maker = scope.unused_name(f"_make_{name}")
    tree: Any = ast.parse(f"def {maker}({', '.join(given)}): pass")
    rest = [f"{key} = {inner}" for key in variables if key not in (*given, inner)]
    tree.body[0].body = [node, *ast.parse("\n".join([*rest, f"return {inner}"])).body]
    return f"{best_text(tree, '')}\n{name} = {maker}({', '.join(given.values())})"
