"""Carrying out a plan: reuse what the store has, play the rest, and keep it."""

import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

from arena.errors import ArenaError
from arena.players import Player
from arena.players.home import Need
from arena.players.limits import Limits
from arena.running.limits import make_rules
from arena.running.match import Match
from arena.running.options import RunOptions
from arena.running.plan import Entrant, Kind, Plan, Slot
from arena.running.referee import check_playable
from arena.running.runner import Fixture, run_fixtures
from arena.running.store import Store
from arena.showing.progress import Cost, progress_bar
from arena.showing.text import printable
from userland.snapshot import fingerprint


def _make_plan(
    kind: Kind,
    players: Sequence[Player],
    opponents: Sequence[Player],
    games: int,
    options: RunOptions,
    details: dict[str, Any],
) -> Plan:
    """A plan for these players, refused now if any of its matches could not be played."""
    seed, rounds, signs = options["seed"], options["rounds"], options["signs"]
    for name, value in {"games": games, "seed": seed, "rounds": rounds, "signs": signs}.items():
        if not hasattr(value, "__index__"):
            raise ArenaError(f"{name} must be a whole number, not {value!r}")
    rules = make_rules(int(signs), int(rounds))
    limits = options["limits"] or Limits()
    everyone = [*players, *opponents]
    entrants = _entrants(everyone)
    if notes := {player.name: list(player.notes) for player in everyone if player.notes}:
        details["notes"] = notes
    plan = Plan(
        kind,
        tuple(entrants[: len(players)]),
        tuple(entrants[len(players) :]),
        int(games),
        int(seed),
        rules,
        # A store compares these as text, in which 1 and 1.0 differ.
        {
            "move_seconds": float(limits.move_seconds),
            "overage_seconds": float(limits.overage_seconds),
            "memory_mb": int(limits.memory_mb),
        },
        details,
    )
    for player in everyone:
        check_playable((player, player), rules)
    return plan


def _entrants(players: Sequence[Player]) -> list[Entrant]:
    """The same code in another folder may read other files, and so is another player."""
    entrants, first_homes = [], dict[str, Any]()
    for player in players:
        key, place = player.fingerprint, (player.home.folders, player.home.path)
        if first_homes.setdefault(key, place) != place:
            key = fingerprint((key, place))
        entrants.append(Entrant(player.name, key))
    return entrants


class Run:
    """Plans a run, and plays its games in order, all at once or a few at a time.

    `details` are kept with the plan, for the result that is made of it.
    """

    def __init__(
        self,
        kind: Kind,
        players: Sequence[Player],
        opponents: Sequence[Player],
        games: int,
        options: RunOptions,
        **details: Any,
    ) -> None:
        self.plan = plan = _make_plan(kind, players, opponents, games, options, details)
        self.matches: list[Match] = []
        self.match_ids: list[int] = []
        keys = (entrant.fingerprint for entrant in (*plan.players, *plan.opponents))
        self._players = dict(zip(keys, (*players, *opponents), strict=True))
        self._states = {key: cache(player.home.state) for key, player in self._players.items()}
        self._editions: dict[str, str] = {}
        self._options = options
        self.cost = Cost(self.plan.games * len(plan.pairings), "matches")
        """Several runs that make one work share theirs."""

    def expect(self, buys: str, may_stop: bool = False) -> None:
        """Give the sentence on what the run can show, for when it says how long it will take."""
        self.cost = Cost(self.cost.left, "matches", buys, may_stop)

    def play(self, games: int) -> None:
        """Go on until every pairing has had that many games."""
        plan = self.plan
        slots = list(plan.slots(range(len(self.matches) // len(plan.pairings), games)))
        matches, ids = self._play(slots, len(self.matches), begin=True)
        self.matches += matches
        self.match_ids += ids

    def play_slots(self, slots: list[Slot]) -> list[Match]:
        """The matches of any of the plan's slots, in order. The store is not told of the plan."""
        return self._play(slots, 0, begin=False)[0]

    def record(self, plan: Plan) -> None:
        """Tell the store of a plan among this run's players."""
        with self._opened() as store:
            if store:
                store.begin(plan, must_write=False)

    @contextmanager
    def _opened(self) -> Iterator[Store | None]:
        if not (path := self._options["store"]):
            yield None
            return
        with Store(path, create=True) as store:
            for key in self._players.keys() - self._editions.keys():
                self._editions[key], changed = store.edition(key, self._states[key])
                if changed:
                    _say_why_again(self._players[key], changed)
            store.editions = self._editions
            yield store

    def _play(self, slots: list[Slot], done: int, begin: bool) -> tuple[list[Match], list[int]]:
        plan = self.plan
        with self._opened() as store:
            found = {slot: store.find(plan, slot) if store else None for slot in slots}
            missing = [slot for slot in slots if found[slot] is None]
            self.cost.left -= len(slots) - len(missing)
            if store and begin:
                store.begin(plan, must_write=bool(missing))
            needs = {key: set[Need]() for key in self._players}
            try:
                with closing(self._played(missing, needs, done + len(slots))) as played:
                    for slot, match in played:
                        found[slot] = match
                        if store:
                            for _, key in slot[:2]:
                                store.add_needs(key, [self._stated(key, n) for n in needs[key]])
                                needs[key].clear()
                            store.add(plan, slot, match)
            except KeyboardInterrupt as interrupt:
                kept = "run the same command to go on" if store else "--store FILE keeps a run"
                interrupt.add_note(kept)
                raise
            if store:
                store.save()
            ids = [store.id_of(plan, slot) for slot in slots] if store else []
        return list(filter(None, map(found.get, slots))), ids

    def _stated(self, key: str, need: Need) -> Need:
        return need._replace(state=need.state or self._states[key](need.kind, need.name))

    def _played(
        self, slots: list[Slot], needs: dict[str, set[Need]], total: int
    ) -> Generator[tuple[Slot, Match], None, None]:
        if not slots:
            return
        rules, players, score_only = self.plan.rules, self._players, self.plan.score_only
        fixtures = (
            Fixture(
                players[first],
                players[second],
                rules,
                seed,
                (needs[first], needs[second]),
                score_only,
            )
            for (_, first), (_, second), seed in slots
        )
        limits = Limits(**self.plan.limits)
        jobs, scheduler = self._options["jobs"], self._options["scheduler"]
        running = run_fixtures(fixtures, jobs=jobs, scheduler=scheduler, limits=limits)
        bar = progress_bar(
            self._options["progress"], total, "matches", total - len(slots), self.cost
        )
        with closing(running), bar as advance:
            for index, match in running:
                slot = slots[index]
                # Sharing the rules saves a copy of their tables in every match.
                yield slot, replace(match, players=(slot.first.name, slot.second.name), rules=rules)
                advance()


def _say_why_again(player: Player, need: Need) -> None:
    cause = f"the {need.kind} {need.name}, which it used, has changed"
    if need.kind == "unknown" or need.state is None:
        cause = f"it used {need.name}, whose changes cannot be known"
    message = printable(f"{player.name} plays its stored matches again: {cause}")
    logging.getLogger(__name__).warning("%s", message)
