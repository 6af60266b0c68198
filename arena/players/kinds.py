"""The one rule for what a Python file is. It is read from the code, which is not run.

In this order, a file is:

1. an RPSContest script, if it sets `output` (see `source.is_contest_script`);
2. a Kaggle agent, if it defines `agent` or a function of the observation;
3. a freeCodeCamp player, if it defines a function of `prev_play`;
4. a policy, if it imports our packages, sets `policy`, or ends in a function of the moves;
5. a Kaggle agent again, if it defines anything that can be called.
"""

import ast
import re
import sys

from arena.players.source import has_kaggle_names, kaggle_functions, mentions_in

MOVES_PARAMETERS = {"mine", "theirs", "rules", "rng"}
HISTORY_PARAMETER = re.compile("moves|actions|hist|past")
LETTER_PARAMETER = re.compile(r"(prev|last)\w*play\w*")
OBSERVED_FIELDS = {"step", "lastOpponentAction"}
SIGN_OF_CODE = re.compile(r"^[ \t]*(def \w|agent *=)|\boutput *=", re.M)
MAY_BE_CALLABLE = ast.Lambda, ast.Call, ast.Attribute, ast.Subscript, ast.IfExp
FROM_LETTERS = """

def agent_in_letters(observation, configuration):
    letter = {name}("RPS"[observation.lastOpponentAction] if observation.step else "")
    if letter not in ("R", "P", "S"):
        raise ValueError("{name} returned %.40r; the moves are R, P and S" % (letter,))
    return "RPS".index(letter)
"""
FROM_CLASS = "\n\nagent_of_class = {name}()\n"


def plays_letters(name: str, parameters: list[str]) -> bool:
    """Whether a function is of freeCodeCamp's kind, as `player(prev_play)` is."""
    if not parameters or has_kaggle_names(parameters) or MOVES_PARAMETERS & set(parameters):
        return False
    is_usual = name == "player" and not HISTORY_PARAMETER.search(parameters[0])
    return is_usual or bool(LETTER_PARAMETER.fullmatch(parameters[0]))


def adapters(tree: ast.Module) -> dict[str, str]:
    """For each freeCodeCamp player and agent's class, the code that makes it a Kaggle agent."""
    found = {}
    is_observing = "lastOpponentAction" in mentions_in(tree).words
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            if plays_letters(node.name, _parameters(node)) and not is_observing:
                found[node.name] = FROM_LETTERS.format(name=node.name)
        elif isinstance(node, ast.ClassDef):
            calls = (
                m for m in node.body if isinstance(m, ast.FunctionDef) and m.name == "__call__"
            )
            if any(has_kaggle_names(_parameters(call)[1:]) for call in calls):
                found[node.name] = FROM_CLASS.format(name=node.name)
    return found


def letters_function(tree: ast.Module) -> str | None:
    """The file's freeCodeCamp player, if that is what it offers: `player`, or else the last."""
    names = [name for name, code in adapters(tree).items() if "agent_in_letters" in code]
    if not names or _is_agent(tree):
        return None
    return "player" if "player" in names else names[-1]


def is_policy_file(tree: ast.Module, uses_ours: bool, words: set[str]) -> bool:
    """Whether it builds a policy. `words` are those of all its modules."""
    if _is_agent(tree) or "make_agent" in words or "lastOpponentAction" in mentions_in(tree).words:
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
    bound = (n.id for s in tree.body for n in getattr(s, "targets", ()) if isinstance(n, ast.Name))
    return "agent" in {*_functions(tree), *bound} or bool(kaggle_functions(tree))


def _parameters(function: ast.FunctionDef | ast.Lambda) -> list[str]:
    return [each.arg for each in function.args.args]


def _functions(tree: ast.Module) -> dict[str, list[str]]:
    """The parameters of each top-level function."""
    functions = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            functions[node.name] = _parameters(node)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            functions[ast.unparse(node.targets[0])] = _parameters(node.value)
    return functions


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
