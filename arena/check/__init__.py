"""Whether Kaggle would accept a file."""

from arena.check.submission import check_submission
from arena.check.verdict import Check

__all__ = ["Check", "check_submission"]
