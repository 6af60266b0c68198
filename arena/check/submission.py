"""Running a submission's trial in a process of its own, and reading the result."""

import os
import sys
from dataclasses import fields
from pathlib import Path

from arena.check import diagnosis
from arena.check.verdict import Check, Failure
from arena.errors import ArenaError
from arena.players.containers import Files, is_archive, read_archive, read_file, write_files
from arena.players.source import SERVER_FOLDER
from arena.running.limits import make_rules
from arena.showing.text import counted
from policies.rules import Rules
from userland.rehearsal import Rehearsal
from userland.symptoms import SCIKIT_LEARN
from userland.trial import ROUNDS, Report

UPLOAD_BYTES = 100 * 2**20
STDERR_LINES = 20
ON_KAGGLE = {*sys.stdlib_module_names, "numpy", "sklearn", "kaggle_environments"}


def check_submission(
    path: str | os.PathLike[str], *, rounds: int = 999, signs: int = 3, overage_seconds: float = 60
) -> Check:
    """Say whether Kaggle would accept a `.py` file, or a `.tar.gz` or `.zip` with a `main.py`.

    It plays itself, rock and a random player, away from your files and from our packages.

    Args:
        path: The file to check.
        rounds: The length of each of the three matches.
        signs: 3, 4 or 5.
        overage_seconds: The bank for moves that take over a second. A hang takes this long to show.
    """
    original = Path(path)
    if not 0 <= overage_seconds <= 3600:
        raise ArenaError("a check takes 0 to 3600 s of overage")
    rules = make_rules(signs, rounds)
    if original.is_dir():
        raise ArenaError(f"{path} is a folder; check its main.py, or pack it as a .tar.gz or .zip")
    if not original.is_file():
        raise ArenaError(f"there is no file {path}; `rps build` writes a submission")
    if original.stat().st_size > UPLOAD_BYTES:
        return Check(str(path), Failure("it is over Kaggle's 100 MiB", "make it smaller"))
    content = read_file(original)
    if content.startswith(b"7z\xbc\xaf"):
        raise ArenaError(f"Kaggle takes {path}, but this check cannot open 7z; pack it as a .zip")
    files = read_archive(content, str(path)) if is_archive(content) else {"main.py": content}
    if "main.py" not in files:
        failure = Failure("it has no main.py at its top", "pack main.py outside any folder")
        return Check(str(path), failure)
    if found := diagnosis.unreadable(files["main.py"]):
        return Check(str(path), Failure(*found))
    report = _trial(files, rules, overage_seconds)
    check = _facts(str(path), report, files)
    if fault := report.fault:
        found = diagnosis.diagnose(report, files, original, rules, overage_seconds)
        kind = (
            "refused" if fault["kind"] != "degraded" else "benched" if fault["member"] else "random"
        )
        check.failure = Failure(*found, report.step, report.opponent, kind)
    else:
        risks = diagnosis.wrong_entry(report) + diagnosis.hidden_modules(report)
        check.warnings += [cause for cause, _ in risks] + _pace_warnings(report, rules.rounds)
    return check


def _trial(files: Files, rules: Rules, overage: float) -> Report:
    terms = {"signs": rules.signs, "episodeSteps": rules.rounds + 1}
    terms["runTimeout"] = diagnosis.RUN_SECONDS
    with Rehearsal() as trial:
        # In any text, a path into the server's folder must lead to our copy of that folder.
        old, new = b"/kaggle_simulations", f"{trial.root.as_posix()}/kaggle_simulations".encode()
        moved = {name: data.replace(old, new) for name, data in files.items() if b"\0" not in data}
        write_files(files | moved, folder := trial.root / SERVER_FOLDER.lstrip("/"))
        trial.start_trial(folder / "main.py", configuration=terms, overage=overage)
        if report := trial.report():
            return report
    raise ArenaError("the trial could not start; see whether `import kaggle_environments` works")


def _facts(file: str, report: Report, files: Files) -> Check:
    """What holds whether it passes or not."""
    shared = {each.name for each in fields(Check)} & vars(report).keys()
    check = Check(file, **{name: getattr(report, name) for name in shared})
    check.entry_point = report.callables[-1] if report.callables else None
    check.stderr = [line[:2000] for line in report.stderr][:STDERR_LINES]
    if len(report.stderr) > STDERR_LINES:
        check.stderr.append(f"and {counted(len(report.stderr) - STDERR_LINES, 'more line')}")
    if (step := report.first_none) is not None:
        check.warnings.append(f"it returned None, first at step {step}, which plays rock")
    # These two are parts of the language, which say nothing of what a file needs.
    check.imports = [name for name in report.imports if name not in ("__future__", "builtins")]
    own = {Path(name.partition("/")[0]).stem for name in files}
    for name in sorted(set(check.imports) - ON_KAGGLE - own):
        check.warnings.append(f"it imports {name}; make sure that Kaggle's servers have it")
    if "sklearn" in check.imports:
        check.warnings.append(f"it imports sklearn. {SCIKIT_LEARN}")
    return check


def _pace_warnings(report: Report, rounds: int) -> list[str]:
    """For a bot whose match against itself would come near `runTimeout` at Kaggle's length."""
    # The first move of each seat includes its loading.
    loading, later = sum(report.self_play[:2]), sum(report.self_play[2:])
    whole = loading + later / max(rounds - 1, 1) * (ROUNDS - 1)
    if whole < diagnosis.RUN_SECONDS / 2:
        return []
    return [
        f"at this pace {ROUNDS} rounds against itself take {whole:,.0f} s, and Kaggle ends "
        f"a match after {diagnosis.RUN_SECONDS:,} s (runTimeout)"
    ]
