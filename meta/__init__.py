"""The layers that make one policy out of many."""

from meta.bandits import DirichletSampling, MostWins, ThompsonSampling
from meta.bank.bank import Bank
from meta.ensemble import Ensemble
from meta.evidence import FirstThatPlays, Likeliest, TrustCounters
from meta.fallback import RandomFallback
from meta.forecast_ensembles import ForecastEnsembles
from meta.forecaster import Forecaster
from meta.known import KnownBots, with_known
from meta.mixer import Mixer
from meta.models.features import round_features, row_features
from meta.models.fitted import FittedModel
from meta.odds import chance_of_winning
from meta.play_for_result import PlayForResult
from meta.pool import RowLabel, Source, Variants
from meta.presets import PRESETS, bandit, champion, champion_margin, champion_pool, classic, lean
from meta.scoring import DecayedScores
from meta.selector import FunctionSelector, Selector
from meta.selector_of_selectors import SelectorOfSelectors
from meta.selectors import TopRows, WeightedVote
from meta.steer import Steer
from meta.steering.counting import CountingLearner
from meta.steering.layer import SteerLearners
from meta.steering.models import LearnerModel
from meta.trained import TrainedSelector

__all__ = [
    "PRESETS",
    "Bank",
    "CountingLearner",
    "DecayedScores",
    "DirichletSampling",
    "Ensemble",
    "FirstThatPlays",
    "FittedModel",
    "ForecastEnsembles",
    "Forecaster",
    "FunctionSelector",
    "KnownBots",
    "LearnerModel",
    "Likeliest",
    "Mixer",
    "MostWins",
    "PlayForResult",
    "RandomFallback",
    "RowLabel",
    "Selector",
    "SelectorOfSelectors",
    "Source",
    "Steer",
    "SteerLearners",
    "ThompsonSampling",
    "TopRows",
    "TrainedSelector",
    "TrustCounters",
    "Variants",
    "WeightedVote",
    "bandit",
    "champion",
    "champion_margin",
    "champion_pool",
    "chance_of_winning",
    "classic",
    "lean",
    "round_features",
    "row_features",
    "with_known",
]
