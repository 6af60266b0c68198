"""Plays one match by the rules of Kaggle's `rps` environment."""

import contextvars
import hashlib
import random
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from arena.errors import ArenaError
from arena.players import Player, PlayerSpec, load_player
from arena.players.home import Need
from arena.players.player import Chair, Foul, Mover
from arena.players.restoring import process_restored
from arena.running.limits import Limits, check_length, make_rules
from arena.running.luck import measure_luck
from arena.running.match import Forfeit, Match
from arena.running.memory import MemoryMeter
from arena.running.scoresheet import NOBODY, Scoresheet
from arena.running.seating import SeatState
from arena.showing.text import printable
from policies.old_libraries import old_library_hint
from policies.policy import PolicyError
from policies.rules import Rules
from policies.userland.origins import OUR_ROOT, is_library_file


def seat_seed(seed: int, seat: int) -> int:
    """The seed of one seat's randomness, which owes nothing to who sits opposite."""
    digest = hashlib.sha256(f"{int(seed)}/{seat}".encode()).digest()
    return int.from_bytes(digest[:6])


def play_match(
    first: PlayerSpec,
    second: PlayerSpec,
    rules: Rules = Rules(),  # noqa: B008
    seed: int = 0,
    *,
    limits: Limits = Limits(),  # noqa: B008
    rounds: int | None = None,
    signs: int | None = None,
) -> Match:
    """Play one match in this process, where a debugger can follow it.

    A bot's fault is a forfeit, and a policy's fault raises `ArenaError`. As in Kaggle's
    runner, the clock is read after a move returns, so a bot that hangs or crashes takes
    this process with it: `evaluate` contains those too.

    Args:
        first: The player in seat 0, whose figures the match gives: anything that
            `load_player` takes.
        second: Its opponent.
        rules: The game, by default Kaggle's.
        seed: Decides both players' random draws.
        limits: The time and memory that each may use.
        rounds: The number of rounds, in place of that of `rules`.
        signs: The number of signs, in place of that of `rules`.

    >>> play_match("paper", "rock", rounds=30).margin
    30
    """
    if (rounds, signs) != (None, None):
        size = rules.signs if signs is None else signs, rules.rounds if rounds is None else rounds
        rules = replace(make_rules(*size), threshold=rules.threshold)
    players = load_player(first), load_player(second)
    check_playable(players, rules)
    sheet = Scoresheet(bytearray(Scoresheet.size(rules.rounds)))
    return referee(players, rules, seed, limits, sheet)


def check_playable(players: tuple[Player, Player], rules: Rules) -> None:
    """Refuse a match that is too long, or that one of the players cannot play."""
    check_length(rules)
    for player in players:
        if not player.supports(rules.signs):
            raise ArenaError(
                f"{player.name} cannot play with {rules.signs} signs; use 3 signs or another player"
            )


def referee(
    players: tuple[Player, Player],
    rules: Rules,
    seed: int,
    limits: Limits,
    sheet: Scoresheet,
    note: Callable[[int, Need], None] = lambda seat, need: None,
    score_only: bool = False,
) -> Match:
    """Play a match, keeping the scoresheet up to date, and telling `note` what each seat needs.

    With `score_only`, it ends as soon as the winner is certain.
    """
    sheet.begin(limits)
    with ExitStack() as cleanup:
        chairs, states = [], []
        for seat, player in enumerate(players):
            player.prepare()
            chair = Chair(rules, seat_seed(seed, seat), limits, cleanup.enter_context(ExitStack()))
            chairs.append(chair)
            states.append(SeatState(player, chair, partial(note, seat)))
        with process_restored():
            # A library may hold on to the process's own generator.
            random.seed(seat_seed(seed, NOBODY))
            rounds, forfeits = _play_rounds(players, chairs, states, sheet, score_only)
            for seat in (1, 0):
                # Freeing a bot's objects can run its code, so that counts as its turn too.
                sheet.turn[0] = sheet.turn[0] // 2 * 2 + seat
                states[seat].run(chairs[seat].cleanup.close)
    sheet.turn[0] = NOBODY
    moves = sheet.played(rounds)
    luck = measure_luck(rules, moves, [chair.chances for chair in chairs])
    return Match((players[0].name, players[1].name), rules, seed, moves, forfeits, luck=luck)


