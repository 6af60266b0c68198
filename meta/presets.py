"""The ready-made ensembles."""

from meta.bandits import DirichletSampling
from meta.bank.bank import Bank
from meta.ensemble import Ensemble
from meta.evidence import Likeliest, TrustCounters
from meta.fallback import RandomFallback
from meta.mixer import Mixer
from meta.play_for_result import PlayForResult
from meta.pool import Source, Variants
from meta.selector_of_selectors import SelectorOfSelectors
from meta.selectors import TopRows
from meta.steer import Steer
from meta.trained import TrainedSelector
from policies.catalogue import CONTEST_BOTS, POLICIES, QUICK_POLICIES, Entry
from policies.famous.geometry import AntiGeometry, Geometry
from policies.famous.greenberg import Greenberg
from policies.policy import Policy
from policies.seed_search import SeedSearch
from policies.transforms import Counter


def named_policies(*names: str) -> list[Policy]:
    """The catalogue's policies with these names."""
    return [POLICIES[name].policy for name in names]


def champion_pool() -> list[Source]:
    """The predictor bank, and the counters of the famous bots and the fixed sequences."""
    known = named_policies(*CONTEST_BOTS, "geometry", "anti_geometry", "iocaine")
    known += [Greenberg(guessing=False), *named_policies("pi", "e", "de_bruijn")]
    return [Bank(), Variants(known, plain=False, strict=False, incremented=False)]


def champion_margin(weights: str | None = None) -> Policy:
    """The champion playing for points, for benchmarks that count them."""
    # Other ensembles hold counters of these bots, so their plays from our seat foretell theirs.
    countered = named_policies(
        "bumblepuppy4", "dllu1", "meta_fix", "bayes14", "testing_please_ignore"
    )
    selectors = Likeliest([TrainedSelector(weights), Mixer()])
    selector = Steer(TrustCounters(selectors), suspect=Geometry(), answer=AntiGeometry())
    return Ensemble([*champion_pool(), *countered, SeedSearch()], selector)


def champion(weights: str | None = None) -> Policy:
    """The strongest: a trained selector over the bank and the counters, playing to win.

    `weights` is the text of a file from `rps train`; by default, the shipped weights.
    """
    return PlayForResult(champion_margin(weights))


def classic_cascade(*pool: Variants) -> Policy:
    """Lucas Schnack's layers, with his settings, over a pool."""
    selectors = [
        TopRows(decay=0.5),
        TopRows(decay=0.8),
        TopRows(decay=0.8866),
        TopRows(decay=0.93),
        TopRows(decay=0.9762, drop=0.05, clip=True),
        TopRows(decay=0.988),
        TopRows(decay=0.99815, drop=0.1),
        TopRows(decay=1.0),
    ]
    return RandomFallback(Ensemble(list(pool), SelectorOfSelectors(selectors)))


def classic() -> Policy:
    """The classic cascade over every base policy and all its variants."""
    return classic_cascade(Variants(named_policies(*QUICK_POLICIES)))


def lean() -> Policy:
    """The classic cascade over Greenberg, geometry and every policy's counter."""
    return classic_cascade(
        Variants(named_policies("greenberg", "geometry"), counter=False),
        Variants(named_policies(*QUICK_POLICIES), plain=False),
    )


def bandit() -> Policy:
    """Dirichlet sampling over the contest bots, their counters and the counters of those."""
    bots = named_policies(*CONTEST_BOTS)
    counters = [Counter(bot) for bot in bots]
    return Ensemble([*bots, *counters, *map(Counter, counters)], DirichletSampling())


PRESETS = {
    preset.__name__: Entry(preset(), (preset.__doc__ or "").splitlines()[0])
    for preset in (champion, champion_margin, classic, lean, bandit)
}
DEFAULT = "champion"
