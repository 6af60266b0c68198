"""Fit the blend that `ForecastEnsembles` starts from: python -m bench.vote_priors RECORDED...

Give it stores of the champion's matches, in seat 0, against training opponents. It rewrites
meta/vote_priors.py. Each match has a best blend of its own; those are taken to scatter normally,
and the mean and the spread of each weight are found by empirical Bayes (MacKay's updates).
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import numpy as np

from arena import Match
from arena.studying.readers import read_games
from meta import RowLabel, TrainedSelector, champion_pool
from meta.forecast_ensembles import blend_inputs, normal_equations
from meta.pool import Pool
from meta.selector import started_selector
from meta.votes import MOVE_CORNERS, VOTE_NAMES, Points, Votes
from policies.rules import Distribution

# All in forecast sizes: a weight times its input's typical size. An edge of 0.02 a round is 0.02.
FIRST_SPREAD = 0.003
LEAST_SPREAD = 0.001
SPREAD_OF_MEANS = 0.004
PASSES = 4
HEADER = '''"""Each weight's mean and spread in the blend of votes: see bench.vote_priors."""

VOTE_PRIORS = (
'''


def replayed(match: Match) -> tuple[Points, list[int]]:
    """The blend's inputs in each round, and the opponent's moves."""
    pool, rng = Pool(champion_pool()), np.random.default_rng(0)
    pool.start(match.rules, rng)
    labels: Sequence[RowLabel] = pool.labels
    votes, network = Votes(labels), started_selector(TrainedSelector(), match.rules, rng, labels)
    inputs = []
    for mine, theirs in zip(*match.moves, strict=True):
        rows = pool.predict()
        inputs.append(blend_inputs(votes.read(rows), network.forecast(rows).dot(MOVE_CORNERS)))
        votes.update(mine)
        network.update(rows, mine, theirs)
        pool.update(mine, theirs)
    return np.array(inputs), list(match.moves[1])


def fitted_priors(matches: Iterable[tuple[Points, list[int]]]) -> Distribution:
    """A line for each input, with its weight's mean and spread."""
    equations = [(*normal_equations(*match), len(match[1])) for match in matches]
    grams, moments, rounds = (np.array(each, float) for each in zip(*equations, strict=True))
    sizes = np.sqrt(grams.sum(axis=0).diagonal() / 2 / rounds.sum())
    grams, moments = grams / np.outer(sizes, sizes), moments[..., None] / sizes[:, None]
    spreads = np.full(len(sizes), FIRST_SPREAD)
    # The network was trained to be right, so its weight is not drawn towards 0.
    doubts = np.full(len(sizes), SPREAD_OF_MEANS**-2)
    doubts[len(VOTE_NAMES)] = 0
    for _ in range(PASSES):
        precision = np.diag(spreads**-2)
        covariances = np.linalg.inv(grams + precision)
        shrunk = precision @ covariances
        information = (shrunk @ grams).sum(axis=0) + np.diag(doubts)
        means = np.linalg.solve(information, (shrunk @ moments).sum(axis=0))
        scatter = ((covariances @ (moments - grams @ means)) ** 2).sum(axis=0).ravel()
        spreads = np.sqrt(scatter / (1 - shrunk.diagonal(axis1=1, axis2=2)).sum(axis=0))
    return np.column_stack([means.ravel(), np.hypot(spreads, LEAST_SPREAD)]) / sizes[:, None]


def priors_source(priors: Distribution) -> str:
    """The text of meta/vote_priors.py."""
    names = (*VOTE_NAMES, "the forecaster", "the forecaster, turned")
    lines = (
        f"    ({mean:.4f}, {spread:.4f}),  # {name.removeprefix('a vote of ')}\n"
        for (mean, spread), name in zip(priors, names, strict=True)
    )
    return HEADER + "".join(lines) + ")\n"


@click.command(help=__doc__)
@click.argument("recorded", nargs=-1, required=True, type=click.Path(exists=True))
def main(recorded: tuple[str, ...]) -> None:
    # The network alone wins the routs, and they would swamp the rest.
    matches = [each.match for each in read_games(recorded).games]
    close = [
        match for match in matches if match.rounds == match.rules.rounds and match.margin < 110
    ]
    Path("meta/vote_priors.py").write_text(priors_source(fitted_priors(map(replayed, close))))


if __name__ == "__main__":
    main()
