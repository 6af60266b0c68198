"""Plays a submission as Kaggle would, and writes what happens to a journal of JSON lines.

This is a script, run where our packages and the user's files cannot be reached:
`trial.py ROOT MAIN_FILE SETTINGS_JSON`. It shares no code with the referee.
"""

import builtins
import contextlib
import errno
import faulthandler
import importlib.machinery
import importlib.util
import inspect
import io
import json
import os
import random
import site
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

OUR_PACKAGES = ("agent", "arena", "meta", "policies", "userland")
MOVE_SECONDS = 1
MATCHES = (("itself", (0, 1)), ("rock", (0,)), ("random", (1,)))
"""Each opponent, and the seats that the submission takes."""
ROUNDS, REHEARSAL_SECONDS = 999, 3
EVENTS_ON_FILES = ("open", "os.listdir", "os.mkdir", "os.scandir", "sqlite3.connect")
SYSTEM_FOLDERS = ("/dev", "/etc", "/lib", "/proc", "/sys", "/usr", "/Library", "/System")

Agent = Callable[[Any, Any], Any]
Journal = Callable[..., None]
"""Writes an event and its details to the disk at once, in case the process dies."""


class OnlyFromSubmission:
    """An import hook that hides our packages, but not the submission's files of those names."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in OUR_PACKAGES:
            return None
        if spec := importlib.machinery.PathFinder.find_spec(name, [self.folder]):
            return spec
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def hide_files(root: Path) -> None:
    """Make every file missing that is not the trial's, Python's or the system's."""
    places = [str(root), sys.prefix, sys.base_prefix, site.getuserbase(), *SYSTEM_FOLDERS]
    places += [path for path in sys.path if path.endswith("-packages")]
    shared = [os.path.join(os.path.realpath(place), "") for place in places]

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in EVENTS_ON_FILES and isinstance(path := arguments[0], str | os.PathLike):
            real = os.path.realpath(path)
            is_made = event == "os.mkdir" or (event == "open" and arguments[2] & os.O_CREAT)
            if is_made and os.path.dirname(real) == os.path.realpath("/tmp"):
                shared.append(os.path.join(real, ""))  # Kaggle has that folder too.
            is_import = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
            if not (is_import or os.path.join(real, "").startswith(tuple(shared))):
                raise FileNotFoundError(errno.ENOENT, "Kaggle has no such file", os.fspath(path))

    sys.addaudithook(hook)


class Fields(dict[str, Any]):
    """An observation or configuration, read by key or by attribute."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        vars(self).update(fields)


class OwnProcess:
    """What a seat would have to itself on Kaggle, where each runs in a process of its own: the
    submission's modules, the import path and the working folder. It is entered for each move."""

    def __init__(self, folder: str) -> None:
        self.folder, self.desk = folder, tempfile.mkdtemp(dir=".")
        self.modules: dict[str, Any] = {}
        self.path = list(sys.path)

    def __enter__(self) -> None:
        self.outside = sys.path, os.getcwd()
        sys.path = self.path
        sys.modules.update(self.modules)
        self.known = len(sys.modules)
        os.chdir(self.desk)

    def __exit__(self, *error: object) -> None:
        if len(sys.modules) != self.known:
            self.modules = {n: m for n, m in list(sys.modules.items()) if self._is_submitted(m)}
        for name in self.modules:
            sys.modules.pop(name, None)
        self.path, self.desk = sys.path, os.getcwd()
        sys.path = self.outside[0]
        os.chdir(self.outside[1])

    def _is_submitted(self, module: Any) -> bool:
        spec = inspect.getattr_static(module, "__spec__", None)
        if not isinstance(spec, importlib.machinery.ModuleSpec):
            return False
        places = [spec.origin] if spec.origin else spec.submodule_search_locations or []
        return any(place.startswith(self.folder) for place in places)


