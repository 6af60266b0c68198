"""Explaining a match, or a folder of them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from arena.errors import ArenaError
from arena.explaining.explanation import Explanation, Profile
from arena.explaining.habits import habits
from arena.explaining.leaders import Leaders, replay_seat
from arena.explaining.phases import phases
from arena.explaining.predictors import MAX_STUDIED, predictability
from arena.matches.match import Match
from arena.players import load_policy
from arena.players.names import policy_name
from arena.readers import Recording, read_recording
from arena.text import plain
from meta.presets import PRESETS
from policies.catalogue import POLICIES
from policies.policy import Policy, PolicyLike, as_policy

if TYPE_CHECKING:
    import pandas as pd

PolicySpec = str | PolicyLike
# The forest alone takes several times as long as the rest of the catalogue.
PREDICTORS = tuple(name for name in POLICIES if name != "random_forest")


def explain(
    source: Match | str | os.PathLike[str],
    *,
    match: int | None = None,
    signs: int | None = None,
    played_by: Mapping[int, PolicySpec] | None = None,
    predictors: Iterable[PolicySpec] = PREDICTORS,
) -> Explanation:
    """Explain a `Match`, a Kaggle replay, a CSV of moves, or the match of a store with id `match`.

    `signs` is for a CSV, which cannot state it. `played_by` maps a seat to the policy that
    played it, to see which rows and selectors led; in our own matches, presets are known by
    name. `predictors` are the policies to try on each player.
    """
    if isinstance(source, Match):
        recording = Recording(source)
    elif isinstance(source, str | os.PathLike):
        recording = read_recording(source, match=match, signs=signs)
    else:
        raise ArenaError(
            f"explain takes one match or a file's path, not this {type(source).__name__}; "
            "for a result's worst, give min(result.matches, key=lambda match: match.margin)"
        )
    played = recording.match
    leaders = _leaders(played, played_by or {})
    played = replace(played, players=(plain(played.players[0]), plain(played.players[1])))
    found = predictability(played, dict(map(_named, predictors)))
    players = tuple(
        Profile(name, recording.missed[seat], found[seat], habits(played, seat), leaders.get(seat))
        for seat, name in enumerate(played.players)
    )
    notes = recording.notes
    if played.rounds > MAX_STUDIED:
        notes += (f"The predictors were tried on the first {MAX_STUDIED:,} rounds.",)
    return Explanation(played, phases(played.payoffs), players, notes)


def survey(
    folder: str | os.PathLike[str], *, predictors: Iterable[PolicySpec] = PREDICTORS
) -> "pd.DataFrame":
    """How predictable the players in a folder of replays or CSVs were: a row for each."""
    import pandas as pd

    patterns = ("*.csv", "*.json", "*.gz")
    paths = sorted(path for pattern in patterns for path in Path(folder).glob(pattern))
    if not paths:
        raise ArenaError(f"{folder} holds no .csv, .json or .gz file; give a folder of matches")
    predictors = list(predictors)
    rows = []
    for path in paths:
        explanation = explain(path, predictors=predictors)
        for seat, player in enumerate(explanation.players):
            found = player.predictability
            rows += [
                {
                    "file": path.name,
                    "seat": seat,
                    "name": player.name,
                    "rounds": explanation.rounds,
                    "row": best.row,
                    "hit_rate": best.hit_rate,
                    "significant": best.significant,
                    "holdout_rate": found.holdout_rate,
                    "resembles": found.resembles.policy if found.resembles else None,
                }
                for best in found.predictors[:1]
            ]
    return pd.DataFrame(rows)


def _named(spec: PolicySpec) -> tuple[str, Policy]:
    if isinstance(spec, str):
        return plain(spec), load_policy(spec)
    policy = as_policy(spec)
    return plain(policy_name(policy)), policy


def _leaders(match: Match, played_by: Mapping[int, PolicySpec]) -> dict[int, Leaders]:
    if not set(played_by) <= {0, 1}:
        raise ArenaError(f"the seats are 0 and 1, not {list(played_by)}; name one of those")
    # Only presets are loaded unasked: a name in a file must never make us run code.
    known = {s: n for s, n in enumerate(match.players) if n in PRESETS and match.seed is not None}
    leaders = {}
    for seat, spec in {**known, **played_by}.items():
        name, policy = _named(spec)
        leaders[seat] = replay_seat(match, seat, policy, name)
    return leaders
