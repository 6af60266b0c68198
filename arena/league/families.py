"""The league's families. Each draws one opponent's settings from the dice."""

from collections.abc import Callable
from random import Random

from arena.league import draws
from arena.league.draws import PLAIN_STREAMS, between, decay, some
from arena.league.forecasters import Markov, MarkovMixture, MoveModel
from arena.league.guessers import LikeliestGuess, PastGuesser, Recent
from arena.league.players import Cycle, Flattener, Geometric, MetaPredictor, MoveTable, Responder
from arena.league.wrappers import Noisy, Switching
from meta.bandits import DirichletSampling, ThompsonSampling
from meta.ensemble import Ensemble
from meta.pool import Variants
from meta.selectors import TopRows, WeightedVote
from policies.famous.bayes import BayesStream, NaiveBayes
from policies.famous.contest import Bayes14, Bumblepuppy4, Dllu1, Io2, Lucker, MetaFix
from policies.famous.geometry import Geometry
from policies.famous.guessers import CountProduct, DoubleMatches, GappedMatch, Matches, WindowVotes
from policies.famous.matching import HistoryMatcher
from policies.famous.tables import RecentResults, ScoreTable
from policies.link_network import LinkNetwork
from policies.ngram import NGram
from policies.policy import Policy
from policies.rfind import RFind
from policies.transforms import Counter, Incremented


def _choosing_among(dice: Random, guessers: list[PastGuesser]) -> Policy:
    return MetaPredictor(
        guessers,
        draws.layers(dice, dice.choice([1, 2, 2, 2, 2, 3])),
        least_score=dice.choice([0, 0, between(dice, 0.5, 3)]),
        hedge=dice.choice([0] * 7 + [between(dice, 0.1, 0.4)]),
    )


def _playing(dice: Random, forecaster: MoveModel) -> Policy:
    """A forecaster answered as it is or, more often, second-guessed."""
    if dice.random() < 0.25:
        return Responder(forecaster, between(dice, 2, 50))
    return _choosing_among(dice, [LikeliestGuess(forecaster)])


def meta_predictor(dice: Random) -> Policy:
    """History matching and simple guesses, under one to three layers of scores."""
    return _choosing_among(dice, draws.followers(dice) + draws.extra_guessers(dice))


def mixed_predictor(dice: Random) -> Policy:
    """A meta-predictor over history matching and a statistical model."""
    model = dice.choice([draws.context_counts, draws.context_model, draws.learner])(dice)
    return _choosing_among(dice, [*draws.followers(dice), LikeliestGuess(model)])


def small_predictor(dice: Random) -> Policy:
    """The middle of a leaderboard: a few guesses under one layer of scores."""
    matches = draws.followers(dice)[: dice.randint(1, 2)]
    chain = LikeliestGuess(draws.context_counts(dice, Markov, 3), mirrored=dice.random() < 0.6)
    options: list[list[PastGuesser]] = [matches, matches, [chain], [Recent([1, 2]), chain]]
    return MetaPredictor(dice.choice(options), draws.layers(dice, 1))


def history_matcher(dice: Random) -> Policy:
    """The history-matching machine, at random settings."""
    limits, streams = some(dice, draws.LIMITS, 1, 3), some(dice, PLAIN_STREAMS, 3, 3)
    matches = Matches(limits, streams, dice.choice(["keep", "last", "random"]))
    extras = [
        DoubleMatches([dice.choice(draws.LIMITS)], streams),
        GappedMatch(dice.randint(2, 10), reverse=dice.random() < 0.5),
        CountProduct(),
        WindowVotes(some(dice, (10, 15, 20, 40, 60, 100), 1, 3), swapped=dice.random() < 0.5),
    ]
    layered = dice.random() < 0.85
    return HistoryMatcher(
        [matches, *some(dice, extras, 0, 2)],
        draws.score_tables(dice) if layered else [],
        ScoreTable(decay(dice, 5)) if layered else RecentResults(dice.randint(4, 9)),
        shifts=dice.choice([(1, 2), (2, 1)]),
        meta_shifts=dice.choice([(), (1, 2)]),
        unsure_below=dice.choice([None, 0, between(dice, 0.1, 3)]),
        when_unsure=dice.choice(["random", "random", "frequency"]),
    )


def relative(dice: Random) -> Policy:
    """A famous history matcher as somebody forked it: one more guesser, and other decays."""
    bot = dice.choice([Bumblepuppy4, Dllu1, MetaFix, Lucker])()
    assert isinstance(bot.meta, ScoreTable)
    limit, stream = dice.randint(1, 5), dice.choice(PLAIN_STREAMS)
    drift = dice.choice([0, between(dice, 0.01, 0.1)])
    return HistoryMatcher(
        [*bot.guessers, Matches([limit], [stream])],
        [table.replace(decay=round(table.decay - drift, 3)) for table in bot.tables],
        bot.meta.replace(decay=decay(dice, 5, 50)),
        bot.shifts,
        bot.meta_shifts,
        bot.unsure_below,
        bot.when_unsure,
        opening=bot.opening,
    )


