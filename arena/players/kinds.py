"""The one rule for what a Python file is. It is read from the code, which is not run.

In this order, a file is:

1. an RPSContest script, if it sets `output`;
2. a Kaggle agent, if it defines `agent` or a function of the observation;
3. a freeCodeCamp player, if it defines `player` or a function of `prev_play`;
4. a policy, if it imports our packages, sets `policy`, or ends in a function of the moves;
5. a Kaggle agent again, if it defines anything that can be called.
"""

import ast
import re
import sys
from collections.abc import Iterator
from functools import lru_cache

from policies.hosted.kaggle_runner import (
    HISTORY_PARAMETER,
    MOVES_PARAMETERS,
    has_kaggle_names,
    plays_letters,
)
from userland.mentions import Mentions, compiled, mentions

OBSERVED_FIELDS = {"step", "lastOpponentAction"}
SIGN_OF_CODE = re.compile(r"^[ \t]*(def \w|agent *=)|\boutput *=", re.M)
MAY_BE_CALLABLE = ast.Lambda, ast.Call, ast.Attribute, ast.Subscript, ast.IfExp


@lru_cache(maxsize=4)
def mentions_in(tree: ast.Module) -> Mentions:
    """What the code refers to, or nothing if it does not compile."""
    try:
        return mentions(compiled(tree))
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return Mentions()


def kaggle_functions(tree: ast.Module) -> list[str]:
    """The names of the top-level functions that look like Kaggle agents."""
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    return [node.name for node in functions if has_kaggle_names(_parameters(node))]


def agents_in(tree: ast.Module) -> list[str]:
    """The names of all that look like agents, of any shape."""
    callables = _callables(tree)
    found = [name for name in callables if has_kaggle_names(callables[name])]
    return found + letter_players(tree)


def letter_players(tree: ast.Module) -> list[str]:
    """The names of its freeCodeCamp players."""
    if _reads_observation(tree):
        return []
    return [name for name, each in _callables(tree).items() if plays_letters(name, each)]


def unusual_entry(tree: ast.Module) -> str | None:
    """What a file offers that Kaggle would not find: a freeCodeCamp player, or an agent's class."""
    letters = letter_players(tree)
    rivals = [name for name in _bound(tree) if name in ("agent", "player")]
    if "player" in letters and rivals[-1:] == ["player"] and not kaggle_functions(tree):
        return "player"
    if _is_agent(tree):
        return None
    last = [node.name for node in tree.body[-1:] if isinstance(node, ast.ClassDef)]
    return next(reversed(letters or [name for name in last if name in agents_in(tree)]), None)


def is_policy_file(tree: ast.Module, uses_ours: bool, words: set[str]) -> bool:
    """Whether it builds a policy. `words` are those of all its modules."""
    if _is_agent(tree) or "make_agent" in words or _reads_observation(tree):
        return False
    is_only_policy = "policy" in mentions_in(tree).defined and not _functions(tree)
    return uses_ours or (is_only_policy and "lastOpponentAction" not in words)


def policy_function(tree: ast.Module) -> str | None:
    """`policy`, or else the last function, if it takes the moves and not an observation."""
    if not (functions := _functions(tree)) or _is_agent(tree):
        return None
    name = "policy" if "policy" in functions else list(functions)[-1]
    parameters, words = set(functions[name]), mentions_in(tree).words
    if parameters & MOVES_PARAMETERS:
        return None if "lastOpponentAction" in words else name
    has_histories = len(list(filter(HISTORY_PARAMETER.search, parameters))) > 1
    is_named = has_histories or (name == "policy" == list(functions)[-1] and len(parameters) > 1)
    return name if is_named and not OBSERVED_FIELDS & words else None


def _is_agent(tree: ast.Module) -> bool:
    return "agent" in _bound(tree) or bool(kaggle_functions(tree))


