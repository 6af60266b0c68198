"""What many kinds of ensemble would play next, if they held the pool's rows as their members.

Three chances that sum to 1 are kept as one complex number, a *point*: each move is a corner of a
triangle around 0, random play is 0, and shifting a move is a turn by a third of the circle.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from meta.bank.bank import Bank
from meta.bank.rows import BankRow, LeaderRow, PatternRow
from meta.bank.streams import PLAIN_STREAMS
from meta.pool import RowLabel
from policies.rules import Distribution, Rules

Points = NDArray[np.complex64]
MOVE_CORNERS = np.exp(2j * np.pi / 3 * np.arange(3)).astype(np.complex64)

MEMBER_SETS = (
    "bots and their counters",
    "bots",
    "leaders",
    "counters of leaders",
    "history matches",
    "other patterns",
)
VOTE_DECAYS = (0.8, 0.92, 0.998)
# A member's say is `exp(greed * credit)`, with the credit in standard deviations of luck. A low
# greed is like the mean of a Dirichlet or Beta draw, and a high one like following the top few.
VOTE_GREEDS = (1.0, 2.5)
VOTE_KINDS = (
    *(
        f"{shifts}, greed {greed}, decay {decay}"
        for shifts, greed, decay in product(("unshifted", "shifted"), VOTE_GREEDS, VOTE_DECAYS)
    ),
    "equal say",
)
VOTE_NAMES = tuple(
    f"a vote of {members} ({kind})" for kind in VOTE_KINDS for members in MEMBER_SETS
)
LARGEST_CREDIT = 8.0


@cache
def _bank_rows() -> dict[str, BankRow]:
    bank = Bank()
    bank.start(Rules(), np.random.default_rng(0))
    return {row.label(): row for row in bank.descriptions}


def _membership(label: RowLabel, names: set[str]) -> tuple[list[str], int]:
    """The sets that a row is in, and the shift that takes it to that member's play."""
    row = _bank_rows().get(label.name)
    if isinstance(row, LeaderRow):
        return (["leaders"], -1) if row.scoring.theirs else (["counters of leaders"], 1)
    if row:
        is_match = row.method == "match" and row.stream in PLAIN_STREAMS
        return ["history matches" if is_match else "other patterns"], (-1, 1)[
            row.player == "theirs"
        ]
    if label.counter:
        in_both_seats = label.name.removeprefix("Counter(").removesuffix(")") in names
        return ["bots", *["bots and their counters"] * in_both_seats], -1
    return ["bots and their counters"] * (f"Counter({label.name})" in names), 1


def row_kind(label: RowLabel) -> str:
    """What a row has in common with others that an ensemble would hold, or lack, together."""
    row = _bank_rows().get(label.name)
    if not isinstance(row, PatternRow):
        return "leaders" if row else label.name
    traits = {
        "of changes": row.stream not in PLAIN_STREAMS,
        "picked": row.pick is not None,
        "fading": row.decay < 1 and row.stream in PLAIN_STREAMS,
        "deep": row.method == "counts" and row.length > 1 and row.stream in PLAIN_STREAMS,
    }
    return ", ".join([f"{row.player} by {row.method}", *filter(traits.get, traits)])


class Votes:
    """Credits every member from the opponent's seat, and lets each set of members vote.

    Which member an ensemble follows is chaotic, so a copy of its selector is soon wrong. A vote by
    the members' credits is smooth, and forecasts all such selectors a little. The rows of each of
    the `kinds` also vote among themselves, with equal say.
    """

    def __init__(self, labels: Sequence[RowLabel], kinds: Sequence[str] = ()) -> None:
        names = {label.name for label in labels}
        sets, shifts = zip(*(_membership(label, names) for label in labels), strict=True)
        self._sets = np.array([[name in each for each in sets] for name in MEMBER_SETS], np.float32)
        self._turns = MOVE_CORNERS.take(shifts)
        of_kinds = np.array(kinds, str)[:, None] == np.array([row_kind(label) for label in labels])
        equals = np.vstack([self._sets, of_kinds])
        self._equal_says = equals / np.maximum(equals.sum(axis=1, keepdims=True), 1)
        self._tallied = np.ones((3, 1, len(labels)), np.float32)
        self._credits = np.zeros((len(VOTE_DECAYS), 3, len(labels)), np.float32)
        self._decays = np.array(VOTE_DECAYS, np.float32)[:, None, None]
        self._variances = np.full_like(self._decays, 1e-6)
        self._greeds = np.array(VOTE_GREEDS, np.float32)[:, None]
        # For each move of ours: a shifted member's payoff in deviations, from its point's parts.
        turned = 2**0.5 * np.outer(MOVE_CORNERS.conj(), MOVE_CORNERS)
        self._payoffs = list(np.stack([turned.imag, turned.real], axis=-1))

    def read(self, rows: Distribution) -> Points:
        """The opponent's next move by each of `VOTE_NAMES`, and then by each kind."""
        plays = rows.astype(np.float32).dot(MOVE_CORNERS) * self._turns
        self._tallied[0], self._tallied[1] = plays.real, plays.imag
        tallied = (self._tallied * self._sets).reshape(-1, len(rows))
        credits = (self._credits / np.sqrt(self._variances)).clip(-LARGEST_CREDIT, LARGEST_CREDIT)
        say = np.exp(self._greeds * credits.ravel()).reshape(-1, len(rows))
        sums = say.dot(tallied.T).reshape(-1, 3, 3, len(MEMBER_SETS))
        points, totals = sums[:, :, 0] + 1j * sums[:, :, 1], sums[:, :, 2] + 1e-30
        unshifted = points[:, 0] / totals[:, 0]
        shifted = MOVE_CORNERS.dot(points) / totals.sum(axis=1)
        equal = self._equal_says.dot(plays.view(np.float32).reshape(-1, 2)).view(np.complex64)
        return np.concatenate([unshifted, shifted, equal], axis=None)

    def update(self, mine: int) -> None:
        """Credit the members' plays, as last read, against our move."""
        self._credits *= self._decays
        self._credits += self._payoffs[mine].dot(self._tallied[:2, 0])
        self._variances = self._variances * self._decays**2 + 1
