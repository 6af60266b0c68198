"""Sentences on what a run can show, and on how many more games would show more."""

from arena.measuring.stats.intervals import CONFIDENCE, half_width
from arena.measuring.stats.paired import METRICS, MOST_ADVISED, upset
from arena.showing.text import counted


def precision(matches: int) -> str:
    """How well that many matches will tell a typical player's score."""
    reach = half_width(METRICS["score"].spread / 2**0.5, matches, 1)
    return f"That tells a score to about {min(reach, 0.5):.2g} either way."


def resolution(metric: str, pairs: int, rounds: int, confidence: float = CONFIDENCE) -> str:
    """The smallest difference that so many pairs of matches can show, between typical players."""
    reach = half_width(METRICS[metric].spread, pairs, upset(metric, rounds), confidence)
    return f"It can show a difference in {metric} of about {float(f'{reach:.2g}'):g} or more."


def more_games(played: int, needed: int | None, option: str = "--games") -> str:
    """What it would take to settle a question that `played` games left open."""
    if needed is None:
        return f"Even {MOST_ADVISED:,} pairs of matches would not settle it."
    return (
        f"About {counted(needed - played, 'more game')} against each opponent would settle it "
        f"({option} {needed})."
    )