def naive_bayes(dice: Random) -> Policy:
    """The naive Bayes machine, at random settings."""
    return NaiveBayes(
        [
            BayesStream(
                stream,
                longest=dice.choice([2, 3, 4, 6, 7, 8, 12]),
                step=dice.choice([1, 1, 2]),
                depth=dice.randint(0, 5),
                conditional=dice.random() < 0.4,
                leaders=dice.random() < 0.8,
            )
            for stream in ["joint", *some(dice, ("theirs", "mine"), 1, 2)]
        ]
    )


def context_model(dice: Random) -> Policy:
    """A context tree, PPM, or a product of small models."""
    return _playing(dice, draws.context_model(dice))


def markov(dice: Random) -> Policy:
    """A meta-predictor over decayed Markov chains."""
    kinds = dice.choices([Markov, MarkovMixture], k=dice.randint(1, 3))
    chains: list[PastGuesser] = [
        LikeliestGuess(draws.context_counts(dice, kind, 4)) for kind in kinds
    ]
    return _choosing_among(dice, chains)


def tree(dice: Random) -> Policy:
    """A decision tree or a sampled forest, refitted every round."""
    if dice.random() < 0.5:
        return _playing(dice, draws.forest(dice, trees=1))
    forest = LikeliestGuess(draws.forest(dice, trees=dice.randint(3, 5)), mirrored=False)
    return _choosing_among(dice, [forest, Recent([1])])


def learner(dice: Random) -> Policy:
    """Online logistic regression or nearest neighbours."""
    return _playing(dice, draws.learner(dice))


def geometry(dice: Random) -> Policy:
    """Geometry at another rate and limit, or its idea over more guesses."""
    if dice.random() < 0.4:
        return Geometry(between(dice, 0.015, 0.15), dice.choice([2, 3, 4, 6, 10, 15]))
    guessers = draws.followers(dice) + draws.extra_guessers(dice)
    return Geometric(guessers, between(dice, 0.005, 0.1), between(dice, 1, 6))


def flattener(dice: Random) -> Policy:
    """Keeps its own statistics flat."""
    return Flattener(draws.context_counts(dice, deepest=4), between(dice, 1, 10))


def bandit(dice: Random) -> Policy:
    """A small ensemble of public or home-made bots and their counters, as on Kaggle."""
    if dice.random() < 0.5:
        public = dice.choice([Bumblepuppy4, Dllu1, MetaFix, Io2, Lucker, Bayes14])()
        members = [public, dice.choice([Geometry(), RFind("joint", dice.randint(3, 20))])]
    else:
        chains = [
            NGram(dice.randint(1, 3), stream, dice.choice([1.0, decay(dice, 2, 30)]))
            for stream in some(dice, PLAIN_STREAMS, 2, 3)
        ]
        members = [*chains, RFind("joint", dice.randint(3, 20))]
    memory = decay(dice, 8, 60)
    selector = dice.choice(
        [
            DirichletSampling(memory, step=dice.randint(1, 4)),
            ThompsonSampling(memory, step=dice.randint(1, 4)),
            dice.choice([TopRows(memory), WeightedVote(memory)]),
        ]
    )
    return Ensemble([Variants(members, strict=False)], selector)


def switcher(dice: Random) -> Policy:
    """Changes between two strong strategies, on a timer or when it is losing."""
    kinds = some(dice, (meta_predictor, history_matcher, naive_bayes, geometry, flattener), 2, 2)
    period, patience = int(between(dice, 20, 400)), dice.choice([4, 6, 10, 20, 1000])
    return Switching([kind(dice) for kind in kinds], period, patience)


def starter(dice: Random) -> Policy:
    """A first attempt at learning: one predictor, perhaps rotated or run from the other seat."""
    policy = dice.choice(
        [
            Responder(draws.context_counts(dice, Markov, 3), between(dice, 3, 50)),
            Responder(draws.forest(dice, trees=1), 50),
            MetaPredictor(draws.followers(dice)[:1], draws.layers(dice, 1)),
            LinkNetwork(dice.choice([2, 3, 4, 7, 10]), draws_lose=dice.random() < 0.5),
        ]
    )
    return dice.choice([policy, policy, policy, Incremented(policy), Counter(policy)])


def habit(dice: Random) -> Policy:
    """No learning: a noisy cycle, or a noisy fixed reaction to the last rounds."""
    order = dice.randint(1, 2)
    stream = dice.choice(["joint", "joint", "theirs", "mine", "result"])
    reaction = MoveTable(stream, order, dice.choices(range(3), k=9**order))
    cycle = Cycle(dice.choices(range(3), k=int(between(dice, 3, 120))))
    return Noisy(dice.choice([reaction, reaction, cycle]), between(dice, 0.1, 0.8))


FAMILIES: dict[Callable[[Random], Policy], int] = {
    meta_predictor: 17,
    small_predictor: 7,
    mixed_predictor: 7,
    history_matcher: 12,
    relative: 6,
    naive_bayes: 6,
    context_model: 6,
    markov: 5,
    tree: 4,
    learner: 3,
    geometry: 6,
    flattener: 3,
    bandit: 7,
    switcher: 4,
    starter: 4,
    habit: 3,
}
"""How many of any 100 consecutive seeds each family gets."""
