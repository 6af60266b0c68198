"""Training the trained selector."""

from arena.training.schedule import train

__all__ = ["train"]
