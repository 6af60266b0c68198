"""The original policy, unbeaten in a search of 1 trial by `rps tune`."""

from meta.ensemble import Ensemble
from meta.fallback import RandomFallback
from meta.pool import Variants
from meta.selector_of_selectors import SelectorOfSelectors
from meta.selectors import TopRows
from policies.famous.contest import Bayes14, Bumblepuppy4, Dllu1, Io2, Lucker, MetaFix, TestingPleaseIgnore
from policies.famous.geometry import AntiGeometry, Geometry
from policies.famous.greenberg import Greenberg
from policies.famous.iocaine import Iocaine
from policies.forest import RandomForest
from policies.frequency import Frequency, WeightedFrequency
from policies.link_network import LinkNetwork
from policies.ngram import NGram, TransitionMatrix, TransitionTensor
from policies.rfind import LastMatch, RFind
from policies.seed_search import SeedSearch
from policies.sequences import DeBruijn, E, Pi
from policies.simple import BeatLast, Constant, Copy, Random

policy = RandomFallback(
    Ensemble(
        [
            Variants(
                [
                    Random(),
                    Constant(0),
                    Constant(1),
                    Constant(2),
                    Copy(),
                    BeatLast(),
                    Frequency(),
                    WeightedFrequency(),
                    TransitionMatrix(),
                    TransitionTensor(),
                    NGram(),
                    LastMatch(),
                    RFind('joint'),
                    RFind('theirs'),
                    RandomForest(),
                    Pi(),
                    E(),
                    DeBruijn(),
                    SeedSearch(),
                    LinkNetwork(),
                    Bumblepuppy4(),
                    Dllu1(),
                    MetaFix(),
                    Io2(),
                    Lucker(),
                    Bayes14(),
                    TestingPleaseIgnore(),
                    Geometry(),
                    AntiGeometry(),
                    Iocaine(),
                    Greenberg(),
                ],
            ),
        ],
        SelectorOfSelectors(
            [
                TopRows(decay=0.5),
                TopRows(decay=0.8),
                TopRows(decay=0.8866),
                TopRows(decay=0.93),
                TopRows(decay=0.9762, drop=0.05, clip=True),
                TopRows(decay=0.988),
                TopRows(decay=0.99815, drop=0.1),
                TopRows(decay=1.0),
            ],
        ),
    ),
)
