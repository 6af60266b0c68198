"""A player's simple habits, in words: favourite signs, reactions and cycles."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from arena.running.match import Match
from policies.rules import SIGN_NAMES, Distribution

FALSE_ALARMS = 0.05
"""How often, at most, a match of random play shows a habit."""
MAX_HABITS = 4
LONGEST_CYCLE = 12
# Random play with four signs never plays rock, but a slip or two is no habit.
SLIPS = 0.05
# What a further habit must add to the log of the moves' likelihood, beyond those found.
WORTH_TELLING = 8.0
NONE = -2  # No move and no result, but still an index.

Flags = NDArray[np.bool_]
Choices = dict[str, Flags]
"""By the words for it, the moves that a habit means in each round: none, off its occasions."""


@dataclass(frozen=True)
class Habit:
    """Something done in `times` of `occasions`, where random play's rate is `chance`."""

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
        return f"{self.description} {only}{min(max(rate, 0.01), 0.99):.0%} of the time {evidence}"

    def to_player(self) -> str:
        """A sentence for the person who has the habit."""
        return f"You {str(self).replace('their own', 'your own')}."


def habits(match: Match, seat: int) -> tuple[Habit, ...]:
    """That seat's habits beyond luck, the strongest first, without those that others imply."""
    from scipy.special import bdtr, bdtrc

    moves, random = np.frombuffer(match.moves[seat], np.uint8), match.rules.equilibrium
    kinds, clear = list(_kinds(match, seat)), {}
    for kind in kinds:
        for words, signs in kind.items():
            if not len(rounds := np.flatnonzero(signs.any(axis=1))):
                continue
            times, chance = int(signs[rounds, moves[rounds]].sum()), signs[rounds[0]] @ random
            few = bdtr(times, len(rounds), chance)
            many = bdtrc(times - 1, len(rounds), max(chance, SLIPS))
            # Each kind has an equal share of the false alarms, split among its choices' tails.
            p_value = float(min(few, many)) * 2 * len(kind) * len(kinds)
            if p_value < FALSE_ALARMS:
                clear[Habit(words, times, len(rounds), float(chance), p_value)] = signs
    found = _strongest(clear, np.tile(np.maximum(random, 0.001), (len(moves), 1)))
    if found and (cycle := _cycle(match.moves[seat])):
        words = "repeated the cycle " + ", ".join(SIGN_NAMES[sign] for sign in cycle)
        later, chance = len(moves) - len(cycle), float(random.max())
        return (replace(found[0], description=words, times=later, occasions=later, chance=chance),)
    return found


def _kinds(match: Match, seat: int) -> Iterator[Choices]:
    """The kinds of habit that are looked for, the simplest first. Each rests on the past alone."""
    rules = match.rules
    mine, theirs = (np.frombuffer(match.moves[s], np.uint8) for s in (seat, 1 - seat))
    names = list(enumerate(SIGN_NAMES[: rules.signs]))
    always = np.ones(len(mine), bool)
    relations = {
        "repeated": rules.pure > 0,
        "played what beats": rules.payoff.T > 0,
        "played what loses to": rules.payoff.T < 0,
    }
    for table in relations.values():
        # With four signs, some replies to rock have other chances than the rest, and are left out.
        table[~np.isclose(table @ rules.equilibrium, table[1] @ rules.equilibrium)] = False

    def before(values: NDArray[np.number], rounds: int = 1) -> NDArray[np.int64]:
        return np.concatenate([np.full(rounds, NONE), values.astype(int)])[: len(values)]

    def plays(when: str, occasions: Flags) -> Choices:
        return {f"played {n}{when}": occasions[:, None] & (rules.pure[s] > 0) for s, n in names}

    def reactions(what: str, earlier: NDArray[np.int64], occasions: Flags) -> Choices:
        known = (occasions & (earlier != NONE))[:, None]
        return {f"{verb} {what}": known & table[earlier] for verb, table in relations.items()}

    def joined(groups: Iterator[Choices]) -> Choices:
        return {words: signs for group in groups for words, signs in group.items()}

    last, its_last, result = before(mine), before(theirs), before(rules.payoff[mine, theirs])
    yield plays("", always)
    yield reactions("their own last move", last, always)
    yield reactions("the opponent's last move", its_last, always)
    yield joined(
        reactions(f"their own move after a {word}", last, result == payoff)
        for payoff, word in ((1, "win"), (0, "draw"), (-1, "loss"))
    )
    yield joined(plays(f" after {name}", last == sign) for sign, name in names)
    yield joined(plays(f" after the opponent's {name}", its_last == sign) for sign, name in names)
    yield joined(
        reactions(f"their own move of {lag} rounds before", before(mine, lag), always)
        for lag in range(2, LONGEST_CYCLE + 1)
    )
    yield joined(
        plays(f" after {x} and then {y}", (before(mine, 2) == a) & (last == b))
        for (a, x), (b, y) in product(names, repeat=2)
    )


def _strongest(clear: dict[Habit, Flags], chances: Distribution) -> tuple[Habit, ...]:
    """The habit that explains most, then the one that explains most of the rest, and so on.

    `chances[round, sign]` is what the habits so far lead one to expect.
    """
    from scipy.special import rel_entr

    found: list[Habit] = []
    while clear and len(found) < MAX_HABITS:
        chances /= chances.sum(axis=1, keepdims=True)
        odds, gains = {}, {}
        for habit, signs in clear.items():
            seen = np.array([habit.times, habit.occasions - habit.times])
            due = np.array([chances[signs].sum(), habit.occasions - chances[signs].sum()]) + 0.1
            gains[habit], odds[habit] = rel_entr(seen, due).sum(), (seen + 0.1) / due
        if found and max(gains.values()) < WORTH_TELLING:
            break
        found.append(best := next(h for h in gains if gains[h] >= 0.9 * max(gains.values())))
        chances[clear.pop(best)] *= odds[best][0] / odds[best][1]
    return tuple(found)


def _cycle(moves: bytes) -> bytes:
    """The shortest run of different signs that the moves repeat throughout, if there is one."""
    lengths = range(1, min(LONGEST_CYCLE, len(moves) // 2) + 1)
    cycle = next((moves[:n] for n in lengths if moves[n:] == moves[:-n]), b"")
    return cycle if len(cycle) > 1 else b""
