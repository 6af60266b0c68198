"""Proving an export: it plays in a clean process, beside the policy that it was made from."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from agent.errors import ExportError
from meta.known import KnownBots
from policies.part import Part
from policies.policy import Policy
from policies.rules import Rules
from policies.seat import Seat
from userland.rehearsal import HANG_SECONDS, Mover, Rehearsal
from userland.symptoms import ONLY_CODE_TRAVELS, remedy_for
from userland.trial import ROUNDS, Report

SEED, REPEATS = 20, 6
CHANGES_TO_FILES = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate")

Source = Callable[[Rules, int, str], Mover]
"""Begins a match from the rules, a seed and an empty folder, in a process that it may spoil."""


class Proof(NamedTuple):
    """The rounds played, those that matched the source's, and the known bots lost."""

    rounds: int
    same: int
    lost: list[str]


def prove(text: str, policy: Policy, source: Source | None = None, seeded: bool = True) -> Proof:
    """Raise `ExportError` if the export fails or plays otherwise.

    Args:
        text: The export.
        policy: What was exported.
        source: What to compare with, if not the policy played in this folder.
        seeded: Whether one seed gives the source and the export the same random draws.
    """
    rules = Rules(next(filter(policy.supports, (3, 4, 5)), 3))
    sit = source or (lambda rules, seed, folder: _sit_here(policy, rules, seed))

    def start(rehearsal: Rehearsal, is_export: bool, seed: int, rounds: int) -> None:
        if is_export:
            (main := rehearsal.root / "main.py").write_text(text, encoding="utf-8")
            terms = {"signs": rules.signs, "agentSeed": seed}
            rehearsal.start_trial(main, configuration=terms, overage=60, rehearsed=rounds)
        else:
            rehearsal.start_copy(lambda folder: sit(rules, seed, folder), rounds)

    def repeats(is_export: bool, moves: bytes) -> bool:
        # A bot that tosses one coin repeats itself half the time, so once would not do.
        for attempt in range(1, REPEATS + 1):
            with Rehearsal() as again:
                start(again, is_export, SEED if seeded else SEED + attempt, len(moves))
                if not moves.startswith(again.result()):
                    return False
        return True

    with Rehearsal() as original, Rehearsal() as export:
        # The clock decides when a known bot is recognised, so such a policy cannot repeat itself.
        if not any(isinstance(part, KnownBots) for part in parts_in(policy)):
            start(original, False, SEED, ROUNDS)
        start(export, True, SEED, ROUNDS)
        report = _without_fault(export.report())
        meant, moves = original.result(), export.result()
    pairs = enumerate(zip(meant, moves, strict=False))
    step = next((step for step, (one, other) in pairs if one != other), None)
    if step is not None and repeats(False, meant[: step + 1]) and repeats(True, moves[: step + 1]):
        raise ExportError(
            f"the export plays {moves[step]} at step {step} where its source plays {meant[step]}, "
            f"so it was not written; {ONLY_CODE_TRAVELS}"
        )
    same = min(len(meant), len(moves)) if step is None else 0
    return Proof(len(moves), same, report.lost)


def parts_in(value: Any) -> Iterator[Part]:
    """A part, and those among its arguments at any depth."""
    if isinstance(value, Part):
        yield value
        value = value.arguments()
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from parts_in(item)


def _without_fault(report: Report | None) -> Report:
    if report is None:
        raise ExportError(
            "no process could play the export, so it was not written; free some memory"
        )
    match report.fault:
        case None:
            return report
        case {"kind": "degraded", "member": member, "cause": error}:
            cause = f"{member or 'the policy'} fails in the export ({error:.300})"
        case {"kind": "raised", "type": kind, "message": message}:
            cause = f"the export stops at step {report.step} ({kind}: {message})"
        case {"kind": "hung"}:
            cause = f"the export takes over {HANG_SECONDS} s at step {report.step}"
        case _:
            cause = f"the export stops at step {report.step} (it ended the Python process)"
    raise ExportError(f"{cause}, so it was not written; {remedy_for(cause)}")


def _sit_here(policy: Policy, rules: Rules, seed: int) -> Mover:
    """The policy reads the user's folder as usual, but is ended before it changes a file there."""
    here = os.path.join(os.getcwd(), "")

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (is_write or event in CHANGES_TO_FILES) and isinstance(arguments[0], str | os.PathLike):
            path = os.path.abspath(arguments[0])
            if path.startswith(here) and "rps-" not in path.removeprefix(here):
                os._exit(0)

    sys.dont_write_bytecode = True
    sys.addaudithook(hook)
    seat = Seat(policy, rules, seed)

    def move(step: int, mine: int, theirs: int, margin: int, overage: float) -> int:
        if step:
            seat.update(mine, theirs)
        return seat.move()

    return move