def _play_rounds(
    players: tuple[Player, Player],
    chairs: list[Chair],
    states: list[SeatState],
    sheet: Scoresheet,
    score_only: bool,
) -> tuple[int, tuple[Forfeit, ...]]:
    """The number of rounds completed, and the forfeits that ended the match early."""
    rules, limits = chairs[0].rules, chairs[0].limits
    payoff = rules.payoff.astype(int).tolist()
    turn, moves, move_seconds = sheet.turn, sheet.moves, limits.move_seconds
    overage = [limits.overage_seconds] * 2
    meter = MemoryMeter(limits, sheet)
    next_reading = perf_counter() + meter.pause
    movers: dict[int, Mover] = {}
    forfeits: list[Forfeit] = []
    first = second = margin = 0

    for step in range(rules.rounds):
        for seat, mine, theirs, lead in ((0, first, second, margin), (1, second, first, -margin)):
            turn[0] = index = 2 * step + seat
            state = states[seat]
            began = perf_counter()
            try:
                state.enter()
                try:
                    if not step:
                        movers[seat] = _sit(players[seat], chairs[seat])
                    moves[index] = movers[seat](step, mine, theirs, lead, overage[seat])
                finally:
                    state.leave()
                now = perf_counter()
                if now - began > move_seconds:
                    overage[seat] -= now - began - move_seconds
                    sheet.overage[seat] = max(overage[seat], 0)
                    if overage[seat] < 0:
                        raise Foul(limits.out_of_time)
                if now > next_reading:
                    if meter.exceeded_by(seat):
                        raise Foul(limits.out_of_memory)
                    next_reading = now + meter.pause
            except (KeyboardInterrupt, ArenaError):
                raise
            except BaseException as error:
                reason = limits.out_of_memory if type(error) is MemoryError else describe(error)
                if not players[seat].forfeits:
                    raise policy_failure(players[seat].name, step, reason) from error
                forfeits.append(Forfeit(seat, step, reason))
                sheet.note_first_forfeit(reason)
                meter.exceeded_by(seat)
        if forfeits:
            return step, tuple(forfeits)
        first, second = moves[index - 1], moves[index]
        margin += payoff[first][second]
        if score_only and (spare := abs(margin) - max(rules.threshold, 1)) >= 0:
            leader = int(margin < 0)
            is_out_of_reach = spare >= rules.rounds - step - 1 and not players[leader].forfeits
            if is_out_of_reach or chairs[leader].resting:
                return step + 1, ()
    return rules.rounds, ()


def _sit(player: Player, chair: Chair) -> Mover:
    """A mover with a context of its own, which is where NumPy keeps `seterr` and the like."""
    run: Callable[..., Any] = contextvars.copy_context().run
    return partial(run, run(player.sit, chair))


def policy_failure(name: str, step: int, reason: str) -> ArenaError:
    """The error that stops a run when a policy is at fault."""
    who = "the policy" if name == "policy" else f"the policy {name}"
    return ArenaError(f"{who} failed at step {step}: {reason}")


def describe(error: BaseException) -> str:
    """One line on what a player did wrong, and where in its own code."""
    if isinstance(error, Foul):
        cause = f"; it {describe(error.__cause__)}" if error.__cause__ else ""
        return printable(f"{error}{cause}")
    if isinstance(error, PolicyError):
        return printable(str(error))
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    own = [place for place in places if not is_library_file(place[0])] or [
        place for place in places if not Path(place[0]).is_relative_to(OUR_ROOT / "arena")
    ]
    where = f" ({Path(own[-1][0]).name}, line {own[-1][1]})" if own else ""
    if isinstance(error, SystemExit):
        return printable(f"exited{where}")
    # Unlike `str`, this survives an exception whose own `__str__` fails.
    lines = traceback.format_exception_only(error)
    summary = next((line for line in lines if not line.startswith(" ")), lines[-1])
    return printable(f"raised {summary.strip():.200}{where}{old_library_hint(error)}")
