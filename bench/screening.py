"""How fast screening is, and how well it agrees with live play: python -m bench.screening"""

import argparse
import json
from time import process_time
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from arena.measuring.stats.intervals import Sample
from arena.players.pools import load_opponents
from arena.running.referee import play_match
from arena.studying.lab.screening import screen
from meta import (
    Bank,
    DirichletSampling,
    Ensemble,
    Mixer,
    MostWins,
    Selector,
    SelectorOfSelectors,
    ThompsonSampling,
    TopRows,
    WeightedVote,
    champion_pool,
)
from policies import Rules

TWENTY = [
    *(TopRows(decay) for decay in (0.5, 0.8, 0.93, 0.99, 1.0)),
    *(TopRows(decay, weights=(1,)) for decay in (0.8, 0.97)),
    TopRows(0.97, drop=0.1, clip=True),
    *(WeightedVote(decay, power) for decay, power in ((0.8, 2), (0.93, 2), (0.99, 2), (0.97, 6))),
    *(MostWins(decay) for decay in (0.9, 0.99)),
    ThompsonSampling(),
    DirichletSampling(0.98),
    SelectorOfSelectors([TopRows(0.8), TopRows(0.99)]),
    Mixer(),
    Mixer(sharpness=10),
    Mixer(rates=(0.015,)),
]


def fifty() -> list[Selector]:
    """Seven families of the built-in selectors, at several decays."""
    decays = (0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 1.0)
    families = (TopRows, WeightedVote, MostWins, ThompsonSampling, DirichletSampling)
    return [
        *(family(decay) for family in families for decay in decays),
        *(Mixer(decay=decay) for decay in decays[3:]),
        *(SelectorOfSelectors([TopRows(0.8), TopRows(0.99)], decay) for decay in decays[3:]),
    ]


def speed(matches: int = 5, rounds: int = 999) -> dict[str, float]:
    """CPU seconds for 50 selectors over the champion's pool and that many opponents, each way.

    Live play is timed on a sample, one selector against each opponent, and multiplied by 50.
    """
    pool, selectors, rules = champion_pool(), fifty(), Rules(rounds=rounds)
    opponents = load_opponents("league-validation")[:matches]
    sample = [selectors[n * len(selectors) // matches] for n in range(matches)]
    play_match(Ensemble(pool, Mixer()), "random", Rules(rounds=50))  # Imports are not timed.
    began = process_time()
    played = [
        play_match(Ensemble(pool, s), o, rules) for s, o in zip(sample, opponents, strict=True)
    ]
    middle = process_time()
    screen(played, selectors, pool, jobs=1, progress=False)
    playing, screening = len(selectors) * (middle - began), process_time() - middle
    return {"playing_scaled": playing, "screening": screening, "ratio": screening / playing}


def agreement(opponents: int, rounds: int) -> dict[str, Any]:
    """20 selectors over `Bank`, screened on one player's matches and played on another seed."""
    pool, rules = [Bank()], Rules(rounds=rounds)
    field = list(enumerate(load_opponents("league-validation")[:opponents]))
    live = np.array(
        [[play_match(Ensemble(pool, s), o, rules, n).margin for s in TWENTY] for n, o in field]
    )
    figures: dict[str, Any] = {"live_margins": live.mean(axis=0).round(1).tolist()}
    for name, recorder in {"mixer": Ensemble(pool, Mixer()), "random": "random"}.items():
        recorded = [play_match(recorder, o, rules, len(field) + n) for n, o in field]  # type: ignore[arg-type]
        screened = screen(recorded, TWENTY, pool, jobs=1, progress=False).margins
        figures[f"recorded_by_{name}"] = _agreement(screened, live)
    return figures


def _agreement(screened: Sample, live: Sample) -> dict[str, Any]:
    """Spearman's correlation of the two orders, with an interval from resampling opponents."""

    def correlation(chosen: Any) -> float:
        return float(spearmanr(screened[chosen].mean(axis=0), live[chosen].mean(axis=0))[0])

    draws = np.random.default_rng(0).integers(len(live), size=(1000, len(live)))
    order, live_order = (np.argsort(-table.mean(axis=0)) for table in (screened, live))
    return {
        "correlation": correlation(slice(None)),
        "interval": np.quantile([correlation(draw) for draw in draws], [0.025, 0.975]).tolist(),
        "screened_place_of_live_best": order.tolist().index(live_order[0]) + 1,
        "finalists_among_live_four": len(set(order[:4]) & set(live_order[:4])),
        "screened_margins": screened.mean(axis=0).round(1).tolist(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", nargs="?", choices=["speed", "agreement"], help="default: both")
    parser.add_argument("--opponents", type=int, default=60, help="for the agreement, up to 100")
    parser.add_argument("--rounds", type=int, default=300, help="for the agreement")
    options = parser.parse_args()
    if options.measure != "agreement":
        print(json.dumps({"speed": speed()}), flush=True)
    if options.measure != "speed":
        print(json.dumps({"agreement": agreement(options.opponents, options.rounds)}))
