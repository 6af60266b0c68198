"""What happened in one match or in many, and how each player could have been predicted."""

from arena.studying.explaining.explanation import Explanation
from arena.studying.explaining.many.review import Review
from arena.studying.explaining.study import explain, survey

__all__ = ["Explanation", "Review", "explain", "survey"]
