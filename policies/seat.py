"""A policy at the table: seeded, started, and turned into moves."""

import numpy as np

from policies.policy import PolicyLike, checked_distribution, started
from policies.rules import Distribution, Rules


def sample_move(distribution: Distribution, rng: np.random.Generator) -> int:
    """Draw a move, as a built-in `int`. Ten times as fast as `rng.choice`."""
    remaining = rng.random()
    for move, chance in enumerate(distribution.tolist()):
        remaining -= chance
        if remaining < 0:
            return move
    return int(distribution.argmax())


class Seat:
    """One policy playing one match.

    The arena and the Kaggle agent both play through this, so a seed gives the same
    moves in each.

    Args:
        policy: The policy or function. A started clone of it is `self.policy`.
        rules: The match's settings.
        seed: The seed of all its random draws. By default the operating system supplies one.

    >>> seat = Seat(lambda mine, theirs: theirs[-1] if theirs else 0, Rules())
    >>> seat.update(seat.move(), theirs=2)
    >>> seat.move()
    2
    """

    def __init__(self, policy: PolicyLike, rules: Rules, seed: int | None = None) -> None:
        self.rules = rules
        self.rng = np.random.default_rng(seed)
        self.policy = started(policy, rules, self.rng)

    def move(self) -> int:
        """Draw the next move, from what is then `self.chances`. Call it once a round."""
        self.chances = checked_distribution(self.policy.predict(), self.rules, self.policy)
        return sample_move(self.chances, self.rng)

    def update(self, mine: int, theirs: int) -> None:
        """Tell the policy what was played."""
        self.policy.update(mine, theirs)
