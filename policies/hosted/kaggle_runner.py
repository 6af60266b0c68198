"""What Kaggle's runner gives to an agent."""

from typing import Any

import numpy as np

KAGGLE_SCORING = "kaggle_environments.envs.rps.utils"


class Struct(dict[str, Any]):
    """An observation or a configuration, read and set by key or by attribute."""

    def __init__(self, **fields: Any) -> None:
        dict.update(self, fields)
        self.__dict__.update(fields)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = self.__dict__[name] = value


def kaggle_score(left_move: int, right_move: int) -> float:
    """Kaggle's `get_score`: 1 if the left move wins, -1 if it loses."""
    gap = left_move - right_move
    return float(np.sign(gap if gap % 2 else -gap))
