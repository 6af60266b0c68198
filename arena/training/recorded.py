"""Recorded matches as training data."""

from typing import NamedTuple

import numpy as np

from arena.errors import ArenaError
from arena.studying.readers import Games, Skipped, recordings, seat_of, skipped_lines
from arena.training.opponents import refuse_test_name

VALIDATION_SHARE = 0.2


class Side(NamedTuple):
    """A recorded match from one seat. The network learns to forecast `theirs`."""

    mine: bytes
    theirs: bytes


class RecordedGames(NamedTuple):
    """The sides to train on, those to validate on, and what was left out."""

    training: list[Side]
    validation: list[Side]
    notes: list[str]


def read_recorded(source: Games, team: str | None, rng: np.random.Generator) -> RecordedGames:
    """Both sides of each match, or those of `team`, with a fifth of the matches held out."""
    skipped: list[Skipped] = []
    # A match that is given twice, in either order of seats, must not get into both parts.
    games: dict[frozenset[bytes], set[Side]] = {}
    unusable = 0
    for recording in recordings(source, skipped=skipped):
        match = recording.match
        seats = (0, 1) if team is None else (seat_of(recording, team),)
        if match.rules.signs != 3 or not match.rounds or None in seats:
            unusable += 1
            continue
        for name in match.players:
            refuse_test_name(name, f", in {recording.origin}," if recording.origin else "")
        sides = {Side(*match.moves[:: -1 if seat else 1]) for seat in seats}
        games.setdefault(frozenset(match.moves), set()).update(sides)
    wanted = "three signs, at least one round" + ("" if team is None else f" and the team {team!r}")
    if not games:
        raise ArenaError(f"no recorded match has {wanted}; give others")
    notes = skipped_lines(skipped)
    if unusable:
        notes.append(f"Recorded matches left out: {unusable:,}. Training needs {wanted}.")
    listed = [sorted(sides) for sides in games.values()]
    shuffled = [listed[index] for index in rng.permutation(len(listed))]
    held_out = min(max(round(VALIDATION_SHARE * len(listed)), 1), len(listed) - 1)
    training = [side for sides in shuffled[held_out:] for side in sides]
    return RecordedGames(training, [side for sides in shuffled[:held_out] for side in sides], notes)
