"""Training the trained selector."""

from arena.training.result import Training
from arena.training.schedule import train
from arena.training.weights import with_weights

__all__ = ["Training", "train", "with_weights"]
