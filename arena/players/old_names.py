"""Lets bots from the competition's time run on today's libraries, for sparring."""

import ast
import builtins
import importlib.util
import sys
from contextlib import ExitStack
from types import ModuleType

from arena.players.kinds import nodes_outside
from arena.players.python2 import called_name
from policies.hosted.kaggle_runner import KAGGLE_SCORING, kaggle_score
from policies.hosted.old_libraries import NUMPY_1_HELPER, as_in_numpy_1, old_names_restored

# A built-in name leaves the bot's own names, and their order, as they are.
setattr(builtins, NUMPY_1_HELPER, as_in_numpy_1)


def restore_old_names(module: str, undo: ExitStack) -> None:
    """Bring back the old names of a library that a bot imports, or Kaggle's `get_score`."""
    undo.enter_context(old_names_restored([module]))
    package = "kaggle_environments"
    is_wanted = module.startswith(f"{package}.envs.rps")
    if is_wanted and not (sys.modules.get(package) or importlib.util.find_spec(package)):
        # Many bots import this one function, which is not worth 2 GB of packages.
        name, members = KAGGLE_SCORING, {"get_score": kaggle_score}
        while name:
            stand_in = sys.modules[name] = ModuleType(name)
            vars(stand_in).update(members, __path__=[])
            undo.callback(sys.modules.pop, name, None)
            name, _, child = name.rpartition(".")
            members = {child: stand_in}  # type: ignore[dict-item]


def with_arrays_as_numbers(text: str, tree: ast.Module) -> str:
    """The code, with an array of one element taken for a number where NumPy did so until 2.4.

    That is in `int(x)`, `float(x)`, `math.log(x)` and `array[i] = x`. NumPy's types cannot be
    patched, so the function or the array is wrapped where it stands, and the code keeps its lines.
    """
    nodes = list(nodes_outside(tree, ast.JoinedStr))
    modules = [a.name for n in nodes if isinstance(n, ast.Import) for a in n.names]
    modules += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom)]
    if all(module.partition(".")[0] in sys.stdlib_module_names for module in modules):
        return text
    insertions = []
    for subject in filter(None, map(_needing_numbers, nodes)):
        insertions.append((subject.lineno, subject.col_offset, f"{NUMPY_1_HELPER}("))
        insertions.append((subject.end_lineno or 0, subject.end_col_offset or 0, ")"))
    lines = text.encode().splitlines(keepends=True)
    for number, column, added in sorted(insertions, reverse=True):
        line = lines[number - 1]
        lines[number - 1] = line[:column] + added.encode() + line[column:]
    return b"".join(lines).decode()


def _needing_numbers(node: ast.AST) -> ast.expr | None:
    """The function that the node calls, or the array that it writes to, if it may need a number."""
    match node:
        case ast.Subscript(ast.Name() | ast.Attribute() | ast.Subscript(), ctx=ast.Store()):
            return node.value
        case ast.Call(ast.Attribute(ast.Name("math")), keywords=[]):
            return node.func
        case ast.Call(keywords=[]) if called_name(node) in ("int", "float"):
            return node.func
    return None
