"""A player's simple habits, in words: favourite signs, and reactions to the last round."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.running.match import Match
from arena.studying.explaining.luck import SIGNIFICANCE
from policies.rules import SIGN_NAMES

MAX_HABITS = 3

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Habit:
    """Something done in `times` of `occasions`, where a uniform player's rate is `chance`."""

    description: str
    times: int
    occasions: int
    chance: float
    p_value: float

    def __str__(self) -> str:
        rate = self.times / self.occasions
        evidence = f"({self.times} of {self.occasions}; chance is {self.chance:.0%})"
        if self.times in (0, self.occasions):
            return f"{'always' if self.times else 'never'} {self.description} {evidence}"
        only = "only " if rate < self.chance else ""
        return f"{self.description} {only}{rate:.0%} of the time {evidence}"


def habits(match: Match, seat: int) -> tuple[Habit, ...]:
    """The clearest habits beyond luck, allowing for the number looked for. One a situation."""
    from scipy.special import bdtr, bdtrc

    situations = list(_situations(match, seat))
    tried = sum(map(len, situations))
    found = []
    for situation in situations:
        candidates = []
        for description, done, chance in situation:
            times, occasions = int(done.sum()), len(done)
            tail = min(bdtr(times, occasions, chance), bdtrc(times - 1, occasions, chance))
            p_value = min(1.0, 2 * tried * float(tail))
            candidates.append(Habit(description, times, occasions, chance, p_value))
        found.append(min(candidates, key=lambda habit: (habit.p_value, -habit.times)))
    clear = sorted((h for h in found if h.p_value < SIGNIFICANCE), key=lambda h: h.p_value)
    # A habit that covers nearly every round explains the others, and a favourite sign most simply.
    if ruling := [habit for habit in clear if habit.times >= 0.9 * match.rounds]:
        return (max(ruling, key=lambda habit: (habit is found[0], habit.times)),)
    return tuple(clear[:MAX_HABITS])


def _situations(match: Match, seat: int) -> Iterator[list[tuple[str, Flags, float]]]:
    """For each situation and choice: its words, when it was made, and its chance."""
    rules = match.rules
    mine, theirs = (np.frombuffer(match.moves[s], np.uint8) for s in (seat, 1 - seat))
    one = 1 / rules.signs
    yield [(f"played {SIGN_NAMES[sign]}", mine == sign, one) for sign in range(rules.signs)]

    def reactions(words: str, results: NDArray) -> list[tuple[str, Flags, float]]:
        """`words` has a gap for the relation between the new move and an earlier one."""
        choices = [(words.format("repeated"), results == 0, one)]
        if rules.signs != 4:  # With four, the chance of these depends on the sign.
            choices.append((words.format("played what beats"), results > 0, (1 - one) / 2))
            choices.append((words.format("played what loses to"), results < 0, (1 - one) / 2))
        return choices

    yield reactions("{} the opponent's last move", rules.payoff[mine[1:], theirs[:-1]])
    to_mine = rules.payoff[mine[1:], mine[:-1]]
    yield reactions("{} their own last move", to_mine)
    before = rules.payoff[mine[:-1], theirs[:-1]]
    for result, word in ((1, "win"), (0, "draw"), (-1, "loss")):
        yield reactions(f"{{}} their own move after a {word}", to_mine[before == result])