class WatchedSeat:
    """The submission in one seat of one match, loaded and timed by Kaggle's rules."""

    def __init__(self, path: str, bank: float, journal: Journal, dump: TextIO) -> None:
        self.path, self.bank, self.journal, self.dump = path, bank, journal, dump
        self.entry: Any = None
        self.failed = False
        self.process = OwnProcess(os.path.dirname(path))

    def __call__(self, observation: Any, configuration: Any) -> Any:
        # Kaggle's agent server runs each move on a new thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(self._move, observation, configuration).result()

    def _move(self, observation: Any, configuration: Any) -> Any:
        observation["remainingOverageTime"] = observation.remainingOverageTime = self.bank
        signs, allowed = configuration.signs, MOVE_SECONDS + self.bank
        self.journal("step", step=observation.step)
        # This watchdog needs no help from the interpreter, so it ends any kind of hang.
        faulthandler.dump_traceback_later(allowed, exit=True, file=self.dump)
        with self.process, contextlib.redirect_stderr(io.StringIO()) as stderr:
            began = time.perf_counter()
            try:
                self.entry = self.entry or self._load()
                configuration["__raw_path__"] = self.path
                count = getattr(getattr(self.entry, "__code__", None), "co_argcount", 2)
                move = self.entry(*[observation, configuration][:count])
            except BaseException as error:
                move = -1
                self._fail("raised", **self._describe(error))
            seconds = time.perf_counter() - began
        faulthandler.cancel_dump_traceback_later()
        self.bank = max(self.bank - max(seconds - MOVE_SECONDS, 0), 0)
        lines = stderr.getvalue().splitlines()
        said = "\n".join(sorted(lines, key=lambda line: "rps-ensemble:" not in line))[:100_000]
        self.journal("move", seconds=seconds, bank=self.bank, stderr=said, none=move is None)
        whole = isinstance(move, int) and not isinstance(move, bool)
        if not (self.failed or move is None or (whole and 0 <= move < signs)):
            kind = type(move)
            self._fail("illegal", move=f"{move!s:.60}", type=kind.__name__, module=kind.__module__)
        return move

    def _load(self) -> Any:
        with open(self.path, encoding="utf-8") as file:
            code = compile(file.read(), self.path, "exec")
        names: dict[str, Any] = {}
        sys.path.append(os.path.dirname(self.path))
        exec(code, names)
        sys.path.pop()
        callables = [name for name, value in names.items() if callable(value)]
        self.journal("loaded", callables=callables)
        return names[callables[-1]]

    def _fail(self, event: str, **details: Any) -> None:
        self.failed = True
        self.journal(event, **details)

    def _describe(self, error: BaseException) -> dict[str, Any]:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == self.path]
        if isinstance(error, SyntaxError) and error.filename == self.path:
            lines = [error.lineno]
        return {
            "type": type(error).__name__,
            "message": str(getattr(error, "msg", None) or error).partition("\n")[0][:300],
            "line": lines[-1] if lines else None,
            "name": str(getattr(error, "name", None) or ""),
        }


def record_imports(folder: str, journal: Journal) -> None:
    """Note each module that the submission's code imports, and any of its own that is hidden."""
    original, seen = builtins.__import__, set()
    own = {
        path.relative_to(folder).parts[0].removesuffix(".py") for path in Path(folder).rglob("*.py")
    }

    def noting(name: str, *args: Any, **kwargs: Any) -> Any:
        caller, package = sys._getframe(1), name.partition(".")[0]
        # Compiled code imports on its caller's behalf, under names that the caller never wrote.
        meant = name in caller.f_code.co_names or caller.f_locals.get("name") is name
        is_new = meant and caller.f_code.co_filename.startswith(folder) and package not in seen
        if is_new and package in own and not any(args[3:]):
            with contextlib.suppress(ValueError, ImportError):
                spec = importlib.util.find_spec(package)
                if spec and spec.origin and not spec.origin.startswith(folder):
                    journal("hidden", name=package, origin=spec.origin)
        module = original(name, *args, **kwargs)
        if is_new and package:
            seen.add(package)
            journal("import", name=package)
        return module

    builtins.__import__ = noting


def play_in_kaggle(agents: list[Agent], configuration: dict[str, Any]) -> bool:
    """Play in the real environment. Says whether both seats finished."""
    from kaggle_environments import errors, make

    try:
        return all(seat.status == "DONE" for seat in make("rps", configuration).run(agents)[-1])
    except errors.DeadlineExceeded as error:
        raise TimeoutError from error


def play_alone(agents: list[Agent], configuration: dict[str, Any]) -> bool:
    """The same without the package."""
    deadline, played = time.perf_counter() + configuration["runTimeout"], 0
    for _ in first_moves(agents, configuration):
        played += 1
        if time.perf_counter() >= deadline:
            raise TimeoutError
    return played == configuration["episodeSteps"] - 1


