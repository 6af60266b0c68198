"""The ready-made ensembles."""

from collections.abc import Iterable, Sequence

from meta.bandits import DirichletSampling
from meta.bank.bank import Bank
from meta.ensemble import Ensemble
from meta.evidence import Likeliest, TrustCounters
from meta.fallback import RandomFallback
from meta.known import with_known
from meta.mixer import Mixer
from meta.play_for_result import PlayForResult
from meta.pool import Source, Variants
from meta.selector import SelectorLike
from meta.selector_forecast import as_forecaster
from meta.selector_of_selectors import SelectorOfSelectors
from meta.selectors import TopRows
from meta.steering.layer import SteerLearners
from meta.steering.models import LearnerModel
from meta.trained import TrainedSelector
from meta.while_it_fits import WhileItFits
from policies.catalogue import CONTEST_BOTS, POLICIES, QUICK_POLICIES, Entry
from policies.famous.decision_tree import DecisionTree
from policies.famous.greenberg import Greenberg
from policies.policy import Policy, PolicyLike
from policies.seed_search import SeedSearch
from policies.transforms import Counter


def named_policies(*names: str) -> list[Policy]:
    """The catalogue's policies with these names."""
    return [POLICIES[name].policy for name in names]


def champion_pool() -> list[Source | PolicyLike]:
    """The champion's rows: the bank, the counters of famous bots and sequences, and seed search.

    >>> from meta import Ensemble, Mixer
    >>> mine = Ensemble(champion_pool(), Mixer())
    """
    famous = named_policies(*CONTEST_BOTS, "geometry", "anti_geometry", "iocaine")
    famous += [Greenberg(guessing=False), WhileItFits(DecisionTree())]
    sequences = named_policies("pi", "e", "de_bruijn")
    counters = Variants(famous + sequences, plain=False, strict=False, incremented=False)
    # Other ensembles hold counters of these bots, so their plays from our seat foretell theirs.
    countered = named_policies(
        "bumblepuppy4", "dllu1", "meta_fix", "bayes14", "testing_please_ignore"
    )
    return [Bank(), counters, *countered, SeedSearch()]


def champion_margin(
    weights: str | None = None,
    *,
    pool: Sequence[Source | PolicyLike] = (),
    selectors: Sequence[SelectorLike] = (),
    models: Sequence[LearnerModel] = (),
    known: Iterable[PolicyLike] = (),
) -> Policy:
    """The champion playing for points, for benchmarks that count them.

    It is `champion` without its fallback.

    Args:
        weights, pool, selectors, models, known: As for `champion`.
    """
    # The mixer is for 4 and 5 signs. With three it adds nothing to the trained selector.
    forecasters = Likeliest([TrainedSelector(weights), Mixer()], first_only=True)
    if selectors:
        forecasters = Likeliest([forecasters, *map(as_forecaster, selectors)])
    selector = SteerLearners(TrustCounters(forecasters), list(models))
    return with_known(Ensemble([*champion_pool(), *pool], selector), known)


def champion(
    weights: str | None = None,
    *,
    pool: Sequence[Source | PolicyLike] = (),
    selectors: Sequence[SelectorLike] = (),
    models: Sequence[LearnerModel] = (),
    known: Iterable[PolicyLike] = (),
) -> Policy:
    """The strongest: it forecasts, counters and steers, and plays to win.

    Args:
        weights: The text of a file from `rps train`; by default, the shipped weights.
        pool: Policies and sources to add to its own.
        selectors: Selectors to add to its own. Each gains a say as its forecasts come true.
        models: Models of learners to add to its own, such as a `CountingLearner`.
        known: Bots that the opponent may be running, from `arena.load_policies`.

    >>> from meta import TopRows
    >>> from policies import LinkNetwork
    >>> mine = champion(pool=[LinkNetwork()], selectors=[TopRows(decay=0.9)])
    """
    policy = champion_margin(weights, pool=pool, selectors=selectors, models=models, known=known)
    # Steering loses rounds on purpose, so a retreat needs more evidence than by default.
    return PlayForResult(policy, suspicion=0.03, switch=0.00005, opening=4)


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
