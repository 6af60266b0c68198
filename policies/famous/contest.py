"""Seven bots from RPSContest, as settings of the two machines."""

from policies.famous.bayes import BayesStream, NaiveBayes
from policies.famous.guessers import CountProduct, DoubleMatches, GappedMatch, Matches, WindowVotes
from policies.famous.matching import HistoryMatcher
from policies.famous.tables import RecentResults, ScoreTable


def direct_and_own(*tables: ScoreTable) -> list[ScoreTable]:
    """Each table, followed by its twin that scores against my own moves."""
    return [twin for table in tables for twin in (table, table.replace(own=True))]


class Bumblepuppy4(HistoryMatcher):
    """Daniel Lu's bumblepuppy4: matches at three lengths, and a gapped one."""

    def __init__(self) -> None:
        super().__init__(
            guessers=[
                Matches([50, 20, 6], missing="keep"),
                GappedMatch(6, length_from="mine", reverse=True),
            ],
            tables=direct_and_own(
                ScoreTable(0.8, hit=3, anti=-3, start=3),
                ScoreTable(1, hit=3, reset="anti", start=3),
            ),
            meta=ScoreTable(0.96, hit=3, anti=-3, start=3),
            unsure_below=0,
            when_unsure="frequency",
        )


class Dllu1(HistoryMatcher):
    """Daniel Lu's dllu1: short matches, with random play at first and while nothing works."""

    def __init__(self) -> None:
        super().__init__(
            guessers=[Matches([8], missing="last"), GappedMatch(8), CountProduct()],
            tables=direct_and_own(
                ScoreTable(0.9, hit=3, anti=-3, start=5),
                ScoreTable(0.87, hit=3.3, tie=-1.2, anti=-2.3, start=5),
                ScoreTable(1, hit=3, reset="anti", start=5),
            ),
            meta=ScoreTable(0.96, hit=0.96, anti=-0.96, start=[5, 2, 5, 2, 4, 2]),
            unsure_below=0.07,
            opening=(3, 40),
        )


class MetaFix(HistoryMatcher):
    """TeleZ's meta_fix: weighs the latest two occurrences of each match."""

    def __init__(self) -> None:
        super().__init__(
            guessers=[DoubleMatches([20], ["theirs", "mine", "joint"])],
            shifts=(1, 2),
            tables=direct_and_own(
                ScoreTable(0.8, hit=1.3, tie=-0.3), ScoreTable(0.8), ScoreTable(0.5)
            ),
            meta=ScoreTable(0.9),
        )


class Io2(HistoryMatcher):
    """sdfsdf's IO2_fightinguuu: matches and votes, judged on the last five rounds alone."""

    def __init__(self) -> None:
        super().__init__(
            guessers=[Matches([20]), WindowVotes([10, 20, 60], swapped=True)],
            tables=[],
            meta=RecentResults(5),
            unsure_below=1,
            when_unsure="frequency",
            tie_chance=1 / 3,
        )


class Lucker(HistoryMatcher):
    """sdfsdf's "Are you a lucker?": matches and votes, in tables that favour streaks."""

    def __init__(self) -> None:
        steady, own_steady, streak, own_streak, lenient, own_lenient = direct_and_own(
            ScoreTable(0.8, hit=3, tie=-3, anti=-3, start=3),
            ScoreTable(1, hit=3, reset="miss", start=3),
            ScoreTable(0.8, hit=3, tie=-3, anti=-3, reset="other miss", start=3),
        )
        super().__init__(
            guessers=[Matches([20]), WindowVotes([10, 20, 60])],
            tables=[steady, streak, own_steady, own_streak, lenient, own_lenient],
            meta_shifts=(1, 2),
            meta=ScoreTable(0.9, hit=3, reset="miss", start=3),
        )


class Bayes14(NaiveBayes):
    """pyfex's bayes14: naive Bayes over contexts of up to five rounds."""

    def __init__(self) -> None:
        super().__init__(
            [
                BayesStream("joint", conditional=True),
                BayesStream("theirs"),
                BayesStream("mine", borrows_streak=True),
            ]
        )


class TestingPleaseIgnore(NaiveBayes):
    """Daniel Lu's testing_please_ignore: bayes14 with longer contexts of each player's moves."""

    __test__ = False  # pytest would collect it for its name

    def __init__(self) -> None:
        super().__init__(
            [
                BayesStream("joint", conditional=True, crossed=True),
                BayesStream("theirs", longest=10, step=2),
                BayesStream("mine", longest=10, step=2),
            ]
        )
