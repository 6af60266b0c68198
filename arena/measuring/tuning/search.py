"""The search, and the re-measuring of its finalists."""

import math
import warnings
from collections.abc import Callable
from typing import Any, Unpack

from arena.errors import ArenaError, import_extra
from arena.measuring.cost import resolution
from arena.measuring.evaluation import Evaluation, played
from arena.measuring.stats.intervals import shared
from arena.measuring.stats.paired import judged, metric_named
from arena.measuring.tuning.parameters import Parameter, Value, Wanted, find_parameters, with_values
from arena.measuring.tuning.result import Finalist, Tuning
from arena.players import Player, load_player, load_policy
from arena.players.named_pools import is_test_opponent
from arena.players.pools import load_opponents
from arena.running.options import RunOptions, takes_run_options
from arena.running.run import Run
from arena.showing.progress import Cost
from policies.policy import Policy

SAMPLERS: dict[str, tuple[str, dict[str, int]]] = {
    "tpe": ("TPESampler", {}),
    "evolution": ("NSGAIISampler", {"population_size": 10}),
    "random": ("RandomSampler", {}),
}
VALIDATION_SEED = 1_000_003
"""Added to the seed, so that validation shares no match with the search."""
VALIDATION_GAMES, VALIDATION_MATCHES = 5, 200

Values = tuple[Value, ...]


@takes_run_options
def tune(
    policy: Any,
    against: Any = "league-train",
    *,
    validation: Any = None,
    parameters: Wanted = None,
    trials: int = 40,
    sampler: str = "tpe",
    metric: str = "score",
    games: int = 1,
    finalists: int = 3,
    validation_games: int | None = None,
    adjusted: bool = True,
    report: Callable[[str], None] = lambda line: None,
    **options: Unpack[RunOptions],
) -> Tuning:
    """Search a policy's parameters, then test on other opponents whether the gain is real.

    With a `store`, the same call resumes: a seed proposes the same trials again, and their
    matches are already there.

    Args:
        policy: A policy, its name, or `file.py:name`.
        against: The opponents of the search: fields, players and folders of bots.
        validation: The finalists' opponents; by default every third of `against` is held out.
        parameters: What to search, as names such as "TopRows.decay", or a dict from those to
            a range `(low, high)` or `None`. By default every number of the layers.
        trials: The settings to try.
        sampler: How Optuna proposes them: "tpe", "evolution" or "random".
        metric: "score" or "margin".
        games: A trial's matches against each opponent, on the same seeds for all.
        finalists: How many of the best trials are measured again.
        validation_games: A finalist's matches against each opponent, on fresh seeds; by default
            5, or enough for 200 matches.
        adjusted: Whether to take the luck of the players' draws out of each result.
        report: Is called with a line of text for each trial.

    >>> from meta import Ensemble, TopRows
    >>> from policies import Frequency
    >>> tune(Ensemble([Frequency()], TopRows()), "rock", trials=1, rounds=30).winner is None
    True
    """
    metric_named(metric)
    if sampler not in SAMPLERS:
        raise ArenaError(f"sampler is one of {', '.join(SAMPLERS)}, not {sampler!r}")
    training, validating = _opponents(against, validation, options["signs"])
    if validation_games is None:
        validation_games = max(VALIDATION_GAMES, math.ceil(VALIDATION_MATCHES / len(validating)))
    if min(trials, finalists, games, validation_games) < 1:
        raise ArenaError("trials, finalists, games and validation_games must each be at least 1")
    original = load_policy(policy)
    space = find_parameters(original, parameters, options["signs"])
    searched = (trials + 1) * games * len(training)
    pairs = validation_games * len(validating)
    buys = resolution(metric, pairs, options["rounds"], shared(finalists))
    cost = Cost(searched + (finalists + 1) * pairs, "matches", buys)

    def measure(settings: Values) -> float:
        player, score_only = load_player(_built(original, space, settings)), metric == "score"
        run = Run("evaluation", [player], training, games, options, score_only=score_only)
        return _worth(played(run, cost), metric, adjusted)

    def validate(candidate: Policy) -> Evaluation:
        fresh = options | {"seed": options["seed"] + VALIDATION_SEED}
        run = Run("evaluation", [load_player(candidate)], validating, validation_games, fresh)
        return played(run, cost)

    study = _new_study(sampler, options["seed"])
    report(f"up to {searched:,} matches to search, and {cost.left - searched:,} for the finalists")
    tried, failures = _search(study, space, measure, trials, metric, report)
    best = tried[:finalists]
    report(f"re-measuring the original and {len(best)} of the trials")
    baseline, names, found = validate(original), [parameter.name for parameter in space], []
    for values, (number, gain) in best:
        result = validate(candidate := _built(original, space, values))
        # Each finalist is one more chance of a lucky result, so the intervals share the risk.
        held = result.gain_over(baseline, shared(len(best)), adjusted)
        named = dict(zip(names, values, strict=True))
        found.append(Finalist(number, named, candidate, gain, held, result))
    found.sort(key=lambda finalist: -getattr(finalist.validation, metric))
    return Tuning(
        original,
        {parameter.name: parameter.value for parameter in space},
        metric,
        trials,
        tuple(failures),
        tuple(found),
        baseline,
        held_out=not {p.fingerprint for p in training} & {p.fingerprint for p in validating},
        adjusted=adjusted,
    )


