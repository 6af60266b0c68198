"""Playing, measuring and studying agents.

Each name is imported on first use, so that workers and `rps --help` start at once.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# Importing kaggle-environments, as checks and many bots do, would go online for a price list.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")

if TYPE_CHECKING:
    from arena import plots
    from arena.check import Check, check_submission
    from arena.errors import ArenaError
    from arena.explaining import Explanation, explain, survey
    from arena.league import (
        LEAGUE_SEEDS,
        LEARNER_SEEDS,
        league_opponent,
        learner_family,
        learner_opponent,
    )
    from arena.matches.limits import Limits
    from arena.matches.match import Match
    from arena.matches.referee import play_match
    from arena.play import Game
    from arena.players import load_player, load_policy
    from arena.players.named_pools import list_pools
    from arena.report import write_report
    from arena.results.comparison import Comparison, compare
    from arena.results.evaluation import Evaluation, evaluate
    from arena.results.stored import load_match, load_result
    from arena.results.tournament import Tournament, tournament
    from arena.training import train
    from arena.tuning.ablation import Ablation, ablate
    from arena.tuning.parameters import find_parameters
    from arena.tuning.result import Tuning
    from arena.tuning.search import tune
else:
    _HOMES = {
        "players.named_pools": ("list_pools",),
        "check": ("Check", "check_submission"),
        "errors": ("ArenaError",),
        "explaining": ("Explanation", "explain", "survey"),
        "league": (
            "LEARNER_SEEDS",
            "learner_family",
            "learner_opponent",
            "LEAGUE_SEEDS",
            "league_opponent",
        ),
        "matches.limits": ("Limits",),
        "matches.match": ("Match",),
        "matches.referee": ("play_match",),
        "play": ("Game",),
        "players": ("load_player", "load_policy"),
        "report": ("write_report",),
        "results.comparison": ("Comparison", "compare"),
        "results.evaluation": ("Evaluation", "evaluate"),
        "results.stored": ("load_match", "load_result"),
        "results.tournament": ("Tournament", "tournament"),
        "training": ("train",),
        "tuning.ablation": ("Ablation", "ablate"),
        "tuning.parameters": ("find_parameters",),
        "tuning.result": ("Tuning",),
        "tuning.search": ("tune",),
    }

    def __getattr__(name: str) -> object:
        if name == "plots":
            return import_module("arena.plots")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"arena.{home}"), name)
        raise AttributeError(f"module 'arena' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "LEAGUE_SEEDS",
    "LEARNER_SEEDS",
    "Ablation",
    "ArenaError",
    "Check",
    "Comparison",
    "Evaluation",
    "Explanation",
    "Game",
    "Limits",
    "Match",
    "Tournament",
    "Tuning",
    "ablate",
    "check_submission",
    "compare",
    "evaluate",
    "explain",
    "find_parameters",
    "league_opponent",
    "learner_family",
    "learner_opponent",
    "list_pools",
    "load_match",
    "load_player",
    "load_policy",
    "load_result",
    "play_match",
    "plots",
    "survey",
    "tournament",
    "train",
    "tune",
    "write_report",
]
