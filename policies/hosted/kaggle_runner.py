"""What Kaggle's runner gives to an agent, and how agents of other shapes are fitted to it."""

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from policies.rules import Rules

KAGGLE_SCORING = "kaggle_environments.envs.rps.utils"
CONTEST_LETTERS = ("R", "P", "S")
MOVES_PARAMETERS = {"mine", "theirs", "rules", "rng"}
HISTORY_PARAMETER = re.compile("moves|actions|hist|past")
KAGGLE_PARAMETERS = r"_*(o|ob|obs\w*)", r"_*(c|cfg|conf|config\w*)"
LETTER_PARAMETER = re.compile(r"(prev|last)\w*play\w*")


class Struct(dict[str, Any]):
    """An observation or a configuration, read and set by key or by attribute."""

    def __init__(self, **fields: Any) -> None:
        dict.update(self, fields)
        self.__dict__.update(fields)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = self.__dict__[name] = value


def kaggle_configuration(rules: Rules) -> dict[str, Any]:
    """The fields of a match's configuration."""
    return {
        "episodeSteps": rules.rounds + 1,
        "actTimeout": 1,
        "runTimeout": 1200,
        "signs": rules.signs,
        "tieRewardThreshold": rules.threshold,
        "agentTimeout": 60,
    }


def kaggle_score(left_move: int, right_move: int) -> float:
    """Kaggle's `get_score`: 1 if the left move wins, -1 if it loses."""
    gap = left_move - right_move
    return float(np.sign(gap if gap % 2 else -gap))


def has_kaggle_names(parameters: Sequence[str]) -> bool:
    """Whether a function's parameters are named like `(observation, configuration)`."""
    pairs = zip(KAGGLE_PARAMETERS, parameters, strict=False)
    return any(re.fullmatch(pattern, name.lower()) for pattern, name in pairs)


def plays_letters(name: str, parameters: Sequence[str]) -> bool:
    """Whether a function is of freeCodeCamp's kind, as `player(prev_play)` is."""
    if not parameters or has_kaggle_names(parameters) or MOVES_PARAMETERS & set(parameters):
        return False
    is_usual = name == "player" and not HISTORY_PARAMETER.search(parameters[0])
    return is_usual or bool(LETTER_PARAMETER.fullmatch(parameters[0]))


def parameters_of(function: Any) -> list[str]:
    """Their names. A compiled function, which does not tell, has none."""
    try:
        return list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return []


def fitted_agent(value: Any, name: str) -> Callable[..., Any]:
    """A Kaggle agent from a function, an object or its class, or freeCodeCamp's kind of either."""
    agent: Any = value() if inspect.isclass(value) else value
    parameters = parameters_of(agent)

    def in_letters(observation: Any) -> int:
        letter = agent(CONTEST_LETTERS[observation.lastOpponentAction] if observation.step else "")
        if letter not in CONTEST_LETTERS:
            raise ValueError(f"{name} returned {letter!r:.40}; the moves are R, P and S")
        return CONTEST_LETTERS.index(letter)

    if plays_letters(name, parameters):
        return in_letters
    # Kaggle counts the parameters of a plain function only.
    if len(parameters) == 1 and has_kaggle_names(parameters):
        return lambda observation: agent(observation)
    return agent
