"""Ranking many candidates against one pool, on the same seeds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from arena.errors import ArenaError
from arena.measuring.evaluation import Evaluation
from arena.measuring.ranking.race import Race
from arena.measuring.ranking.result import Ranking
from arena.measuring.stats.intervals import Sample
from arena.measuring.stats.record import outcomes
from arena.measuring.stats.sequential import WITHIN
from arena.players import Player, PlayerSpec, load_player
from arena.players.policy_file import load_from_file
from arena.players.pools import load_opponents
from arena.running.match import Match
from arena.running.options import RunOptions, takes_run_options
from arena.running.run import Run
from arena.studying.lab.entries import file_and_name
from arena.studying.lab.names import distinct
from arena.studying.lab.screenings import Screening

MOST_MATCHES = 1000


@takes_run_options
def rank(
    candidates: Screening | Mapping[str, PlayerSpec] | Iterable[PlayerSpec] | PlayerSpec,
    against: PlayerSpec | Iterable[PlayerSpec] = "league-validation",
    *,
    metric: str = "score",
    within: float | None = None,
    alpha: float = 0.05,
    games: int | None = None,
    **options: Unpack[RunOptions],
) -> Ranking:
    """Find the best of many players, dropping each as soon as it is clearly behind the leader.

    All meet the same opponents on the same seeds.

    Args:
        candidates: A list of players, a dict of them by name, a folder of bots, "file.py:name" for
            such a list or dict, or a `Screening`, whose best four are taken.
        against: The opponents: pools, players and folders of bots.
        metric: "score" or "margin".
        within: It stops once no candidate can be better than the leader by this much: by default
            0.05 of score, or 10 of margin. With 0 it goes on until one is left.
        alpha: The greatest chance that any drop, interval or verdict is false.
        games: The most matches of a candidate against each opponent; by default 1,000 in all.

    >>> rank(["rock", "paper", "scissors"], against="rock", games=20, rounds=30).leader
    <Player paper>
    """
    players, opponents = (
        _candidates(candidates, options["signs"]),
        load_opponents(against, options["signs"]),
    )
    if len(players) < 2:
        raise ArenaError(
            "a ranking needs at least two different candidates; to measure one, evaluate it"
        )
    games = math.ceil(MOST_MATCHES / max(len(opponents), 1)) if games is None else games
    run = Run("evaluation", players, opponents, games, options)
    plan = run.plan
    within = WITHIN.get(metric, 0.0) if within is None else float(within)
    race = Race(len(players), len(opponents), plan.games, plan.rules.rounds, metric, within, alpha)
    # To a store each candidate is an evaluation, cut short where it was dropped.
    plans = [replace(plan, players=(entrant,)) for entrant in plan.players]
    for each in plans:
        run.record(each)
    matches: list[list[Match]] = [[] for _ in players]

    def play(alive: Sequence[int], new: range) -> list[Sample]:
        played = run.play_slots([slot for index in alive for slot in plans[index].slots(new)])
        each = len(played) // len(alive)
        for place, index in enumerate(alive):
            matches[index] += played[place * each : (place + 1) * each]
        return list(outcomes(played)[metric].reshape(len(alive), len(new), -1))

    finish = race.run(play)
    run.record(plans[finish.order[0]])
    evaluations = [Evaluation(*pair) for pair in zip(plans, matches, strict=True)]
    return Ranking(players, {each.player: each for each in evaluations}, race, finish)


def _candidates(specs: Any, signs: int) -> list[Player]:
    players = _players(specs, signs)
    # The same player under the same name counts once, as in overlapping pools.
    players = list({(p.name, p.fingerprint, p.home.folders): p for p in players}.values())
    names = distinct(player.name for player in players)
    return [player.renamed(name) for player, name in zip(players, names, strict=True)]


def _players(spec: Any, signs: int) -> list[Player]:
    if isinstance(spec, Screening):
        spec = spec.finalists()
    if isinstance(spec, Mapping):
        return [load_player(each).renamed(str(name)) for name, each in spec.items()]
    if isinstance(spec, Iterable) and not isinstance(spec, str):
        return [player for each in spec for player in _players(each, signs)]
    try:
        return load_opponents(spec, signs)
    except ArenaError:
        in_file = isinstance(spec, str) and file_and_name(spec)
        if in_file and in_file[1]:
            several = load_from_file(*in_file)
            if isinstance(several, list | tuple | dict):
                return _players(several, signs)
        raise
