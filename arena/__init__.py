"""Playing, measuring and studying agents.

Each name is imported on first use, so that workers and `rps --help` start at once.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# Importing kaggle-environments, as checks and many bots do, would go online for a price list.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")

if TYPE_CHECKING:
    from arena import adapters, plots
    from arena.check import Check, check_submission
    from arena.counters.loading import load_policies
    from arena.counters.measuring import Counters, measure_counters
    from arena.errors import ArenaError
    from arena.explaining import Explanation, Review, explain, survey
    from arena.lab.ranking import rank
    from arena.lab.rankings import Ranking
    from arena.lab.screening import screen
    from arena.lab.screenings import Screening
    from arena.lab.traces import Trace
    from arena.lab.tracing import trace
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
    from arena.training import Training, train, with_weights
    from arena.tuning.ablation import Ablation, ablate
    from arena.tuning.parameters import find_parameters
    from arena.tuning.result import Tuning
    from arena.tuning.search import tune
else:
    _HOMES = {
        "check": ("Check", "check_submission"),
        "counters.loading": ("load_policies",),
        "counters.measuring": ("Counters", "measure_counters"),
        "errors": ("ArenaError",),
        "explaining": ("Explanation", "Review", "explain", "survey"),
        "lab.ranking": ("rank",),
        "lab.rankings": ("Ranking",),
        "lab.screening": ("screen",),
        "lab.screenings": ("Screening",),
        "lab.traces": ("Trace",),
        "lab.tracing": ("trace",),
        "league": (
            "LEAGUE_SEEDS",
            "LEARNER_SEEDS",
            "league_opponent",
            "learner_family",
            "learner_opponent",
        ),
        "matches.limits": ("Limits",),
        "matches.match": ("Match",),
        "matches.referee": ("play_match",),
        "play": ("Game",),
        "players": ("load_player", "load_policy"),
        "players.named_pools": ("list_pools",),
        "report": ("write_report",),
        "results.comparison": ("Comparison", "compare"),
        "results.evaluation": ("Evaluation", "evaluate"),
        "results.stored": ("load_match", "load_result"),
        "results.tournament": ("Tournament", "tournament"),
        "training": ("Training", "train", "with_weights"),
        "tuning.ablation": ("Ablation", "ablate"),
        "tuning.parameters": ("find_parameters",),
        "tuning.result": ("Tuning",),
        "tuning.search": ("tune",),
    }

    def __getattr__(name: str) -> object:
        if name in ("adapters", "plots"):
            return import_module(f"arena.{name}")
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
    "Counters",
    "Evaluation",
    "Explanation",
    "Game",
    "Limits",
    "Match",
    "Ranking",
    "Review",
    "Screening",
    "Tournament",
    "Trace",
    "Training",
    "Tuning",
    "ablate",
    "adapters",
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
    "load_policies",
    "load_policy",
    "load_result",
    "measure_counters",
    "play_match",
    "plots",
    "rank",
    "screen",
    "survey",
    "tournament",
    "trace",
    "train",
    "tune",
    "with_weights",
    "write_report",
]
