"""Plays a submission as Kaggle would, each seat in a process of its own, and writes a `Report`.

This is a script, `trial.py ROOT MAIN_FILE SETTINGS_JSON`. It shares no code with the referee.
"""

import builtins
import contextlib
import errno
import faulthandler
import importlib.machinery
import importlib.util
import io
import json
import multiprocessing
import os
import random
import re
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import Any

OUR_PACKAGES = ("agent", "arena", "meta", "policies", "userland")
MOVE_SECONDS, STARTING_SECONDS = 1, 30
MATCHES = {"itself": (0, 1), "rock": (0,), "random": (1,)}
"""Each opponent, and the seats that the submission takes."""
ROUNDS, REHEARSAL_SECONDS = 999, 3
EVENTS_ON_FILES = ("open", "os.listdir", "os.mkdir", "os.scandir", "sqlite3.connect")
SYSTEM_FOLDERS = ("/dev", "/etc", "/lib", "/proc", "/sys", "/usr", "/Library", "/System")
# How an export of ours says that it plays on without a part.
DEGRADED = re.compile(
    r"rps-ensemble: (?:playing at random from here|benched (?!the known bot)(?P<member>.*?)): "
    r"(?P<cause>.*)"
)
LOST_BOT = re.compile(r"rps-ensemble: benched (the known bot.*)")

Agent = Callable[[Any, Any], Any]


@dataclass
class Report:
    """What a trial found. `arena.Check` explains the fields that it has too.

    Attributes:
        fault: What ended it, at that `step` against that `opponent`. Its `kind` is "raised",
            "illegal", "degraded", "hung", "died", "overran" or "rejected".
        callables: The names of those that the file defines, if it has loaded.
        hidden: The file that wins over each module of the submission's that has a namesake.
        self_play: The seconds of each move against itself.
        first_none: The first step at which it returned None.
    """

    fault: dict[str, Any] | None = None
    step: int = 0
    opponent: str = ""
    callables: list[str] | None = None
    hidden: dict[str, str] = field(default_factory=dict)
    self_play: list[float] = field(default_factory=list)
    first_none: int | None = None
    environment: str | None = None
    environment_error: str | None = None
    imports: list[str] = field(default_factory=list)
    matches: list[str] = field(default_factory=list)
    slowest_move: float | None = None
    slowest_step: int | None = None
    overage_left: float | None = None
    stderr: dict[str, None] = field(default_factory=dict)
    lost: list[str] = field(default_factory=list)


class Fields(dict[str, Any]):
    """An observation or configuration, read by key or by attribute."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        vars(self).update(fields)


def hide_files(places: list[str]) -> None:
    """Make every file missing, modules too, that is not in these places or the system's."""
    places = [*places, sys.prefix, sys.base_prefix, *SYSTEM_FOLDERS]
    shared, plain_stat = [os.path.join(os.path.realpath(place), "") for place in places], os.stat

    def require(path: Any) -> None:
        # A library's files may be links into a cache.
        forms = (os.path.join(form(path), "") for form in (os.path.abspath, os.path.realpath))
        if not any(form.startswith(tuple(shared)) for form in forms):
            raise FileNotFoundError(errno.ENOENT, "Kaggle has no such file", os.fspath(path))

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in EVENTS_ON_FILES and isinstance(path := arguments[0], str | os.PathLike):
            is_made = event == "os.mkdir" or (event == "open" and arguments[2] & os.O_CREAT)
            real = os.path.realpath(path)
            if is_made and os.path.dirname(real) == os.path.realpath("/tmp"):
                shared.append(os.path.join(real, ""))  # Kaggle has that folder too.
            require(path)

    def stat(path: Any, **options: Any) -> os.stat_result:
        found = plain_stat(path, **options)
        if isinstance(path, str | os.PathLike) and S_ISREG(found.st_mode):
            require(path)
        return found

    sys.addaudithook(hook)
    os.stat = stat  # It raises no audit event.
    sys.path_importer_cache.clear()


