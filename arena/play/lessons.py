"""What a game gives away about a person, in sentences that they can check against the moves."""

from collections.abc import Sequence

import numpy as np

from arena.running.match import Match
from arena.showing.text import counted
from arena.studying.habits import FALSE_ALARMS, habits

RECENT_ROUNDS = 30


def lessons(match: Match, at_random: Sequence[bool]) -> list[str]:
    """Seat 0's habits, and whether seat 1 profits by them.

    `at_random` marks the rounds in which seat 1 says that it played at random. Nothing else is
    taken on its word, so this holds for any opponent.
    """
    if not match.rounds:
        return ["Nothing: no round was played."]
    lines = [habit.to_player() for habit in habits(match, 0)]
    lines = lines or [f"No simple habit of yours stands out in {counted(match.rounds, 'round')}."]
    if not all(at_random):
        lines.append(_profit(match, at_random))
    if at_random[-1]:
        recent = at_random[-RECENT_ROUNDS:]
        lines.append(
            f"It chose to play at random in {sum(recent)} of the last "
            f"{counted(len(recent), 'round')}, which gives nothing away."
        )
    return lines


def _profit(match: Match, at_random: Sequence[bool]) -> str:
    """Whether seat 1 won more than luck gives, in the latest rounds in which it tried to."""
    from scipy.special import bdtr

    tried = match.payoffs[~np.array(at_random)][-RECENT_ROUNDS:]
    name, won, lost = match.players[1], int((tried < 0).sum()), int((tried > 0).sum())
    which = " that it did not play at random" * any(at_random)
    record = f"it won {won} and lost {lost} of the last {counted(tried.size, 'round')}{which}"
    if bdtr(lost, won + lost, 0.5) < FALSE_ALARMS / 2:
        verb = "beat" if at_random[-1] else "is beating"
        return f"{name} {verb} you by more than luck: {record}."
    return f"Nothing shows yet that {name} can read you: {record}."
