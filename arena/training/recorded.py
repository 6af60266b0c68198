"""Recorded matches as training data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.studying.lab.sides import Sides, held_out, read_sides
from arena.studying.readers import Games
from arena.training.opponents import refuse_test_name

VALIDATION_SHARE = 0.2


class RecordedGames(NamedTuple):
    """The matches to train on, those to validate on, and what was left out."""

    training: Sequence[Sides] = ()
    validation: Sequence[Sides] = ()
    notes: Sequence[str] = ()


def read_recorded(
    source: Games, team: str | None, rng: np.random.Generator, **reading: Any
) -> RecordedGames:
    """Both sides of each match, or those of `team`, with a fifth of the matches held out."""
    matches, notes = read_sides(source, None, team, both=True, three_signs_only=True, **reading)
    for each in matches:
        for name in each.match.players:
            refuse_test_name(name, f", in {each.origin},")
    marks = held_out([each.match.moves for each in matches], VALIDATION_SHARE, rng)
    marked = list(zip(matches, marks, strict=True))
    return RecordedGames(
        [m for m, held in marked if not held], [m for m, held in marked if held], notes
    )
