"""A table of how predictable each player of many games was."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from arena.measuring.stats.record import outcomes
from arena.studying.explaining.candidates import PREDICTORS, Candidates, PolicySpec, load_candidates
from arena.studying.explaining.many.episode import result_name
from arena.studying.explaining.many.reviewing import read_all, study_all
from arena.studying.explaining.one_match import profiles
from arena.studying.explaining.workers import checked_jobs
from arena.studying.readers import Games, Recording, Skipped, skipped_lines
from arena.studying.readers.read import Columns

if TYPE_CHECKING:
    import pandas as pd


def survey(
    folder: Games,
    *,
    predictors: Iterable[PolicySpec] = PREDICTORS,
    signs: int | None = None,
    columns: Columns = None,
    jobs: int | None = None,
    progress: bool = True,
) -> "pd.DataFrame":
    """How predictable the players of many games were: a row for each player of each game.

    Unlike `explain`, it takes no side. Files that cannot be read give a warning, and are
    listed in the table's `attrs["skipped"]`.

    Args:
        folder: A folder of replays or CSVs, a CSV of many games, a store, a result, or a list.
        predictors: The policies to try on each player.
        signs: The number of signs, for a file that does not state it.
        columns: A CSV's columns, as for `explain`.
        jobs: Worker processes. By default one a core.
        progress: Whether to show a progress bar in a terminal or a notebook.

    >>> from arena import play_match
    >>> table = survey([play_match("rock", "paper", rounds=30)], predictors=["rock"])
    >>> table["result"].tolist()
    ['loss', 'win']
    """
    import pandas as pd

    jobs, candidates = checked_jobs(jobs), load_candidates(predictors)
    skipped: list[Skipped] = []
    games = read_all(folder, signs, columns, skipped, progress)
    rounds = sum(game.match.rounds for game in games)
    pairs = study_all(_rows, games, rounds, candidates, jobs, progress, {})
    table = pd.DataFrame([row for pair in pairs for row in pair])
    table.attrs["skipped"] = [each._asdict() for each in skipped]
    if skipped:
        warnings.warn("\n".join(skipped_lines(skipped)), stacklevel=2)
    return table


def _rows(candidates: Candidates, game: Recording) -> list[dict[str, Any]]:
    rows = []
    for seat, (player, _) in enumerate(profiles(game, candidates, [None, None])):
        found, outcome = player.predictability, outcomes([game.match], seat)[0]
        rows += [
            {
                "file": game.origin,
                "seat": seat,
                "name": player.name,
                "rounds": game.match.rounds,
                "row": best.row,
                "hit_rate": best.hit_rate,
                "significant": best.significant,
                "holdout_rate": found.holdout_rate,
                "resembles": found.resembles.policy if found.resembles else None,
                "opponent": game.match.players[1 - seat],
                "result": result_name(float(outcome["score"])),
                "score": float(outcome["score"]),
                "margin": int(outcome["margin"]),
            }
            for best in found.predictors[:1]
        ]
    return rows
