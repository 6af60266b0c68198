"""`explain`, for one match or for many, and `survey`."""

import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, overload

from arena.errors import ArenaError
from arena.measuring.counters.loading import Bots
from arena.measuring.course import seen_from
from arena.measuring.result import Result
from arena.running.match import Match
from arena.studying.explaining.candidates import PREDICTORS, PolicySpec, Study
from arena.studying.explaining.explanation import Explanation, explain_one
from arena.studying.explaining.many.episode import RESULTS
from arena.studying.explaining.many.review import Review, review
from arena.studying.explaining.many.team import require_seat
from arena.studying.explaining.profile import profiles
from arena.studying.readers import Columns, Games, Recording, read_games, skipped_lines

if TYPE_CHECKING:
    import pandas as pd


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
    suspects: Bots | None = None,
    team: str | int | None = None,
    columns: Columns = None,
    moves: Columns = None,
    jobs: int | None = None,
    progress: bool = True,
) -> Explanation | Review:
    """Explain one match, which gives an `Explanation`, or many, which gives a `Review`.

    Args:
        source: One match: a `Match`, or the path of a Kaggle replay or a CSV of moves. Or many:
            a folder, a file of many games, a store, a result, or a list of any of these.
        match: Which match of a store, or which game of a file that has many.
        signs: The number of signs, for a file that does not state it.
        played_by: For one match, the policy that played seat 0 or 1, to see which of its rows
            and selectors led. In the arena's own matches, presets are known by name.
        predictors: The policies to try on each player. By default, the catalogue's quick ones.
        suspects: Bots that may have played: a folder of them, a bot, a policy, or a list.
        team: Whose side to take: a name, or an id from a downloader's `ID_info.json`. By default
            the name that recurs in many matches, and the loser of one.
        columns: A CSV's columns, by heading or by number from 1: the two players', such as
            `["Ann", "Bo"]`, or with a row a player `["player=who", "move=choice"]`.
        moves: How a table writes rock, paper and scissors, such as `"1,2,3"`.
        jobs: Worker processes, for many matches or for suspects. By default one a core.
        progress: Whether to show a progress bar in a terminal or a notebook.

    >>> from arena import explain, play_match
    >>> from policies import Rules
    >>> played = play_match("rock", "copy", Rules(rounds=50))
    >>> explain(played, predictors=["rock"]).players[0].predictability.resembles.policy
    'rock'
    """
    games, skipped, is_single = read_games(
        source, match=match, signs=signs, columns=columns, moves=moves, progress=progress
    )
    team = None if team is None else str(team)
    if is_single:
        seat = None if team is None else require_seat(games[0], team)
        study = Study(predictors, suspects, jobs, progress)
        return explain_one(games[0], study, played_by or {}, seat)
    if played_by:
        raise ArenaError("--played-by is for one match, not for many; name one, or leave it out")
    if team is None and isinstance(source, Result) and source.plan.kind == "evaluation":
        team = source.plan.players[0].name
    return review(games, skipped, team, Study(predictors, suspects, jobs, progress))


def survey(
    folder: Games,
    *,
    predictors: Iterable[PolicySpec] = PREDICTORS,
    signs: int | None = None,
    columns: Columns = None,
    moves: Columns = None,
    jobs: int | None = None,
    progress: bool = True,
) -> "pd.DataFrame":
    """How predictable the players of many games were: a row for each player of each game.

    Unlike `explain`, it takes no side. Files that cannot be read give a warning, and are
    listed in the table's `attrs["skipped"]`.

    Args:
        folder: A folder of replays or CSVs, a CSV of many games, a store, a result, or a list.
        predictors, signs, columns, moves, jobs, progress: As for `explain`.

    >>> from arena import play_match
    >>> table = survey([play_match("rock", "paper", rounds=30)], predictors=["rock"])
    >>> table["result"].tolist()
    ['loss', 'win']
    """
    import pandas as pd

    study = Study(predictors, None, jobs, progress)
    games, skipped, _ = read_games(
        folder, signs=signs, columns=columns, moves=moves, progress=progress
    )
    pairs = study.each(_survey_rows, games, "games", sum(game.match.rounds for game in games))
    table = pd.DataFrame([row for pair in pairs for row in pair])
    table.attrs["skipped"] = [each._asdict() for each in skipped]
    if skipped:
        warnings.warn("\n".join(skipped_lines(skipped)), stacklevel=2)
    return table


def _survey_rows(study: Study, game: Recording) -> list[dict[str, Any]]:
    return [
        {
            "file": game.origin,
            "seat": seat,
            "name": player.name,
            "rounds": own.rounds,
            "row": best.row,
            "hit_rate": best.hit_rate,
            "significant": best.significant,
            "holdout_rate": player.predictability.holdout_rate,
            "resembles": next(iter(player.fits[0]), None),
            "opponent": own.players[1],
            "result": RESULTS[own.score],
            "score": own.score,
            "margin": own.margin,
        }
        for seat, (player, _) in enumerate(profiles(game.match, study.predictors))
        for own in [seen_from(game.match, seat)]
        for best in player.predictability.predictors[:1]
    ]
