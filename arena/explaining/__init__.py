"""What happened in one match, and how each player could have been predicted."""

from arena.explaining.explanation import Explanation
from arena.explaining.study import explain, survey

__all__ = ["Explanation", "explain", "survey"]
