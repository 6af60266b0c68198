"""What happened in one match or in many, and how each player could have been predicted."""

from arena.explaining.explanation import Explanation
from arena.explaining.many.review import Review
from arena.explaining.many.survey import survey
from arena.explaining.study import explain

__all__ = ["Explanation", "Review", "explain", "survey"]