def _bound(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name
        yield from (each.id for each in getattr(node, "targets", ()) if isinstance(each, ast.Name))


def _reads_observation(tree: ast.Module) -> bool:
    return "lastOpponentAction" in mentions_in(tree).words


def _parameters(function: ast.FunctionDef | ast.Lambda) -> list[str]:
    return [each.arg for each in function.args.args]


def _functions(tree: ast.Module | ast.ClassDef) -> dict[str, list[str]]:
    """The parameters of each top-level function."""
    functions = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            functions[node.name] = _parameters(node)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            functions[ast.unparse(node.targets[0])] = _parameters(node.value)
    return functions


def _callables(tree: ast.Module) -> dict[str, list[str]]:
    """The same with those of each object with `__call__`, or of its class where there is none."""
    classes: dict[str, list[str]] = {}
    objects, used = {}, set()
    for node in tree.body:
        match node:
            case ast.ClassDef(name, bases):
                calls = [classes[base] for base in map(ast.unparse, bases) if base in classes]
                own = _functions(node).get("__call__")
                if own or calls:
                    classes[name] = own[1:] if own else calls[0]
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(maker))) if maker in classes:
                objects[name] = classes[maker]
                used.add(maker)
            case ast.Assign([ast.Name("player")]) if "prev_play" in ast.dump(tree):
                objects["player"] = ["prev_play"]  # It comes from a closure, or is a method.
    unused = {name: classes[name] for name in classes if name not in used}
    return _functions(tree) | unused | objects


def may_be_bot(tree: ast.Module, text: str, name: str) -> bool:
    """Data and prose are no bots. A bot with a syntax error is one, and forfeits as on Kaggle."""
    if not tree.body:
        is_markup = text.lstrip().startswith(("<", "{", "["))
        return ".py" in name.lower() and not is_markup and bool(SIGN_OF_CODE.search(text))
    return any(
        isinstance(node, ast.FunctionDef | ast.ClassDef)
        or (isinstance(node, ast.ImportFrom) and node.module not in sys.stdlib_module_names)
        or (
            isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, MAY_BE_CALLABLE)
        )
        or (isinstance(node, ast.Name) and node.id == "exec")
        for node in ast.walk(tree)
    )


def nodes_outside(node: ast.AST, *closed: type) -> Iterator[ast.AST]:
    """As `ast.walk`, but without what is inside nodes of those types."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, closed):
            waiting += ast.iter_child_nodes(node)


def is_contest_script(tree: ast.Module) -> bool:
    """Whether the code sets a global `output`, and is not a Kaggle agent that wraps such code."""
    top = nodes_outside(tree, ast.FunctionDef, ast.ClassDef, ast.Lambda)
    names = {(node.id, type(node.ctx)) for node in top if isinstance(node, ast.Name)}
    nodes = list(ast.walk(tree))
    texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
    if "lastOpponentAction" in texts | {getattr(node, "attr", None) for node in nodes}:
        return False
    sets_output = ("output", ast.Store) in names or any(
        isinstance(node, ast.Global) and "output" in node.names for node in nodes
    )
    if sets_output:
        reads_input = any(isinstance(node, ast.Name) and node.id == "input" for node in nodes)
        observes = any(isinstance(node, ast.arg) and "obs" in node.arg.lower() for node in nodes)
        is_plain = ("input", ast.Load) in names or (reads_input and not observes)
        return is_plain or not (kaggle_functions(tree) or letter_players(tree))
    # Some scripts keep their code in a string, plain or packed in a way that only Python 2 had.
    code = "\n".join(text for text in texts if isinstance(text, str))
    runs_text = any((name, ast.Load) in names for name in ("exec", "globals"))
    is_packed = bool(texts & {"base64", "zlib"})
    hides_output = ("_py2_exec", ast.Load) in names or (
        runs_text and ("output" in code or is_packed)
    )
    return hides_output and not kaggle_functions(tree) and "def agent" not in code
