"""Running a submission's trial in a process of its own, and reading the result."""

import os
import sys
from itertools import takewhile
from pathlib import Path

from arena.check import diagnosis
from arena.check.verdict import Check, Failure
from arena.errors import ArenaError
from arena.players.containers import is_archive, read_archive, read_file, write_files
from arena.running.limits import make_rules
from arena.showing.text import counted
from policies.rules import Rules
from userland.rehearsal import Event, Rehearsal
from userland.symptoms import FAULT, LOST_BOT, SCIKIT_LEARN, remedy_for
from userland.trial import ROUNDS

RUN_SECONDS = 1200
"""Kaggle's `runTimeout`: the time for a whole match, the moves of both seats together."""
UPLOAD_BYTES = 100 * 2**20
STDERR_LINES = 20
ERRORS_OF_A_WRONG_MODULE = ("AttributeError", "ImportError", "ModuleNotFoundError", "TypeError")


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
    check = Check(str(path))
    with Rehearsal() as trial:
        root = trial.root
        main = root / diagnosis.SERVER_FOLDER.lstrip("/") / "main.py"
        write_files({name: _rooted(name, data, root) for name, data in files.items()}, main.parent)
        if not main.is_file():
            check.failure = Failure(
                "it has no main.py at its top", "pack main.py outside any folder"
            )
        elif found := diagnosis.unreadable(main.read_bytes()):
            check.failure = Failure(*found)
        else:
            _try_out(check, trial, main, rules, overage_seconds)
    return check


def _rooted(name: str, data: bytes, root: Path) -> bytes:
    """Code whose paths into the server's folder lead to the copy of that folder under `root`."""
    if not name.endswith(".py"):
        return data
    return data.replace(b"/kaggle_simulations", f"{root.as_posix()}/kaggle_simulations".encode())


def _try_out(check: Check, trial: Rehearsal, main: Path, rules: Rules, overage: float) -> None:
    source = main.read_text(encoding="utf-8")
    own = {path.stem for path in main.parent.iterdir()}
    terms = {"signs": rules.signs, "episodeSteps": rules.rounds + 1, "runTimeout": RUN_SECONDS}
    trial.start_trial(main, configuration=terms, overage=overage)
    events = trial.events()
    if not any(event["event"] == "step" for event in events):
        raise ArenaError(
            "the trial could not start; see whether `import kaggle_environments` works"
        )
    callables, fault = _read(events, check)
    wrong_entry = diagnosis.wrong_entry(callables or [])
    for name in check.imports:
        if name not in {*sys.stdlib_module_names, *own, "numpy", "sklearn", "kaggle_environments"}:
            check.warnings.append(f"it imports {name}; make sure that Kaggle's servers have it")
    check.warnings += [f"it imports sklearn. {SCIKIT_LEARN}"] * ("sklearn" in check.imports)
    hidden = [diagnosis.hidden(e["name"], e["origin"]) for e in events if e["event"] == "hidden"]
    if fault["event"] == "accepted":
        check.warnings += [cause for cause, _ in filter(None, [wrong_entry, *hidden])]
        check.warnings += _pace_warnings(events, rules.rounds)
        return
    kind = "refused"
    if fault["event"] == "degraded":
        kind = "benched" if fault["member"] else "random"
        cause = ": ".join(filter(None, (fault["member"], fault["cause"])))
        found = cause, "make it faster" if "time is running" in cause else remedy_for(cause)
    elif hidden and fault["event"] == "raised" and fault["type"] in ERRORS_OF_A_WRONG_MODULE:
        found = hidden[-1]
    elif callables == []:
        found = diagnosis.no_entry(source, Path(check.file))
    elif wrong_entry and fault["step"] == 0:
        found = wrong_entry
    elif fault["event"] == "raised":
        found = diagnosis.raised(fault, source, Path(check.file), callables is not None, main)
    elif fault["event"] == "illegal":
        found = diagnosis.illegal(fault, rules.signs)
    elif fault["event"] == "overran":
        found = diagnosis.overran(RUN_SECONDS, fault["step"], rules.rounds)
    elif fault["event"] == "rejected":
        found = "kaggle-environments ended the match", "run it there with debug=True to see why"
    else:
        hang = trial.result("hang").decode(errors="replace")
        found = diagnosis.stopped(hang, main, overage, trial.status())
    check.failure = Failure(*found, fault["step"], fault["opponent"], kind)


def _pace_warnings(events: list[Event], rounds: int) -> list[str]:
    """For a bot whose match against itself would come near `runTimeout` at Kaggle's length."""
    against_itself = takewhile(lambda event: event["event"] != "finished", events)
    moves = [event["seconds"] for event in against_itself if event["event"] == "move"]
    # The first move of each seat includes its loading.
    whole = sum(moves[:2]) + sum(moves[2:]) / max(rounds - 1, 1) * (ROUNDS - 1)
    if whole < RUN_SECONDS / 2:
        return []
    return [
        f"at this pace {ROUNDS} rounds against itself take {whole:,.0f} s, and Kaggle ends "
        f"a match after {RUN_SECONDS:,} s (runTimeout)"
    ]


def _read(events: list[Event], check: Check) -> tuple[list[str] | None, Event]:
    """Fill in the facts. Returns the file's callables, if it loaded, and the deciding event."""
    callables, deciding, said, nones = None, {"event": "stopped"}, dict[str, None](), []
    step, opponent = 0, ""
    for event in events:
        match event["event"]:
            case "environment":
                check.environment, check.environment_error = event["version"], event["error"]
            case "import":
                # These two are parts of the language, which say nothing of what a file needs.
                check.imports = sorted({*check.imports, event["name"]} - {"__future__", "builtins"})
            case "match":
                opponent = event["opponent"]
            case "finished":
                check.matches.append(opponent)
            case "step":
                step = event["step"]
            case "loaded":
                callables = event["callables"]
                check.entry_point = callables[-1] if callables else None
            case "move":
                if event["seconds"] >= (check.slowest_move or 0):
                    check.slowest_move, check.slowest_step = event["seconds"], step
                if check.overage_left is None or event["bank"] < check.overage_left:
                    check.overage_left = event["bank"]
                said |= dict.fromkeys(filter(str.strip, event["stderr"].splitlines()))
                nones += [step] * event["none"]
                if fault := FAULT.search(event["stderr"]):
                    deciding = {"event": "degraded", **fault.groupdict()}
                    break
            case "hidden":
                pass
            case _:
                deciding = event
                break
    check.lost = sorted(set(LOST_BOT.findall("\n".join(said))))
    check.stderr = [line[:2000] for line in said][:STDERR_LINES]
    if len(said) > STDERR_LINES:
        check.stderr.append(f"and {counted(len(said) - STDERR_LINES, 'more line')}")
    if nones:
        check.warnings.append(f"it returned None, first at step {nones[0]}, which plays rock")
    return callables, deciding | {"step": step, "opponent": opponent}