def _new_study(sampler: str, seed: int) -> Any:
    with warnings.catch_warnings():
        # In a notebook Optuna asks for widgets, for a progress bar that we never show.
        warnings.filterwarnings("ignore", "IProgress not found")
        optuna = import_extra("optuna", "tune")
    name, settings = SAMPLERS[sampler]
    chosen = getattr(optuna.samplers, name)(seed=seed % 2**32, **settings)
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=chosen)
    optuna.logging.set_verbosity(verbosity)
    return study


def _search(
    study: Any,
    space: list[Parameter],
    measure: Callable[[Values], float],
    trials: int,
    metric: str,
    report: Callable[[str], None],
) -> tuple[list[tuple[Values, tuple[int, float]]], list[str]]:
    """Each set of values with its first trial and its gain, the best first; and the errors."""
    from optuna.trial import TrialState

    def ask() -> tuple[Any, Values]:
        trial = study.ask()
        return trial, tuple(p.at(trial.suggest_float(p.name, 0, 1)) for p in space)

    baseline = measure(tuple(parameter.value for parameter in space))
    # The original is a known good point for the sampler to start from.
    study.enqueue_trial({parameter.name: parameter.start for parameter in space})
    study.tell(ask()[0], 0.0)
    gains, failures = dict[Values, tuple[int, float]](), []
    for number in range(1, trials + 1):
        (trial, values), heading = ask(), f"trial {number} of {trials}"
        try:
            if values not in gains:
                gains[values] = number, measure(values) - baseline
        except ArenaError as error:
            failures.append(str(error))
            study.tell(trial, state=TrialState.FAIL)
            report(f"{heading}: failed: {error}")
            continue
        study.tell(trial, gain := gains[values][1])
        report(f"{heading}: {metric} {gain:+z.3f}, best {max(g for _, g in gains.values()):+z.3f}")
    if not gains:
        raise ArenaError(f"every trial failed; narrow the ranges. The first: {failures[0]}")
    return sorted(gains.items(), key=lambda item: -item[1][1]), failures


def _built(original: Policy, space: list[Parameter], values: Values) -> Policy:
    try:
        return with_values(original, zip(space, values, strict=True))
    except Exception as error:
        raise ArenaError(f"a constructor raised {type(error).__name__}: {error}") from error


def _worth(evaluation: Evaluation, metric: str, adjusted: bool) -> float:
    table = judged(evaluation.matches, adjusted=adjusted)
    rounds, margin = evaluation.plan.rules.rounds, table["margin"].mean()
    if metric == "margin":
        # A forfeit's margin is that of the rounds before it, which must not look good.
        return float(margin - 2 * table["forfeit"].mean() * rounds)
    # The margin breaks ties, as when every trial wins all its matches.
    return float(table["score"].mean() + 1e-5 * margin / rounds)


def _opponents(against: Any, validation: Any, signs: int) -> tuple[list[Player], list[Player]]:
    training = load_opponents(against, signs)
    if not training:
        raise ArenaError("the list of opponents is empty; name an opponent")
    validating = load_opponents(validation, signs) if validation else []
    for opponent in (*training, *validating):
        if is_test_opponent(opponent):
            raise ArenaError(
                f"{opponent.name} is a test opponent, kept for reporting results; "
                "tune against league-train, roshambo-train or bots of your own"
            )
    if validating or len(training) < 6:
        return training, validating or training
    return [each for i, each in enumerate(training) if i % 3 != 2], training[2::3]
