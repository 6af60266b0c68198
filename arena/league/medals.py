"""Sparring partners: the designs of three medal-winning Kaggle ensembles, from our own parts.

They follow the designs in outline. The numbers, and the members that we lack, are our choices.
"""

from random import Random

from arena.league.families import relative
from arena.league.fitted import Forest
from arena.league.medal_selectors import BestOfLate, NineScores, TakingTurns
from arena.league.players import Responder
from arena.league.wrappers import Named, RandomByMargin
from meta.bandits import DirichletSampling
from meta.ensemble import Ensemble
from meta.pool import Variants
from meta.selector_of_selectors import SelectorOfSelectors
from meta.selectors import TopRows
from policies.catalogue import CONTEST_BOTS, POLICIES, Entry
from policies.famous.decision_tree import DecisionTree
from policies.policy import Policy
from policies.transforms import Counter

# The originals refit in every round, which would make a match ten times as slow.
TREE_REFIT = 25


def _bots(*names: str) -> list[Policy]:
    return [POLICIES[name].policy for name in names]


def _with_counters(members: list[Policy]) -> list[Variants]:
    return [Variants(members, strict=False, incremented=False)]


def medal_22nd() -> Policy:
    """Two selectors take turns over 16 contest bots and their counters."""
    members = _bots(*CONTEST_BOTS) + [relative(Random(f"medal:{seed}")) for seed in range(9)]
    decayed = [TopRows(decay, weights=(1,)) for decay in (0.7, 0.85, 0.93, 0.97, 0.995)]
    selector = TakingTurns([SelectorOfSelectors(decayed), DirichletSampling()], rounds=50)
    return RandomByMargin(Ensemble(_with_counters(members), selector), margin=-30, most=0.5)


def medal_hydra() -> Policy:
    """14 public bots and their counters vote by nine scores."""
    trees = [DecisionTree(TREE_REFIT), Responder(Forest(["theirs", "mine"], 5, 400, 4), 50)]
    others = _bots("geometry", "greenberg", "iocaine", "rfind_joint", "last_match", *CONTEST_BOTS)
    return Ensemble(_with_counters(trees + others), NineScores())


def medal_bronze() -> Policy:
    """The best of ten members over ten rounds, more random the further it leads."""
    countered = [DecisionTree(TREE_REFIT), *_bots("rfind_joint", "io2", "geometry")]
    members = [*_bots("transition_matrix", "last_match"), *countered, *map(Counter, countered)]
    return RandomByMargin(Ensemble(members, BestOfLate(10)), margin=60, most=0.9)


MEDAL_ENSEMBLES = {
    design.__name__: Entry(Named(design(), design.__name__), design.__doc__ or "")
    for design in (medal_22nd, medal_hydra, medal_bronze)
}