class Submission:
    """The submission inside a seat's process, loaded and called by Kaggle's rules."""

    def __init__(self, path: str) -> None:
        self.path, self.folder = path, os.path.dirname(path)
        self.entry: Any = None
        self.found: dict[str, Any] = {"callables": None, "imports": [], "hidden": {}}

    def serve(self, pipe: Any, places: list[str], dump: Path) -> None:
        """Make the process the submission's, and answer each request for a move."""
        os.chdir(tempfile.mkdtemp(dir="."))
        multiprocessing.set_start_method(None, force=True)
        if generator := sys.modules.get("numpy.random"):
            generator.seed()  # Forks would all draw alike.
        hide_files(places)
        sys.meta_path.insert(0, self)
        self._record_imports()
        with dump.open("w") as file:
            while True:
                *arguments, seconds = pipe.recv()
                # This watchdog needs no help from the interpreter, so it ends any kind of hang.
                faulthandler.dump_traceback_later(seconds, exit=True, file=file)
                # Kaggle's agent server runs each move on a new thread.
                with ThreadPoolExecutor(1) as thread:
                    reply = thread.submit(self._move, *arguments).result()
                faulthandler.cancel_dump_traceback_later()
                pipe.send(reply | self.found)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        """As an import hook, hide our packages, but not the submission's files of those names."""
        if name not in OUR_PACKAGES:
            return None
        if spec := importlib.machinery.PathFinder.find_spec(name, [self.folder]):
            return spec
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)

    def _move(self, observation: Any, configuration: Any) -> dict[str, Any]:
        began, said = time.perf_counter(), ""
        try:
            with contextlib.redirect_stderr(stderr := io.StringIO()):
                try:
                    self.entry = self.entry or self._load()
                    configuration["__raw_path__"] = self.path
                    count = getattr(getattr(self.entry, "__code__", None), "co_argcount", 2)
                    move = self.entry(*[observation, configuration][:count])
                finally:
                    said = stderr.getvalue()
            reply = _judged(move, configuration.signs)
        except BaseException as error:
            reply = {"fault": self._describe(error)}
        return reply | {"seconds": time.perf_counter() - began, "said": said}

    def _load(self) -> Any:
        with open(self.path, encoding="utf-8") as file:
            code = compile(file.read(), self.path, "exec")
        names: dict[str, Any] = {}
        sys.path.append(self.folder)
        exec(code, names)
        sys.path.pop()
        self.found["callables"] = [name for name, value in names.items() if callable(value)]
        return names[self.found["callables"][-1]]

    def _describe(self, error: BaseException) -> dict[str, Any]:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == self.path]
        if isinstance(error, SyntaxError) and error.filename == self.path:
            lines = [error.lineno]
        return {
            "kind": "raised",
            "type": type(error).__name__,
            "message": str(getattr(error, "msg", None) or error).partition("\n")[0][:300],
            "line": lines[-1] if lines else None,
            "name": str(getattr(error, "name", None) or ""),
        }

    def _record_imports(self) -> None:
        """Note each module that its code imports, and any of its own that is hidden."""
        original, folder, seen = builtins.__import__, self.folder, self.found["imports"]
        files = (path.relative_to(folder) for path in Path(folder).rglob("*.py"))
        own = {file.parts[0].removesuffix(".py") for file in files}

        def noting(name: str, *args: Any, **kwargs: Any) -> Any:
            caller, package = sys._getframe(1), name.partition(".")[0]
            # Compiled code imports on its caller's behalf, under names that the caller never wrote.
            meant = name in caller.f_code.co_names or caller.f_locals.get("name") is name
            is_new = meant and caller.f_code.co_filename.startswith(folder) and package not in seen
            if is_new and package in own and not any(args[3:]):
                with contextlib.suppress(ValueError, ImportError):
                    spec = importlib.util.find_spec(package)
                    if spec and spec.origin and not spec.origin.startswith(folder):
                        self.found["hidden"][package] = spec.origin
            module = original(name, *args, **kwargs)
            if is_new and package:
                seen.append(package)
            return module

        builtins.__import__ = noting


def _judged(move: Any, signs: int) -> dict[str, Any]:
    if move is None or (isinstance(move, int) and not isinstance(move, bool) and 0 <= move < signs):
        return {"move": move if move is None else int(move)}
    named = {"move": f"{move!s:.60}", "type": type(move).__name__, "module": type(move).__module__}
    return {"fault": {"kind": "illegal", **named}}


