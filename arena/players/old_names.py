"""Lets bots from the competition's time run on today's libraries, for sparring."""

import ast
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType

from arena.players.python2 import called_name
from policies.hosted import old_libraries
from policies.hosted.kaggle_runner import kaggle_score

SCORE_MODULE = "kaggle_environments.envs.rps.utils"
AS_NUMBER = '(lambda v: v.item() if getattr(v, "ndim", 0) and v.size == 1 else v)('
AS_ELEMENT = (
    '(lambda v, a: v.item() if getattr(v, "ndim", 0) and v.size == 1'
    ' and getattr(a, "dtype", "O") != "O" else v)('
)
MAY_BE_ARRAYS = ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.IfExp
GIVE_NUMBERS = {"argmax", "argmin", "float", "int", "len", "randint", "randrange"}


@contextmanager
def old_names_restored(imports: Iterable[str]) -> Iterator[None]:
    """Bring back the old names of the libraries that a bot imports, and Kaggle's `get_score`."""
    imports = list(imports)
    with ExitStack() as undo:
        undo.enter_context(old_libraries.old_names_restored(imports))
        package = SCORE_MODULE.partition(".")[0]
        wanted = any(name.startswith(f"{package}.envs.rps") for name in imports)
        if wanted and not (sys.modules.get(package) or importlib.util.find_spec(package)):
            _stand_in_for_kaggle(undo)
        yield


def _stand_in_for_kaggle(undo: ExitStack) -> None:
    """Many bots import this one function, which is not worth 2 GB of packages."""
    name, members = SCORE_MODULE, {"get_score": kaggle_score}
    while name:
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(members, __path__=[])
        undo.callback(sys.modules.pop, name, None)
        name, _, child = name.rpartition(".")
        members = {child: module}  # type: ignore[dict-item]


def with_arrays_as_numbers(text: str, tree: ast.Module) -> str:
    """The code, with an array of one element taken for a number where NumPy did so until 2.4.

    That is in `int(x)`, `float(x)`, `math.log(x)` and `array[i] = x`. NumPy's types cannot be
    patched, so `x` is wrapped where it stands. The code keeps its lines and needs no import.
    """
    nodes = list(_outside_f_strings(tree))
    modules = [a.name for n in nodes if isinstance(n, ast.Import) for a in n.names]
    modules += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom)]
    if all(module.partition(".")[0] in sys.stdlib_module_names for module in modules):
        return text
    insertions = []
    for value, opening, closing in (place for node in nodes for place in _numbers_needed(node)):
        if isinstance(value, MAY_BE_ARRAYS) and called_name(value) not in GIVE_NUMBERS:
            insertions.append((value.lineno, value.col_offset, opening))
            insertions.append((value.end_lineno or 0, value.end_col_offset or 0, closing))
    lines = text.encode().split(b"\n")
    for number, column, added in sorted(insertions, key=lambda at: at[:2])[::-1]:
        line = lines[number - 1]
        lines[number - 1] = line[:column] + added.encode() + line[column:]
    return b"\n".join(lines).decode()


def _outside_f_strings(tree: ast.AST) -> Iterator[ast.AST]:
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, ast.JoinedStr):
            waiting += ast.iter_child_nodes(node)


def _numbers_needed(node: ast.AST) -> Iterator[tuple[ast.expr, str, str]]:
    """Each expression that the node takes for a number, and the text to put around it."""
    if isinstance(node, ast.Call):
        name, owner = called_name(node), getattr(getattr(node.func, "value", None), "id", "")
        takes_sequences = name in ("dist", "fsum", "prod", "sumprod")
        converts = name in ("int", "float") and (
            isinstance(node.func, ast.Name) or owner in ("np", "numpy")
        )
        if converts or (owner == "math" and not takes_sequences):
            yield from ((argument, AS_NUMBER, ")") for argument in node.args)
    elif isinstance(node, ast.Assign | ast.AugAssign):
        target, *others = node.targets if isinstance(node, ast.Assign) else [node.target]
        if isinstance(target, ast.Subscript) and not others:
            parts = ast.walk(target.value)
            if not any(isinstance(part, ast.Call | ast.NamedExpr) for part in parts):
                yield node.value, AS_ELEMENT, f", {ast.unparse(target.value)})"
