"""The default preset as a ready Kaggle agent."""

from functools import cache
from typing import Any

from agent.runtime import KaggleAgent, make_agent


def agent(observation: Any, configuration: Any) -> int:
    """Play the default preset. Pass this function to kaggle-environments.

    Args:
        observation: Kaggle's, with `step` and `lastOpponentAction`.
        configuration: Kaggle's, with `signs` and `episodeSteps`.
    """
    return _default_agent()(observation, configuration)


@cache
def _default_agent() -> KaggleAgent:
    # The presets import every policy, which `import agent` should not wait for.
    from meta.presets import DEFAULT, PRESETS

    return make_agent(PRESETS[DEFAULT].policy)
