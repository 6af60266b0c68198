"""Generated opponents: the league, the learners, and sparring ensembles."""

from arena.league.learners import LEARNER_SEEDS, learner_family, learner_opponent
from arena.league.opponents import LEAGUE_SEEDS, league_opponent

__all__ = ["LEAGUE_SEEDS", "LEARNER_SEEDS", "league_opponent", "learner_family", "learner_opponent"]
