"""Plays many matches at once, in workers."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from arena.players import Player
from arena.players.home import Need
from arena.players.limits import Limits
from arena.running.match import Match
from arena.running.referee import check_playable, referee
from arena.running.worker import Parcel
from arena.running.workers import as_finished
from policies.rules import Rules


@dataclass(frozen=True)
class Fixture:
    """A match to be played. `first` takes seat 0. Playing it adds to each seat's `needs`.

    With `score_only`, it ends as soon as the winner is certain.
    """

    first: Player
    second: Player
    rules: Rules
    seed: int
    needs: tuple[set[Need], set[Need]] = field(default_factory=lambda: (set(), set()))
    score_only: bool = False


def run_fixtures(
    fixtures: Iterable[Fixture],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    limits: Limits = Limits(),  # noqa: B008
) -> Generator[tuple[int, Match], None, None]:
    """Play the fixtures, and yield each one's index and match as they finish.

    They are played by `jobs` workers (one a core by default), or on the Dask cluster whose
    scheduler is at `scheduler`, with the same results. Fixtures are read only a little ahead, so
    they may be endless. Closing the generator ends the workers.
    """
    parcels: WeakKeyDictionary[Player, Parcel] = WeakKeyDictionary()
    unfinished: dict[int, Fixture] = {}

    def tasks() -> Iterator[tuple[Any, ...]]:
        for index, fixture in enumerate(fixtures):
            unfinished[index], players = fixture, (fixture.first, fixture.second)
            check_playable(players, fixture.rules)
            parcels.update({each: Parcel(each) for each in players if each not in parcels})
            packed = tuple(parcels[each] for each in players)
            yield packed, fixture.rules, fixture.seed, limits, fixture.score_only

    with closing(as_finished(referee, tasks(), jobs, scheduler)) as played:
        for index, (match, needs) in played:
            for known, seen in zip(unfinished.pop(index).needs, needs, strict=True):
                known.update(seen)
            yield index, match
