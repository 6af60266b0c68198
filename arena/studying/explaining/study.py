"""`explain`, for one match or for many."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, overload

from arena.errors import ArenaError
from arena.running.match import Match
from arena.studying.explaining.candidates import PREDICTORS, PolicySpec, Suspects, load_candidates
from arena.studying.explaining.explanation import Explanation
from arena.studying.explaining.many.review import Review
from arena.studying.explaining.many.reviewing import review
from arena.studying.explaining.many.team import require_seat
from arena.studying.explaining.one_match import explain_recording
from arena.studying.explaining.workers import checked_jobs
from arena.studying.readers import Games, Recording, read_recording
from arena.studying.readers.read import Columns, ManyGamesError


@overload
def explain(source: Match, **options: Any) -> Explanation: ...
@overload
def explain(source: Games, **options: Any) -> Explanation | Review: ...
def explain(  # type: ignore[misc]
    source: Games,
    *,
    match: int | None = None,
    signs: int | None = None,
    played_by: Mapping[int, PolicySpec] | None = None,
    predictors: Iterable[PolicySpec] = PREDICTORS,
    suspects: Suspects = None,
    team: str | int | None = None,
    columns: Columns = None,
    jobs: int | None = None,
    progress: bool = True,
) -> Explanation | Review:
    """Explain one match, which gives an `Explanation`, or many, which gives a `Review`.

    Args:
        source: One match: a `Match`, or the path of a Kaggle replay, a CSV of moves or a store.
            Or many: a folder, a CSV of many games, or a list of any of these.
        match: Which match of a store, or which game of a CSV that has many.
        signs: The number of signs, for a file that does not state it.
        played_by: For one match, the policy that played seat 0 or 1, to see which of its rows
            and selectors led. In the arena's own matches, presets are known by name.
        predictors: The policies to try on each player. By default, the catalogue's quick ones.
        suspects: Bots that may have played: a folder of them, a bot, a policy, or a list.
        team: Whose side to take: a name, or an id from a downloader's `ID_info.json`. By default
            the name that recurs in many matches, and the loser of one.
        columns: A CSV's columns, by heading or by number from 1: the two players', such as
            `["Ann", "Bo"]`, or with a row a player `["player=who", "move=choice"]`.
        jobs: Worker processes, for many matches or for suspects. By default one a core.
        progress: Whether to show a progress bar in a terminal or a notebook.

    >>> from arena import explain, play_match
    >>> from policies import Rules
    >>> played = play_match("rock", "copy", Rules(rounds=50))
    >>> explain(played, predictors=["rock"]).players[0].predictability.resembles.policy
    'rock'
    """
    jobs, team = checked_jobs(jobs), None if team is None else str(team)
    if recording := _the_only_game(source, match, signs, columns):
        seat = None if team is None else require_seat(recording, team)
        candidates = load_candidates(predictors, suspects, jobs, progress)
        return explain_recording(recording, candidates, played_by or {}, seat, jobs, progress)
    if played_by or match is not None:
        option = "--played-by" if played_by else "--match"
        raise ArenaError(f"{option} is for one match, not for many; name one file, or leave it out")
    candidates = load_candidates(predictors, suspects, jobs, progress)
    return review(source, signs, columns, team, candidates, jobs, progress)


def _the_only_game(
    source: Games, match: int | None, signs: int | None, columns: Columns
) -> Recording | None:
    """The one game that is meant, or None where there are many."""
    if isinstance(source, Match):
        return Recording(source)
    if isinstance(source, str | os.PathLike):
        if Path(source).expanduser().is_dir():
            return None
        try:
            return read_recording(source, match=match, signs=signs, columns=columns)
        except ManyGamesError:
            if match is None:
                return None
            raise
    if not isinstance(source, Iterable):
        raise ArenaError(
            f"explain takes one match, a path or a list, not this {type(source).__name__}; give "
            "result.matches, or for its worst, min(result.matches, key=lambda match: match.margin)"
        )
    return None
