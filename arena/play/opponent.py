"""The other side of a person's game: a policy in this process, or a bot in one of its own.

A game lasts as long as the person likes, and several can be open at once. Bots change what is
global in a process, so none shares ours.
"""

import os
import pickle
import secrets
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from typing import IO, Any, cast

from arena.errors import ArenaError
from arena.players.player import Chair, Foul, Mover, Player
from arena.running.limits import Limits
from arena.running.referee import describe, policy_failure, referee
from arena.running.scoresheet import Scoresheet
from policies.policy import Policy
from policies.rules import Rules
from policies.seat import Seat

PATIENCE_SECONDS = Limits().move_seconds + Limits().overage_seconds
NO_MOVE = 255
BOOTSTRAP = """
import sys
sys.path += sys.argv[1:]
from arena.play.opponent import serve_bot
serve_bot()
"""


class PolicyOpponent:
    """A policy. Its fault is an error, as in any match."""

    def __init__(self, policy: Policy, name: str, rules: Rules, seed: int | None) -> None:
        self._seat, self._name, self._step = Seat(policy, rules, seed), name, 0

    def move(self, last: tuple[int, int] | None) -> int:
        """Its next move, after the round in which it and the person played `last`."""
        try:
            if last:
                self._step += 1
                self._seat.update(*last)
            return self._seat.move()
        except Exception as error:
            raise policy_failure(self._name, self._step, describe(error)) from error

    @property
    def at_random(self) -> bool:
        """Whether its fallback chose that move."""
        return "fallback" in self._seat.policy.explain()

    def close(self) -> None:
        """It holds nothing."""


class BotOpponent:
    """A bot, which the referee seats in another process. Its fault raises `Foul`."""

    at_random = False

    def __init__(self, player: Player, rules: Rules, seed: int | None) -> None:
        self._start = player, rules, secrets.randbits(48) if seed is None else seed
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", BOOTSTRAP, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg"},
            start_new_session=True,
        )
        self.close = weakref.finalize(self, _end, self._process)

    def move(self, last: tuple[int, int] | None) -> int:
        """Its next move, after the round in which it and the person played `last`."""
        alarm = threading.Timer(PATIENCE_SECONDS, self._process.kill)
        alarm.start()
        try:
            _send(cast(IO[bytes], self._process.stdin), last[1] if last else self._start)
            answer = pickle.load(cast(IO[bytes], self._process.stdout))
        except (EOFError, OSError):
            raise Foul(f"crashed, or took over {PATIENCE_SECONDS:g} s for a move") from None
        finally:
            alarm.cancel()
        if isinstance(answer, str):
            raise Foul(answer)
        return answer


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _end(process: subprocess.Popen[bytes]) -> None:
    """Closing its input ends the match, after which it removes the bot's files and exits."""
    with suppress(OSError, subprocess.TimeoutExpired):
        process.communicate(timeout=5)
    process.kill()
    process.wait()


class _Person(Player):
    """Seat 1, which sends seat 0's move out, and waits for the person's."""

    def __init__(self, sheet: Scoresheet, requests: IO[bytes], answers: IO[bytes]) -> None:
        super().__init__("You")
        self._sheet, self._requests, self._answers = sheet, requests, answers

    def identity(self) -> Any:
        return self.name

    def sit(self, chair: Chair) -> Mover:
        def move(step: int, *position: float) -> int:
            if (drawn := self._sheet.moves[2 * step]) == NO_MOVE:
                return 0  # The bot has forfeited.
            _send(self._answers, drawn)
            return pickle.load(self._requests)

        return move


def serve_bot() -> None:
    """In the bot's process: referee one match, and report the bot's forfeit if it comes."""
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as answers:
        for stream in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        player, rules, seed = pickle.load(requests)
        sheet = Scoresheet(bytearray([NO_MOVE]) * Scoresheet.size(rules.rounds))
        players = player, _Person(sheet, requests, answers)
        try:
            # The person may take any time, so the other process keeps the bot's clock.
            match = referee(players, rules, seed, Limits(overage_seconds=1e9), sheet)
        except ArenaError as error:
            _send(answers, str(error))
            return
        for forfeit in match.forfeits:
            if forfeit.seat == 0:
                _send(answers, forfeit.reason)
