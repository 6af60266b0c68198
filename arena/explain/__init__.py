"""What happened in one match, and how each player could have been predicted."""

from arena.explain.explanation import Explanation
from arena.explain.study import explain, survey

__all__ = ["Explanation", "explain", "survey"]
