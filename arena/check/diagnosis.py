"""Turning what went wrong into a cause and a remedy."""

import codecs
import re
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.players.source import SERVER_FOLDER, read_source
from policies.hosted.old_libraries import numpy_1_remedy
from policies.rules import Rules
from userland.origins import OUR_PACKAGES
from userland.symptoms import ON_ONE_THREAD, remedy_for
from userland.trial import Report

Diagnosis = tuple[str, str]
"""A cause and a remedy."""

RUN_SECONDS = 1200
"""Kaggle's `runTimeout`: the time for a whole match, the moves of both seats together."""
REMOVED_ALIASES = ("bool", "complex", "float", "int", "object", "str")
ERRORS_OF_A_WRONG_MODULE = ("AttributeError", "ImportError", "ModuleNotFoundError", "TypeError")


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


def diagnose(
    report: Report, files: dict[str, bytes], original: Path, rules: Rules, overage: float
) -> Diagnosis:
    """For the fault of a trial, in which these files from `original` played on those terms."""
    match fault := report.fault or {}:
        case {"kind": "degraded", "member": member, "cause": error}:
            cause = f"{member}: {error}" if member else error
            return cause, "make it faster" if "time is running" in cause else remedy_for(cause)
        case {"kind": "raised", "type": kind} if report.hidden and kind in ERRORS_OF_A_WRONG_MODULE:
            return hidden_modules(report)[-1]
        case {"kind": "raised"} if not report.callables and _is_script(files["main.py"]):
            remedy = f"convert it with: rps build {original} -o submission.py"
            return "it is an RPSContest script, not a Kaggle agent", remedy
        case _ if report.callables == []:
            return "it defines no function", "end it with `def agent(observation, configuration):`"
        case _ if report.step == 0 and (found := wrong_entry(report)):
            return found[0]
        case {"kind": "raised"}:
            return _raised(fault, files, original, loaded=report.callables is not None)
        case {"kind": "illegal", "module": "numpy", "type": kind, "move": move} if "int" in kind:
            cause = f"it returned the NumPy integer {move} (numpy.{kind}), not a built-in int"
            return cause, "return int(move)"
        case {"kind": "illegal", "type": kind, "move": move}:
            remedy = f"return a built-in int from 0 to {rules.signs - 1}"
            return f"it returned the {kind} {move}", remedy
        case {"kind": "hung", "traceback": traceback}:
            line = re.search(r'main\.py", line (\d+)', traceback)
            where = f", on line {line[1]}" if line else ""
            cause = f"it ran out of time (1 s, and {overage:g} s of overage){where}"
            return cause, "end any endless loop, and keep each move under 1 s"
        case {"kind": "died", "status": status}:
            cause = f"it ended the Python process, with status {status}"
            return cause, "look for os._exit, a crash in compiled code, or too much memory"
        case {"kind": "overran"}:
            return (
                f"the match passed Kaggle's runTimeout of {RUN_SECONDS:,g} s, which counts the "
                "moves of both seats together; "
                f"a step took {RUN_SECONDS / (report.step + 1):.2g} s on average",
                f"keep the average move well under {RUN_SECONDS / rules.rounds / 2:.2g} s",
            )
    return "kaggle-environments ended the match", "run it there with debug=True to see why"


def wrong_entry(report: Report) -> list[Diagnosis]:
    """One if the file's `agent` is not its last callable."""
    *others, last = report.callables or [""]
    cause = f"Kaggle would call `{last}`, not `agent`, as it takes the last callable defined"
    return [(cause, "move `agent` to the end of the file")] if "agent" in others else []


def hidden_modules(report: Report) -> list[Diagnosis]:
    """One for each module of the submission's that loses to another of its name."""
    found = []
    for name, origin in report.hidden.items():
        owner = "kaggle-environments' own" if "kaggle_environments" in origin else "the installed"
        cause = f"{owner} {name}{'.py' * origin.endswith(f'{name}.py')} hides your module {name}"
        found.append((cause, f"rename your {name}, and its imports"))
    return found


def _raised(
    error: dict[str, Any], files: dict[str, bytes], original: Path, loaded: bool
) -> Diagnosis:
    kind, name, line = error["type"], error["name"], error["line"]
    cause = f"{kind}{f' on line {line}' if line else ''}: {error['message']}"
    text = b"".join(files["main.py"].splitlines()[line - 1 : line]).decode().strip() if line else ""
    if kind == "SyntaxError" and text.startswith(("%", "!")):
        return f"line {line} is the notebook magic `{text:.60}`, not Python", "delete that line"
    alias = re.search(r"module 'numpy' has no attribute '(\w+)'", cause)
    if alias and alias[1] in REMOVED_ALIASES:
        return f"np.{alias[1]} is gone from NumPy ({cause})", f"write `{alias[1]}` instead"
    submitted = {part for path in files for part in path.split("/")}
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


def _is_script(source: bytes) -> bool:
    """Whether `rps build` would take the source for an RPSContest script."""
    try:
        return read_source(source, "it").is_script
    except ArenaError:
        return False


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
