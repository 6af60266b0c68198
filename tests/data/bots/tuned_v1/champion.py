"""The original policy, unbeaten in a search of 1 trial by `rps tune`."""

from meta.bank.bank import Bank
from meta.ensemble import Ensemble
from meta.evidence import Likeliest, TrustCounters
from meta.mixer import Mixer
from meta.play_for_result import PlayForResult
from meta.pool import Variants
from meta.steer import Steer
from meta.trained import TrainedSelector
from policies.famous.contest import Bayes14, Bumblepuppy4, Dllu1, Io2, Lucker, MetaFix, TestingPleaseIgnore
from policies.famous.geometry import AntiGeometry, Geometry
from policies.famous.greenberg import Greenberg
from policies.famous.iocaine import Iocaine
from policies.seed_search import SeedSearch
from policies.sequences import DeBruijn, E, Pi

policy = PlayForResult(
    Ensemble(
        [
            Bank(),
            Variants(
                [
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
                    Greenberg(guessing=False),
                    Pi(),
                    E(),
                    DeBruijn(),
                ],
                plain=False,
                strict=False,
                incremented=False,
            ),
            Bumblepuppy4(),
            Dllu1(),
            MetaFix(),
            Bayes14(),
            TestingPleaseIgnore(),
            SeedSearch(),
        ],
        Steer(
            TrustCounters(Likeliest([TrainedSelector(None), Mixer()])),
            suspect=Geometry(),
            answer=AntiGeometry(),
        ),
    ),
)
