"""Plays one match by the rules of Kaggle's `rps` environment."""

import hashlib
from contextlib import ExitStack
from dataclasses import replace

from arena.errors import ArenaError
from arena.players import Player, PlayerSpec, load_player
from arena.players.home import Need
from arena.players.limits import Limits
from arena.players.player import Chair, Foul
from arena.running.limits import check_length, make_rules
from arena.running.luck import Luck, measure_luck
from arena.running.match import Forfeit, Match
from arena.running.seat_process import SeatProcess
from arena.running.seats import seated
from arena.running.turns import Seated
from policies.rules import Rules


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
    """Play one match.

    A bot plays in a process of its own, and its fault is a forfeit. A policy's fault raises
    `ArenaError`. A policy object of yours plays in this process, where a debugger can follow it.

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
    return referee(players, rules, seed, limits)[0]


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
    score_only: bool = False,
) -> tuple[Match, list[list[Need]]]:
    """The match, and what each seat needed. With `score_only`, it ends once it is decided."""
    seats = _played(players, rules, seed, limits, score_only)
    # Such a kill is not the player's fault, unless it happens again.
    if any(seat.was_killed_from_outside for seat in seats):
        seats = _played(players, rules, seed, limits, score_only)
    rounds, forfeits = min(len(seat.moves) for seat in seats), []
    for number, seat in enumerate(seats):
        if isinstance(seat.fault, Foul):
            forfeits.append(Forfeit(number, rounds, str(seat.fault)))
        elif seat.fault:
            raise seat.fault
    moves = bytes(seats[0].moves[:rounds]), bytes(seats[1].moves[:rounds])
    chances = [seat.chances for seat in seats]
    luck = Luck() if all(each is None for each in chances) else measure_luck(rules, moves, chances)
    names = players[0].name, players[1].name
    match = Match(names, rules, seed, moves, tuple(forfeits), luck=luck)
    return match, [seat.needs for seat in seats]


def _played(
    players: tuple[Player, Player], rules: Rules, seed: int, limits: Limits, score_only: bool
) -> tuple[Seated, Seated]:
    chairs = [Chair(rules, seat_seed(seed, seat), limits, score_only) for seat in (0, 1)]
    with ExitStack() as stack:
        first: Seated
        second: Seated
        if not any(player.plays_here for player in players):
            # Passing their moves on would double the cost of a match between quick bots.
            first = SeatProcess(players[0], chairs[0])
            stack.callback(first.close, at_once=True)
            second = SeatProcess(players[1], chairs[1], opposite=first)
            stack.callback(second.close, at_once=True)
            first.start()
            second.start()
        else:
            first = seated(players[0], chairs[0])
            stack.callback(first.close, at_once=True)
            second = seated(players[1], chairs[1])
            stack.callback(second.close, at_once=True)
            mine = theirs = None
            for _ in range(rules.rounds):
                mine, theirs = first.answer(theirs), second.answer(mine)
                if mine is None or theirs is None:
                    break
        first.close()
        second.close()
    return first, second
