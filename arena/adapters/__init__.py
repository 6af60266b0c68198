"""Our players in other people's tools. Each adapter needs its extra only once it is used."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arena.adapters.gymnasium import RockPaperScissorsEnv
    from arena.adapters.openspiel import OpenSpielBot

__all__ = ["OpenSpielBot", "RockPaperScissorsEnv"]

_HOMES = {"OpenSpielBot": "openspiel", "RockPaperScissorsEnv": "gymnasium"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
