"""What a game gives away about a person, in sentences that they can check against the moves."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.running.match import Match
from arena.showing.text import counted
from policies.rules import SIGN_NAMES

RECENT_ROUNDS = 30
MOST_HABITS = 5
FALSE_ALARMS = 0.05
"""How often, at most, one look at random play finds a habit."""

Flags = NDArray[np.bool_]
Situations = dict[str, Flags]
Choices = dict[str, tuple[Flags, float]]
"""For each choice, the rounds in which it was made, and its chance in random play."""


class Tendency(NamedTuple):
    """A choice made in `times` of a situation's `occasions`, `excess` more than luck would give."""

    situation: str
    choice: str
    times: int
    occasions: int
    excess: float

    def __str__(self) -> str:
        share = self.times / self.occasions
        how = "" if share >= 0.9 else "usually " if share > 0.5 else "often "
        words = f"{self.situation} you {how}{self.choice}".strip()
        return f"{words[0].upper()}{words[1:]} ({self.times} of {self.occasions} times)."


def lessons(match: Match, at_random: Sequence[bool]) -> list[str]:
    """Seat 0's habits, and whether seat 1 profits by them.

    `at_random` marks the rounds in which seat 1 says that it played at random. Nothing else is
    taken on its word, so this holds for any opponent.
    """
    if not match.rounds:
        return ["Nothing: no round was played."]
    name, habits = match.players[1], [str(habit) for habit in tendencies(match)]
    no_habit = f"No simple habit of yours stands out in {counted(match.rounds, 'round')}."
    if match.rounds > 1 and len(set(match.moves[1])) == 1:
        sign = SIGN_NAMES[match.moves[1][0]]
        lines = [f"Nothing that shows: {name} has played {sign} in every round."]
        unused = [f"Another opponent could notice this: {h[0].lower()}{h[1:]}" for h in habits[:1]]
        return lines + unused + habits[1:]
    lines = [*(habits or [no_habit]), _profit(match, at_random)]
    if at_random[-1]:
        recent = at_random[-RECENT_ROUNDS:]
        lines.append(
            f"It chose to play at random in {sum(recent)} of the last "
            f"{counted(len(recent), 'round')}, which gives nothing away."
        )
    return [line for line in lines if line]


def tendencies(match: Match) -> list[Tendency]:
    """Seat 0's habits beyond luck, all of one kind: the simplest that explains about the most."""
    kinds = list(_kinds(match))
    found = [list(_beyond_luck(*kind, FALSE_ALARMS / len(kinds))) for kind in kinds]
    explained = [sum(habit.excess for habit in habits) for habits in found]
    best = next(h for h, e in zip(found, explained, strict=True) if e >= 0.9 * max(explained))
    clearest = sorted(best, key=lambda habit: -habit.excess)[:MOST_HABITS]
    return [habit for habit in best if habit in clearest]


def _kinds(match: Match) -> Iterator[tuple[Situations, Choices]]:
    """The kinds of habit that are looked for, the simplest first."""
    yours, theirs = (np.frombuffer(moves, np.uint8) for moves in match.moves)
    signs, chance = list(enumerate(SIGN_NAMES[: match.rules.signs])), 1 / match.rules.signs

    def before(values: NDArray[np.integer], rounds: int = 1) -> NDArray[np.int64]:
        """Each round's earlier value, or 9, which is no move or result, where there is none."""
        return np.concatenate([np.full(rounds, 9), values])[: len(values)]

    last, earlier, its_last = before(yours), before(yours, 2), before(theirs)
    plays = {f"play {name}": (yours == sign, chance) for sign, name in signs}
    stays = {
        "play the same sign again": (yours == last, chance),
        "change your sign": (yours != last, 1 - chance),
    }
    results = {1: "after a win", 0: "after a draw", -1: "after a loss"}
    yield {"": np.ones(len(yours), bool)}, plays
    yield {f"after {name}": last == sign for sign, name in signs}, plays
    yield {f"after it plays {name}": its_last == sign for sign, name in signs}, plays
    yield {"after each round": last != 9}, stays
    yield {words: before(match.payoffs) == result for result, words in results.items()}, stays
    pairs = product(signs, repeat=2)
    yield (
        {f"after {x} and then {y}": (earlier == a) & (last == b) for (a, x), (b, y) in pairs},
        plays,
    )


def _beyond_luck(situations: Situations, choices: Choices, risk: float) -> Iterator[Tendency]:
    """Each situation's clearest choice, if it is clear after allowing for all that were tried."""
    for situation, rounds in situations.items():
        occasions, tried = int(rounds.sum()), []
        for choice, (made, chance) in choices.items():
            times = int(made[rounds].sum())
            habit = Tendency(situation, choice, times, occasions, times - chance * occasions)
            tried.append((_luck(times, occasions, chance), habit))
        luck, habit = min(tried)
        if luck < risk / len(situations) / len(choices):
            yield habit


def _profit(match: Match, at_random: Sequence[bool]) -> str:
    """Whether seat 1 won more than luck gives, in the latest rounds in which it tried to."""
    tried = match.payoffs[~np.array(at_random)][-RECENT_ROUNDS:]
    if not tried.size:
        return ""
    name, won, lost = match.players[1], int((tried < 0).sum()), int((tried > 0).sum())
    which = " that it did not play at random" * any(at_random)
    record = f"it won {won} and lost {lost} of the last {counted(tried.size, 'round')}{which}"
    if _luck(won, won + lost, 0.5) < FALSE_ALARMS / 2:
        verb = "beat" if at_random[-1] else "is beating"
        return f"{name} {verb} you by more than luck: {record}."
    return f"Nothing shows yet that {name} can read you: {record}."


def _luck(times: int, occasions: int, chance: float) -> float:
    """The chance of at least that many."""
    from scipy.special import bdtrc

    return float(bdtrc(times - 1, occasions, chance)) if times else 1.0
