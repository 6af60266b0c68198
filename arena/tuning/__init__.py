"""Searching a policy's parameters."""

from arena.tuning.parameters import find_parameters
from arena.tuning.result import Tuning
from arena.tuning.search import tune

__all__ = ["Tuning", "find_parameters", "tune"]
