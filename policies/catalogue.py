"""Every base policy by name. A new policy is one small class and one line here."""

from typing import NamedTuple

from policies.famous.contest import (
    Bayes14,
    Bumblepuppy4,
    Dllu1,
    Io2,
    Lucker,
    MetaFix,
    TestingPleaseIgnore,
)
from policies.famous.decision_tree import DecisionTree
from policies.famous.geometry import AntiGeometry, Geometry
from policies.famous.greenberg import Greenberg
from policies.famous.iocaine import Iocaine
from policies.forest import RandomForest
from policies.frequency import Frequency, WeightedFrequency
from policies.link_network import LinkNetwork
from policies.ngram import NGram, TransitionMatrix, TransitionTensor
from policies.policy import Policy
from policies.rfind import LastMatch, RFind
from policies.seed_search import SeedSearch
from policies.sequences import DeBruijn, E, Pi
from policies.simple import BeatLast, Constant, Copy, Random


class Entry(NamedTuple):
    """A policy, and the line that describes it in `rps list`."""

    policy: Policy
    summary: str


POLICIES: dict[str, Entry] = {
    "random": Entry(Random(), "plays the Nash equilibrium"),
    "rock": Entry(Constant(0), "always plays rock"),
    "paper": Entry(Constant(1), "always plays paper"),
    "scissors": Entry(Constant(2), "always plays scissors"),
    "copy": Entry(Copy(), "plays their last move"),
    "beat_last": Entry(BeatLast(), "beats their last move"),
    "frequency": Entry(Frequency(), "answers their move frequencies"),
    "weighted_frequency": Entry(WeightedFrequency(), "answers their commonest move of late"),
    "transition_matrix": Entry(TransitionMatrix(), "answers what followed their last move"),
    "transition_tensor": Entry(TransitionTensor(), "answers what followed the last round"),
    "ngram": Entry(NGram(), "answers what followed their last three moves"),
    "last_match": Entry(LastMatch(), "answers what last followed their last two moves"),
    "rfind_joint": Entry(RFind("joint"), "answers what followed the longest match of rounds"),
    "rfind_theirs": Entry(RFind("theirs"), "answers what followed the longest match of moves"),
    "random_forest": Entry(RandomForest(), "answers a forest's forecast from five rounds"),
    "pi": Entry(Pi(), "plays the digits of pi"),
    "e": Entry(E(), "plays the digits of e"),
    "de_bruijn": Entry(DeBruijn(), "cycles through a De Bruijn sequence"),
    "seed_search": Entry(SeedSearch(), "finds a small fixed seed and beats it (Taaha Khan)"),
    "link_network": Entry(LinkNetwork(), "links their recent moves to its own (Benjamin Auder)"),
    "bumblepuppy4": Entry(Bumblepuppy4(), "matches history at three lengths (Daniel Lu)"),
    "dllu1": Entry(Dllu1(), "matches history, or else plays at random (Daniel Lu)"),
    "meta_fix": Entry(MetaFix(), "weighs the latest two history matches (TeleZ)"),
    "io2": Entry(Io2(), "matches and votes, judged on five rounds (sdfsdf)"),
    "lucker": Entry(Lucker(), "matches and votes, favouring streaks (sdfsdf)"),
    "bayes14": Entry(Bayes14(), "naive Bayes over short contexts (pyfex)"),
    "testing_please_ignore": Entry(TestingPleaseIgnore(), "bayes14, longer contexts (Daniel Lu)"),
    "geometry": Entry(Geometry(), "learns a rotation in the complex plane (superant)"),
    "anti_geometry": Entry(AntiGeometry(), "counters geometry (robga)"),
    "iocaine": Entry(Iocaine(), "Iocaine Powder: second-guesses its guesses (Dan Egnor)"),
    "greenberg": Entry(Greenberg(), "Iocaine Powder with more predictors (Andrzej Nagorko)"),
    "decision_tree": Entry(DecisionTree(), "fits a tree in every round (Alexander Samarin)"),
}

CONTEST_BOTS = (
    "bumblepuppy4",
    "dllu1",
    "meta_fix",
    "io2",
    "lucker",
    "bayes14",
    "testing_please_ignore",
)
FAMOUS_BOTS = (*CONTEST_BOTS, "geometry", "anti_geometry", "iocaine", "greenberg")
# A move of the decision tree takes a hundred times as long as the others'.
QUICK_POLICIES = tuple(name for name in POLICIES if name != "decision_tree")