class Seat:
    """An agent that asks the submission's process for each move, and fills in the report."""

    def __init__(self, root: Path, path: str, settings: dict[str, Any], report: Report) -> None:
        self.report, self.bank = report, settings["overage"]
        self._dump = Path(tempfile.mkdtemp(dir=root), "hang")
        self._dump.touch()
        # Both ends stay open here, so that only `is_alive` tells of its death.
        self._pipe, self._theirs = multiprocessing.Pipe()
        context: Any = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
        arguments = self._theirs, [str(root), *settings["libraries"]], self._dump
        self._process = context.Process(target=Submission(path).serve, args=arguments)
        self._process.start()

    def __call__(self, observation: Any, configuration: Any) -> int | None:
        report = self.report
        if not report.fault:
            report.step = observation.step
            observation["remainingOverageTime"] = observation.remainingOverageTime = self.bank
            self._pipe.send((observation, configuration, MOVE_SECONDS + self.bank))
            # A thread that it has left running could keep its own watchdog from being set.
            deadline = time.monotonic() + MOVE_SECONDS + self.bank + STARTING_SECONDS
            while self._process.is_alive() and time.monotonic() < deadline:
                if self._pipe.poll(0.05):
                    break
            if self._pipe.poll():
                self._note(reply := self._pipe.recv())
            elif (hang := self._dump.read_text(errors="replace")) or self._process.is_alive():
                report.fault = {"kind": "hung", "traceback": hang}
            else:
                report.fault = {"kind": "died", "status": self._process.exitcode}
        return -1 if report.fault else reply["move"]

    def _note(self, reply: dict[str, Any]) -> None:
        report, seconds, said = self.report, reply["seconds"], reply["said"]
        self.bank = max(self.bank - max(seconds - MOVE_SECONDS, 0), 0)
        if report.overage_left is None or self.bank < report.overage_left:
            report.overage_left = self.bank
        if seconds >= (report.slowest_move or 0):
            report.slowest_move, report.slowest_step = seconds, report.step
        if report.opponent == "itself":
            report.self_play.append(seconds)
        if reply.get("move", 0) is None and report.first_none is None:
            report.first_none = report.step
        report.callables = reply["callables"]
        report.hidden |= reply["hidden"]
        report.imports = sorted({*report.imports, *reply["imports"]})
        report.stderr |= dict.fromkeys(filter(str.strip, said[:100_000].splitlines()))
        report.lost = sorted({*report.lost, *LOST_BOT.findall(said)})
        degraded = DEGRADED.search(said)
        report.fault = reply.get("fault") or (
            degraded and {"kind": "degraded"} | degraded.groupdict()
        )


def end_seats() -> None:
    """Kill their processes."""
    for process in multiprocessing.active_children():
        process.kill()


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
    """Seat 0's moves until a seat gives -1. The agents see what Kaggle would show them."""
    settings = {"tieRewardThreshold": 20, "actTimeout": MOVE_SECONDS, "agentTimeout": 60}
    settings |= {"episodeSteps": ROUNDS + 1} | configuration
    seen: list[dict[str, int]] = [{"reward": 0}, {"reward": 0}]
    for step in range(settings["episodeSteps"] - 1):
        first, second = (
            agent(Fields(step=step, remainingOverageTime=60, **view), Fields(**settings)) or 0
            for agent, view in zip(agents, seen, strict=True)
        )
        if -1 in (first, second):
            return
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


def find_environment(root: Path, report: Report) -> None:
    """Report the version of kaggle-environments if it works, or the error if it is broken."""
    try:
        import kaggle_environments

        kaggle_environments.make("rps")
        report.environment = str(kaggle_environments.__version__)
    except (Exception, SystemExit) as error:
        if not (isinstance(error, ModuleNotFoundError) and error.name == "kaggle_environments"):
            said = f"{type(error).__name__}: {error}"
            report.environment_error = said.partition("\n")[0].strip(": ")[:200]
        # The package puts the folder of another game on the path, with a module of this name.
        (lux := root / "kaggle_environments" / "lux_ai_s3").mkdir(parents=True)
        (lux / "agents.py").write_text("from . import nothing")
        sys.path.append(str(lux))


def check(seat: Callable[[], Seat], configuration: dict[str, Any], report: Report) -> None:
    """Play the three matches, until there is a fault."""
    play, rng = play_in_kaggle if report.environment else play_alone, random.Random(0)
    opponents: dict[str, Agent] = {
        "rock": lambda observation, configuration: 0,
        "random": lambda observation, configuration: rng.randrange(configuration.signs),
    }
    for report.opponent, taken in MATCHES.items():
        agents = [seat() if index in taken else opponents[report.opponent] for index in (0, 1)]
        try:
            if not play(agents, configuration):
                report.fault = report.fault or {"kind": "rejected"}
        except TimeoutError:
            report.fault = report.fault or {"kind": "overran"}
        end_seats()
        if report.fault:
            return
        report.matches.append(report.opponent)


def main(root: Path, path: str, settings: dict[str, Any]) -> None:
    """With the setting `rehearsed`, play that many rounds of a rehearsal and not the check."""
    report, configuration = Report(), settings["configuration"]
    seat = partial(Seat, root, path, settings, report)
    if "rehearsed" in settings:
        rehearse(seat(), configuration, settings["rehearsed"], root)
    else:
        find_environment(root, report)
        check(seat, configuration, report)
    (root / "report").write_text(json.dumps(asdict(report)))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3]))
    finally:
        end_seats()
        os._exit(0)  # Do not wait for any thread of kaggle-environments.
