"""The ready-made ensembles."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from meta.bandits import DirichletSampling
from meta.bank.bank import Bank
from meta.ensemble import Ensemble
from meta.evidence import FirstThatPlays, Likeliest
from meta.fallback import RandomFallback
from meta.forecast_ensembles import ForecastEnsembles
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
from policies.famous.entries import MORE_ENTRIES
from policies.famous.geometry import AntiGeometry
from policies.famous.greenberg import Greenberg
from policies.policy import Policy, PolicyError, PolicyLike
from policies.seed_search import SeedSearch
from policies.transforms import Counter

Layer = Callable[..., Any]
# Steering loses rounds on purpose, so a retreat needs more evidence than by default.
CHAMPIONS_FALLBACK = partial(PlayForResult, suspicion=0.03, switch=0.00005, opening=4)


def named_policies(*names: str) -> list[Policy]:
    """The catalogue's policies with these names."""
    return [POLICIES[name].policy for name in names]


def champion_pool() -> list[Source | PolicyLike]:
    """The champion's rows: the bank, famous bots and their counters, sequences and seed search.

    >>> from meta import Ensemble, Mixer
    >>> mine = Ensemble(champion_pool(), Mixer())
    """
    # Ensembles hold these bots and their counters, so the bots run in both seats.
    famous = [*named_policies(*CONTEST_BOTS, "geometry", "iocaine"), Greenberg(guessing=False)]
    rarer = [*(entry() for entry in MORE_ENTRIES), AntiGeometry(), WhileItFits(DecisionTree())]
    return [
        Bank(),
        Variants(famous, strict=False, incremented=False, averaged=True),
        Variants(rarer, plain=False, strict=False, incremented=False),
        *map(Counter, named_policies("pi", "e", "de_bruijn")),
        SeedSearch(),
    ]


def champion(
    weights: str | None = None,
    *,
    pool: Sequence[Source | PolicyLike] = (),
    selectors: Sequence[SelectorLike] = (),
    models: Sequence[LearnerModel] = (),
    known: Iterable[PolicyLike] = (),
    rows: Sequence[Source | PolicyLike] | None = None,
    forecaster: SelectorLike | None = None,
    ensembles: Layer | None = ForecastEnsembles,
    steering: Layer | None = SteerLearners,
    fallback: Layer | None = CHAMPIONS_FALLBACK,
) -> Policy:
    """The strongest: it forecasts, counters and steers, and plays to win.

    Args:
        weights: The text of a file from `rps train`; by default, the shipped weights.
        pool: Policies and sources to add to its own.
        selectors: Selectors to add to its own. Each gains a say as its forecasts come true.
        models: Models of learners to add to its own, such as a `CountingLearner`.
        known: Bots that the opponent may be running, from `arena.load_policies`.
        rows: Policies and sources in place of `champion_pool()`.
        forecaster: A selector in place of the trained one.
        ensembles, steering, fallback: The layers, from the inside out. Each is a class or a
            function that is given the layer below it, or None to leave it out.

    >>> from meta import RandomFallback, TopRows
    >>> from policies import LinkNetwork
    >>> mine = champion(pool=[LinkNetwork()], selectors=[TopRows(decay=0.9)])
    >>> plainer = champion(steering=None, fallback=RandomFallback)
    """
    if weights is not None and forecaster is not None:
        raise PolicyError("weights are for the trained selector; give them or a forecaster")
    if models and not steering:
        raise PolicyError("models are for the steering layer; keep it, or give no models")
    for layer in (ensembles, steering, fallback):
        if layer is not None and not callable(layer):
            raise PolicyError(
                f"a layer is a class or a function that takes the layer below, not {layer!r:.60}; "
                "for other settings, give partial(PlayForResult, safe_chance=0.9) or the like"
            )
    # The network plays three signs only.
    trained = FirstThatPlays([TrainedSelector(weights), Mixer()])
    selector = trained if forecaster is None else as_forecaster(forecaster)
    if selectors:
        selector = Likeliest([selector, *map(as_forecaster, selectors)])
    if ensembles:
        selector = ensembles(selector)
    if steering:
        selector = steering(selector, models=list(models)) if models else steering(selector)
    own = champion_pool() if rows is None else rows
    policy = with_known(Ensemble([*own, *pool], selector), known)
    return fallback(policy) if fallback else policy


def champion_margin(weights: str | None = None, **changes: Any) -> Policy:
    """The champion playing for points, for benchmarks that count them.

    It is `champion` without its fallback.

    Args:
        weights, changes: As for `champion`.
    """
    changes.setdefault("fallback", None)
    return champion(weights, **changes)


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
