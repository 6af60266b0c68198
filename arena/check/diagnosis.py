"""Turning what went wrong into a cause and a remedy."""

import codecs
import re
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.players.source import SERVER_FOLDER, read_source
from policies.hosted.old_libraries import numpy_1_remedy
from userland.origins import OUR_PACKAGES
from userland.symptoms import ON_ONE_THREAD, remedy_for

Diagnosis = tuple[str, str]
"""A cause and a remedy."""

REMOVED_ALIASES = ("bool", "complex", "float", "int", "object", "str")


def unreadable(content: bytes) -> Diagnosis | None:
    """What stops Kaggle from compiling the file, where that is more than a slip of syntax."""
    plain = "save it as UTF-8 without a byte-order mark"
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "it starts with a byte-order mark, which Kaggle takes for a syntax error", plain
    try:
        source = content.decode("utf-8")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return f"line {line} is not UTF-8, the only encoding that Kaggle reads", plain
    if re.match(r'\s*\{.*"cells"\s*:', source, re.DOTALL):
        return "it is a notebook, not a Python file", "check the file that the notebook writes"
    return None


def raised(
    error: dict[str, Any], source: str, original: Path, loaded: bool, main: Path
) -> Diagnosis:
    """For an exception, from the submission at `original`, whose copy that ran is `main`."""
    kind, name, line = error["type"], error["name"], error["line"]
    cause = f"{kind}{f' on line {line}' if line else ''}: {error['message']}"
    text = "".join(source.split("\n")[line - 1 : line]).strip() if line else ""
    if kind == "SyntaxError" and text.startswith(("%", "!")):
        return f"line {line} is the notebook magic `{text:.60}`, not Python", "delete that line"
    if not loaded and _is_script(source):
        return contest_script(original)
    alias = re.search(r"module 'numpy' has no attribute '(\w+)'", cause)
    if alias and alias[1] in REMOVED_ALIASES:
        return f"np.{alias[1]} is gone from NumPy ({cause})", f"write `{alias[1]}` instead"
    submitted = {path.name for path in main.parent.rglob("*")}
    if kind == "ModuleNotFoundError" and loaded and {name, f"{name}.py"} & submitted:
        return cause, f"import {name} at top level: Kaggle finds your modules only while loading"
    if kind == "ModuleNotFoundError":
        return cause, _missing_module(name.partition(".")[0], original, loaded)
    if kind == "NameError" and "'__file__'" in cause:
        return cause, f"Kaggle does not define __file__; an archive's files are in {SERVER_FOLDER}/"
    if kind == "FileNotFoundError":
        if SERVER_FOLDER not in cause and submitted & set(re.split("['/]", cause)):
            return cause, f"Kaggle runs it in another folder; begin the path with {SERVER_FOLDER}/"
        return cause, "Kaggle gets only what you submit; put the data in the file itself"
    if ON_ONE_THREAD.search(cause):
        return cause, remedy_for(cause)
    if kind == "AttributeError" and name == "lastOpponentAction":
        return cause, "step 0 has no lastOpponentAction; check observation.step first"
    if remedy := numpy_1_remedy(error["message"]):
        return cause, remedy
    if kind == "TypeError" and loaded and not line:
        return cause, "give the entry point the parameters (observation, configuration)"
    return cause, f"fix line {line}" if line else "fix that error"


def illegal(move: dict[str, Any], signs: int) -> Diagnosis:
    """For a return value that is no move."""
    kind = move["type"]
    if move["module"] == "numpy" and "int" in kind:
        cause = f"it returned the NumPy integer {move['move']} (numpy.{kind}), not a built-in int"
        return cause, "return int(move)"
    return f"it returned the {kind} {move['move']}", f"return a built-in int from 0 to {signs - 1}"


def stopped(hang: str, main: Path, overage: float, status: int) -> Diagnosis:
    """For a process that ended during a move. `hang` is the watchdog's traceback, if any."""
    if not hang:
        cause = f"it ended the Python process, with status {status}"
        return cause, "look for os._exit, a crash in compiled code, or too much memory"
    line = re.search(re.escape(main.name) + r'", line (\d+)', hang)
    where = f", on line {line[1]}" if line else ""
    return (
        f"it ran out of time (1 s, and {overage:g} s of overage){where}",
        "end any endless loop, and keep each move under 1 s",
    )


def overran(run_seconds: float, step: int, rounds: int) -> Diagnosis:
    """For a match that was too slow as a whole."""
    return (
        f"the match passed Kaggle's runTimeout of {run_seconds:,g} s, which counts the moves of "
        f"both seats together; a step took {run_seconds / (step + 1):.2g} s on average",
        f"keep the average move well under {run_seconds / rounds / 2:.2g} s",
    )


def wrong_entry(callables: list[str]) -> Diagnosis | None:
    """For a file whose `agent` is not its last callable."""
    if "agent" not in callables[:-1]:
        return None
    return (
        f"Kaggle would call `{callables[-1]}`, not `agent`, as it takes the last callable defined",
        "move `agent` to the end of the file",
    )


def hidden(name: str, origin: str) -> Diagnosis:
    """For a module of the submission's that loses to another of its name."""
    owner = "kaggle-environments' own" if "kaggle_environments" in origin else "the installed"
    return (
        f"{owner} {name}{'.py' * origin.endswith(f'{name}.py')} hides your module {name}",
        f"rename your {name}, and its imports",
    )


def no_entry(source: str, original: Path) -> Diagnosis:
    """For a file without any callable."""
    if _is_script(source):
        return contest_script(original)
    return "it defines no function", "end it with `def agent(observation, configuration):`"


def _is_script(source: str) -> bool:
    """Whether `rps build` would take the source for an RPSContest script."""
    try:
        return read_source(source.encode(), "it").is_script
    except ArenaError:
        return False


def contest_script(original: Path) -> Diagnosis:
    """For an RPSContest script."""
    return (
        "it is an RPSContest script, not a Kaggle agent",
        f"convert it with: rps build {original} -o submission.py",
    )


def _missing_module(package: str, original: Path, loaded: bool) -> str:
    sibling = original.parent / package
    beside = sibling.with_suffix(".py").is_file() or (sibling / "__init__.py").is_file()
    if package in OUR_PACKAGES and (not beside or (sibling / "py.typed").is_file()):
        return "Kaggle does not have rps-ensemble; export your policy with `rps build`"
    if package == "kaggle_environments":
        return "Kaggle has that package; install the extra 'kaggle' to check this file"
    if beside:
        return f"Kaggle gets this file alone; copy {package} into it, or pack both in an archive"
    if loaded:
        return f"import {package} at top level if it is part of the submission, or do without it"
    return f"do without {package}, or install it here if Kaggle's servers have it"
