"""Ranking many candidates against one field, on the same seeds."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from arena.errors import ArenaError
from arena.measuring.cost import resolution
from arena.measuring.evaluation import Evaluation
from arena.measuring.ranking.result import Ranking
from arena.measuring.stats.paired import judged, metric_named
from arena.measuring.stats.record import Outcomes
from arena.measuring.stats.sequential import SequentialTest
from arena.players import Player, PlayerSpec, load_player
from arena.players.policy_file import load_from_file
from arena.players.pools import load_opponents, uniquely_named
from arena.running.match import Match
from arena.running.options import RunOptions, takes_run_options
from arena.running.run import Run

MOST_MATCHES = 1000


@takes_run_options
def rank(
    candidates: Mapping[str, PlayerSpec] | Iterable[PlayerSpec] | PlayerSpec,
    against: PlayerSpec | Iterable[PlayerSpec] = "league-validation",
    *,
    metric: str = "score",
    within: float | None = None,
    alpha: float = 0.05,
    games: int | None = None,
    adjusted: bool = True,
    **options: Unpack[RunOptions],
) -> Ranking:
    """Find the best of many players, dropping each as soon as it is clearly behind the leader.

    All meet the same opponents on the same seeds.

    Args:
        candidates: A list of players, a dict of them by name, a folder of bots, "file.py:name" for
            such a list or dict, or a `Screening`, whose best four are taken.
        against: The opponents: fields, players and folders of bots.
        metric: "score" or "margin".
        within: It stops once no candidate can be better than the leader by this much: by default
            0.05 of score, or 10 of margin. With 0 it goes on until one is left.
        alpha: The greatest chance that any drop, interval or verdict is false.
        games: The most matches of a candidate against each opponent; by default 1,000 in all.
        adjusted: Whether to take the luck of the players' draws out of each result.

    >>> rank(["rock", "paper", "scissors"], against="rock", games=20, rounds=30).leader
    <Player paper>
    """
    players, opponents = (
        uniquely_named(_players(candidates, options["signs"])),
        load_opponents(against, options["signs"]),
    )
    if len(players) < 2:
        raise ArenaError(
            "a ranking needs at least two different candidates; to measure one, evaluate it"
        )
    games = math.ceil(MOST_MATCHES / max(len(opponents), 1)) if games is None else games
    run = Run("evaluation", players, opponents, games, options)
    plan = run.plan
    within = metric_named(metric).within if within is None else float(within)
    size = len(opponents), plan.games, plan.rules.rounds
    test = SequentialTest(metric, within, float(alpha), *size, candidates=len(players))
    pairs = test.most_games * test.opponents
    run.expect(resolution(metric, pairs, test.rounds, test.confidence), may_stop=True)
    # To a store each candidate is an evaluation, cut short where it was dropped.
    plans = [replace(plan, players=(entrant,)) for entrant in plan.players]
    for each in plans:
        run.record(each)
    matches: list[list[Match]] = [[] for _ in players]

    def play(alive: Sequence[int], new: range) -> list[Outcomes]:
        played = run.play_slots([slot for index in alive for slot in plans[index].slots(new)])
        each = len(played) // len(alive)
        for place, index in enumerate(alive):
            matches[index] += played[place * each : (place + 1) * each]
        return np.split(judged(played, len(opponents), adjusted), len(alive))

    finish = test.race(play)
    run.record(plans[finish.order[0]])
    evaluations = [Evaluation(*pair) for pair in zip(plans, matches, strict=True)]
    return Ranking(
        players, {each.player: each for each in evaluations}, test, finish, bool(adjusted)
    )


def _players(spec: Any, signs: int) -> list[Player]:
    if hasattr(spec, "finalists"):  # A screening.
        spec = spec.finalists()
    if isinstance(spec, Mapping):
        return [load_player(each).renamed(str(name)) for name, each in spec.items()]
    if isinstance(spec, Iterable) and not isinstance(spec, str):
        return [player for each in spec for player in _players(each, signs)]
    try:
        return load_opponents(spec, signs)
    except ArenaError:
        file, _, name = os.path.expanduser(str(spec)).rpartition(":")
        if file.lower().endswith(".py") and os.path.isfile(file):
            several = load_from_file(Path(file), name)
            if isinstance(several, list | tuple | dict):
                return _players(several, signs)
        raise
