"""Tracing: play a match or take a recorded one, and follow the policy through it again."""

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.errors import ArenaError
from arena.measuring.result import Result
from arena.players import PlayerSpec, load_player, load_policy
from arena.players.limits import Limits
from arena.running.limits import make_rules
from arena.running.match import Match
from arena.running.referee import check_playable
from arena.running.runner import Fixture, run_fixtures
from arena.showing.text import counted
from arena.studying.lab.observer import Observer
from arena.studying.lab.replaying import replay_seat
from arena.studying.lab.traces import Trace
from arena.studying.readers import Games, Recording, read_games
from meta.scoring import DecayedScores
from policies.rules import SIGN_NAMES, Distribution

if TYPE_CHECKING:
    import pandas as pd


def trace(
    policy: PlayerSpec,
    against: "PlayerSpec | Games",
    *,
    match: int | None = None,
    seat: int = 0,
    decay: float = 0.95,
    seed: int = 0,
    rounds: int = 999,
    signs: int | None = None,
    scheduler: str | None = None,
    limits: Limits | None = None,
    progress: bool = True,
) -> Trace:
    """Tables of what a policy did in one match, with a line a round.

    The match is played in a worker, or taken from a record. The policy then goes through its
    moves again here, on the same seed, so a match from any worker or cluster can be traced.

    Args:
        policy: A policy, its name, or `file.py:name`. Its layers add columns with `trace_columns`.
        against: An opponent to play, or a match already played: a `Match`, a result, or the path
            of a store, a replay or a CSV.
        match: Which match, if `against` holds several, counted from 1. In a store, its id.
        seat: The policy's seat, 0 or 1.
        decay: What the rows' `scores` are multiplied by each round.
        seed: The seed of a new match, as in `play_match`.
        rounds: The length of a new match.
        signs: 3, 4 or 5, for a new match (by default 3) or a CSV that does not show it.
        scheduler: The address of a Dask cluster on which to play a new match.
        limits: Each seat's time and memory in a new match.
        progress: Whether to show a progress bar.

    >>> from meta import Ensemble, TopRows
    >>> from policies import Frequency
    >>> traced = trace(Ensemble([Frequency()], TopRows()), "rock", rounds=20)
    >>> traced.plays["Frequency"].shape
    (20, 3)
    """
    if seat not in (0, 1):
        raise ArenaError(f"seat must be 0 or 1, not {seat!r}")
    if not 0 <= decay <= 1:
        raise ArenaError(f"decay must be from 0 to 1, not {decay!r}")
    player = load_player(policy)
    load_policy(player)
    if _is_recorded(against):
        played = _chosen(against, match, signs)
        check_playable((player, player), played.rules)
    elif match is not None:
        raise ArenaError("match picks one of several recorded matches; leave it out to play one")
    else:
        pair = [player, load_player(against)][:: -1 if seat else 1]  # type: ignore[arg-type]
        fixture = Fixture(pair[0], pair[1], make_rules(signs or 3, rounds), seed)
        running = run_fixtures([fixture], jobs=1, scheduler=scheduler, limits=limits or Limits())
        with closing(running):
            _, played = next(running)
    if not played.rounds:
        why = "".join(f" ({played.players[f.seat]} {f.reason})" for f in played.forfeits)
        raise ArenaError(f"the match ended before its first round{why}; trace another")
    observer = Observer(played.rounds)
    agreed = replay_seat(player, played, seat, observer.look, observer.update, progress)
    return Trace(player.name, played, seat, agreed, **_tables(observer, played, seat, decay))


def _is_recorded(against: Any) -> bool:
    if isinstance(against, str | os.PathLike):
        from arena.players.loading import BOT_SUFFIXES

        path = Path(against).expanduser()
        is_bot = path.name.lower().endswith((*BOT_SUFFIXES, ".txt"))
        return os.path.isfile(path) and bool(path.suffix) and not is_bot
    return isinstance(against, Match | Recording | Result | list | tuple)


def _chosen(source: Any, number: int | None, signs: int | None) -> Match:
    is_file = isinstance(source, str | os.PathLike)
    if number is not None and number < 1:
        raise ArenaError(f"matches are counted from 1, so there is no match {number}")
    games = read_games(source, match=number if is_file else None, signs=signs).games
    if number is None and len(games) > 1:
        raise ArenaError("that holds several matches; choose one with --match N, counted from 1")
    if number and not is_file and number > len(games):
        raise ArenaError(f"there is no match {number}; that holds {counted(len(games), 'match')}")
    return games[0 if is_file else (number or 1) - 1].match


def _tables(observer: Observer, match: Match, seat: int, decay: float) -> dict[str, "pd.DataFrame"]:
    import pandas as pd

    index = pd.RangeIndex(1, match.rounds + 1, name="round")
    rows = pd.Index(observer.row_names, name="row")
    mine, theirs = (np.frombuffer(match.moves[each], np.uint8) for each in (seat, 1 - seat))
    payoffs = -match.payoffs if seat else match.payoffs
    moves = {"mine": mine.astype(int), "theirs": theirs.astype(int)}
    played = pd.DataFrame(moves | {"payoff": payoffs, "margin": payoffs.cumsum()}, index)
    by_sign = pd.MultiIndex.from_product(
        [rows, SIGN_NAMES[: match.rules.signs]], names=["row", "sign"]
    )
    by_selector = pd.MultiIndex.from_product(
        [list(observer.row_scores), rows], names=["selector", "row"]
    )
    own_scores = np.hstack([np.empty((match.rounds, 0)), *observer.row_scores.values()])
    return {
        "rounds": played.join(pd.DataFrame(observer.lines, index)),
        "weights": pd.DataFrame(observer.weights or None, index).rename_axis(columns="selector"),
        "scores": pd.DataFrame(_scores(observer.plays, theirs, match, decay), index, rows),
        "plays": pd.DataFrame(observer.plays.reshape(match.rounds, -1), index, by_sign),
        "selector_scores": pd.DataFrame(own_scores, index, by_selector),
    }


def _scores(plays: Distribution, theirs: Any, match: Match, decay: float) -> Distribution:
    scores = DecayedScores(plays.shape[1], match.rules, np.random.default_rng(0), decay)
    before = np.empty(plays.shape[:2])
    for step, rows in enumerate(plays):
        before[step] = scores.totals
        scores.update(rows, theirs[step])
    return before