def first_moves(agents: list[Agent], configuration: dict[str, Any]) -> Iterator[int]:
    """Seat 0's moves until a seat fails. The agents see what Kaggle would show them."""
    settings = {"tieRewardThreshold": 20, "actTimeout": MOVE_SECONDS, "agentTimeout": 60}
    settings |= {"episodeSteps": ROUNDS + 1} | configuration
    seen: list[dict[str, int]] = [{"reward": 0}, {"reward": 0}]
    for step in range(settings["episodeSteps"] - 1):
        first, second = (
            agent(Fields(step=step, remainingOverageTime=60, **view), Fields(**settings))
            for agent, view in zip(agents, seen, strict=True)
        )
        if any(getattr(agent, "failed", False) for agent in agents):
            return
        first, second = first or 0, second or 0
        yield first
        gap = first - second
        margin = seen[0]["reward"] + ((gap > 0) - (gap < 0)) * (1 if gap % 2 else -1)
        seen = [
            {"reward": margin, "lastOpponentAction": second},
            {"reward": -margin, "lastOpponentAction": first},
        ]


def rehearse(agent: Agent, configuration: dict[str, Any], rounds: int, root: Path) -> None:
    """Record a few seconds of moves, against an opponent that grows ever easier to read."""
    rng, deadline = random.Random(0), float("inf")

    def opponent(seen: Any, _: Any) -> int:
        return seen.step % 3 if rng.random() < seen.step / ROUNDS else rng.randrange(3)

    with open(root / "moves", "wb", buffering=0) as moves:
        for move in islice(first_moves([agent, opponent], configuration), rounds):
            moves.write(bytes([move]))
            deadline = min(deadline, time.monotonic() + REHEARSAL_SECONDS)
            if time.monotonic() > deadline:
                break


def find_environment() -> tuple[str | None, str | None]:
    """The version of kaggle-environments if it works, and the error if it is there but broken."""
    try:
        import kaggle_environments

        kaggle_environments.make("rps")
        return str(kaggle_environments.__version__), None
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "kaggle_environments":
            return None, None
        return None, f"{type(error).__name__}: {error}".partition("\n")[0].strip(": ")[:200]


def check(root: Path, path: str, settings: dict[str, Any], journal: Journal, dump: TextIO) -> str:
    """Play the three matches, and give the last event."""
    version, error = find_environment()
    play = play_in_kaggle if version else play_alone
    if not version:
        # The package puts the folder of another game on the path, with a module of this name.
        (lux := root / "kaggle_environments" / "lux_ai_s3").mkdir(parents=True)
        (lux / "agents.py").write_text("from . import nothing")
        sys.path.append(str(lux))
    journal("environment", version=version, error=error)
    hide_files(root)
    record_imports(os.path.dirname(path), journal)
    rng = random.Random(0)
    opponents: dict[str, Agent] = {
        "rock": lambda observation, configuration: 0,
        "random": lambda observation, configuration: rng.randrange(configuration.signs),
    }
    for opponent, seats in MATCHES:
        journal("match", opponent=opponent)
        agents = [
            WatchedSeat(path, settings["overage"], journal, dump)
            if seat in seats
            else opponents[opponent]
            for seat in (0, 1)
        ]
        try:
            if not play(agents, settings["configuration"]):
                return "rejected"
        except TimeoutError:
            return "overran"
        journal("finished")
    return "accepted"


def main(root: Path, path: str, settings: dict[str, Any]) -> None:
    """With the setting `rehearsed`, play that many rounds of a rehearsal and not the check."""
    sys.meta_path.insert(0, OnlyFromSubmission(os.path.dirname(path)))
    with open(root / "journal", "w") as events, open(root / "hang", "w") as dump:

        def journal(event: str, **details: Any) -> None:
            print(json.dumps({"event": event, **details}), file=events, flush=True)

        if "rehearsed" in settings:
            hide_files(root)
            seat = WatchedSeat(path, settings["overage"], journal, dump)
            rehearse(seat, settings["configuration"], settings["rehearsed"], root)
            journal("accepted")
        else:
            journal(check(root, path, settings, journal, dump))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3]))
    os._exit(0)  # Do not wait for threads that the submission left running.
