"""The rules, the policy contract, the transforms and the base policies."""

from policies.catalogue import CONTEST_BOTS, FAMOUS_BOTS, POLICIES
from policies.check import check_policy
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
from policies.kaggle_agent import KaggleBot
from policies.link_network import LinkNetwork
from policies.ngram import NGram, TransitionMatrix, TransitionTensor
from policies.policy import FunctionPolicy, Policy, PolicyError
from policies.rfind import LastMatch, RFind
from policies.rules import Rules
from policies.script import ContestScript
from policies.seed_search import SeedSearch
from policies.sequences import DeBruijn, E, Pi
from policies.simple import BeatLast, Constant, Copy, Random
from policies.transforms import Counter, Incremented, Strict, Wrapper

__all__ = [
    "CONTEST_BOTS",
    "FAMOUS_BOTS",
    "POLICIES",
    "AntiGeometry",
    "Bayes14",
    "BeatLast",
    "Bumblepuppy4",
    "Constant",
    "ContestScript",
    "Copy",
    "Counter",
    "DeBruijn",
    "DecisionTree",
    "Dllu1",
    "E",
    "Frequency",
    "FunctionPolicy",
    "Geometry",
    "Greenberg",
    "Incremented",
    "Io2",
    "Iocaine",
    "KaggleBot",
    "LastMatch",
    "LinkNetwork",
    "Lucker",
    "MetaFix",
    "NGram",
    "Pi",
    "Policy",
    "PolicyError",
    "RFind",
    "Random",
    "RandomForest",
    "Rules",
    "SeedSearch",
    "Strict",
    "TestingPleaseIgnore",
    "TransitionMatrix",
    "TransitionTensor",
    "WeightedFrequency",
    "Wrapper",
    "check_policy",
]
