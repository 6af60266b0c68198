"""Fit the blends that `ForecastEnsembles` starts from: python -m bench.vote_priors STORE...

Give it a store for each sort of opponent, named for that sort, with the champion's matches in
seat 0. It rewrites meta/vote_priors.py. Each match has a best blend of its own. Those scatter
normally about their sort's blend, and the sorts' blends about a common one. The spread of each
weight is found by empirical Bayes (MacKay's updates).
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import numpy as np

from arena import Match
from arena.studying.readers import read_games
from meta import TrainedSelector, champion_pool
from meta.forecast_ensembles import FORECASTER_INPUTS, blend_inputs, normal_equations
from meta.pool import Pool
from meta.selector import started_selector
from meta.votes import MOVE_CORNERS, VOTE_NAMES, Points, Votes, row_kind
from policies.rules import Distribution, Rules

Replayed = tuple[Points, Sequence[int]]
# All in forecast sizes: a weight times its input's typical size. An edge of 0.02 a round is 0.02.
FIRST_SPREAD = 0.002
LEAST_SPREAD = 0.001
SPREAD_OF_SORTS = 0.004
SPREAD_OF_COMMON = 0.003
PASSES = 6
# The network alone wins the routs, and they would swamp the rest.
ROUT = 110
SOURCE = '''"""For each input to the blends of votes: its weight's spread, then its weights.

Written by bench.vote_priors.
"""

# fmt: off
# ruff: noqa: E501
BLEND_NAMES = {sorts}
VOTE_PRIORS = {{
{lines}}}
'''


def started_pool() -> tuple[Pool, list[str]]:
    """The champion's pool, and the kinds of its rows."""
    pool = Pool(champion_pool())
    pool.start(Rules(), np.random.default_rng(0))
    return pool, sorted(set(map(row_kind, pool.labels)))


def replayed(match: Match) -> Replayed:
    """The blend's inputs in each round, and the opponent's moves."""
    pool, kinds = started_pool()
    network = started_selector(TrainedSelector(), pool.rules, pool.rng, pool.labels)
    votes, inputs = Votes(pool.labels, kinds), []
    for mine, theirs in zip(*match.moves, strict=True):
        rows = pool.predict()
        inputs.append(blend_inputs(votes.read(rows), network.forecast(rows).dot(MOVE_CORNERS)))
        votes.update(mine)
        network.update(rows, mine, theirs)
        pool.update(mine, theirs)
    return np.array(inputs), list(match.moves[1])


def fitted_priors(sorts: Sequence[Iterable[Replayed]]) -> Distribution:
    """A line for each input: its weight's spread, then its weight for each sort."""
    equations = [
        (*normal_equations(*match), len(match[1]), sort)
        for sort, matches in enumerate(sorts)
        for match in matches
    ]
    grams, moments, rounds, sort_of = map(np.array, zip(*equations, strict=True))
    sizes = np.sqrt(grams.sum(axis=0, dtype=float).diagonal() / 2 / rounds.sum()) + 1e-3
    grams, moments = grams / np.outer(sizes, sizes), moments[..., None] / sizes[:, None]
    spreads = np.full(len(sizes), FIRST_SPREAD)
    for _ in range(PASSES):
        precision = np.diag(spreads**-2)
        covariances = np.linalg.inv(grams + precision)
        shrunk = precision @ covariances
        by_sort = [
            np.array([each[sort_of == sort].sum(axis=0) for sort in range(len(sorts))])
            for each in (shrunk @ grams, shrunk @ moments)
        ]
        blends = _blends(*by_sort)
        scatter = ((covariances @ (moments - grams @ blends[sort_of])) ** 2).sum(axis=0).ravel()
        spreads = np.sqrt(scatter / (1 - shrunk.diagonal(axis1=1, axis2=2)).sum(axis=0) + 1e-12)
    return np.column_stack([np.hypot(spreads, LEAST_SPREAD), *blends]) / sizes[:, None]


def _blends(grams: Distribution, moments: Distribution) -> Distribution:
    """Each sort's blend, drawn towards the common one, which is drawn towards 0."""
    precision = np.eye(grams.shape[1]) / SPREAD_OF_SORTS**2
    covariances = np.linalg.inv(grams + precision)
    shrunk = precision @ covariances
    # The network was trained to be right, so its weight is not drawn towards 0.
    doubts = np.full(len(precision), SPREAD_OF_COMMON**-2)
    doubts[-len(FORECASTER_INPUTS)] = 0
    information = (shrunk @ grams).sum(axis=0) + np.diag(doubts)
    common = np.linalg.solve(information, (shrunk @ moments).sum(axis=0))
    return covariances @ (moments + precision @ common)


def priors_source(sorts: Iterable[str], priors: Distribution) -> str:
    """The text of meta/vote_priors.py."""
    votes = (name.removeprefix("a vote of ") for name in VOTE_NAMES)
    lines = (
        f"    {name!r}: {tuple(line.round(4).tolist())},\n"
        for name, line in zip((*votes, *started_pool()[1], *FORECASTER_INPUTS), priors, strict=True)
    )
    return SOURCE.format(sorts=tuple(sorts), lines="".join(lines))


@click.command(help=__doc__)
@click.argument("stores", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(stores: tuple[Path, ...]) -> None:
    def close_matches(store: Path) -> Iterable[Replayed]:
        matches = (each.match for each in read_games([store]).games)
        return (replayed(m) for m in matches if m.rounds == m.rules.rounds and m.margin < ROUT)

    priors = fitted_priors([close_matches(store) for store in stores])
    Path("meta/vote_priors.py").write_text(priors_source((s.stem for s in stores), priors))


if __name__ == "__main__":
    main()
