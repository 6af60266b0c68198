"""The contract for models of learners."""

from policies.part import Part
from policies.rules import Distribution, Rules


class LearnerModel(Part):
    """One or more guesses at how the opponent learns, for `SteerLearners`. Three signs only.

    For a learner that counts our moves, `CountingLearner` is quicker to write.

    `start` sets `priors`: each learner's name, and how likely it is beforehand. A common
    learner has 1. Each round `outlook` is called once, and then `update`.
    """

    priors: dict[str, float]

    def start(self, rules: Rules) -> None:
        """Begin a match. Overrides call this first, then reset their own state."""
        self.rules = rules

    def outlook(self) -> tuple[Distribution, Distribution]:
        """Two arrays, each with a line for each learner and a column for each sign.

        The first has the probabilities of its next move. The second has what each move of ours
        is worth against it, in points: this round's payoff, plus any gain in later rounds.
        """
        raise NotImplementedError(f"{self.label()} needs an outlook method")

    def update(self, mine: int, theirs: int) -> None:
        """Learn from the moves really played, as seen from our seat."""
