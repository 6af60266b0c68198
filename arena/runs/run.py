"""Carrying out a plan: reuse what the store has, play the rest, and keep it."""

import os
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from arena.errors import ArenaError
from arena.matches.limits import Limits, make_rules
from arena.matches.match import Match
from arena.matches.referee import check_playable
from arena.matches.runner import Fixture, run_fixtures
from arena.players import Player
from arena.progress import progress_bar
from arena.runs.plan import Entrant, Kind, Plan, Slot
from arena.runs.store import Store

StorePath = str | os.PathLike[str] | None


def make_plan(
    kind: Kind,
    players: Sequence[Player],
    opponents: Sequence[Player],
    *,
    games: int,
    seed: int,
    rounds: int,
    signs: int,
    limits: Limits | None,
    **options: Any,
) -> Plan:
    """The plan for those players, or an `ArenaError` if it cannot be played."""
    for name, value in {"games": games, "seed": seed, "rounds": rounds, "signs": signs}.items():
        if not hasattr(value, "__index__"):
            raise ArenaError(f"{name} must be a whole number, not {value!r}")
    rules = make_rules(int(signs), int(rounds))
    limits = limits or Limits()
    plan = Plan(
        kind,
        tuple(Entrant(player.name, player.fingerprint) for player in players),
        tuple(Entrant(player.name, player.fingerprint) for player in opponents),
        int(games),
        int(seed),
        rules,
        # Stores compare these as text, where 1 is not 1.0.
        {
            "move_seconds": float(limits.move_seconds),
            "overage_seconds": float(limits.overage_seconds),
            "memory_mb": int(limits.memory_mb),
        },
        options,
    )
    for player in (*players, *opponents):
        check_playable((player, player), rules)
    return plan


class Run:
    """Plays a plan's games in order, all at once or a few at a time."""

    def __init__(
        self,
        plan: Plan,
        players: Iterable[Player],
        *,
        jobs: int | None,
        scheduler: str | None,
        store: StorePath,
        progress: bool,
    ) -> None:
        self.plan = plan
        self.matches: list[Match] = []
        self.match_ids: list[int] = []
        self._players = {player.fingerprint: player for player in players}
        self._jobs, self._scheduler, self._store, self._progress = jobs, scheduler, store, progress

    def play(self, games: int) -> None:
        """Go on until every pairing has had that many games."""
        plan = self.plan
        slots = list(plan.slots(range(len(self.matches) // len(plan.pairings), games)))
        with ExitStack() as stack:
            store = stack.enter_context(Store(self._store, create=True)) if self._store else None
            found = {slot: store.find(plan, slot) if store else None for slot in slots}
            missing = [slot for slot in slots if found[slot] is None]
            if store:
                store.begin(plan, must_write=bool(missing))
            try:
                with closing(self._played(missing, len(self.matches) + len(slots))) as played:
                    for slot, match in played:
                        found[slot] = match
                        if store:
                            store.add(plan, slot, match)
            except KeyboardInterrupt as interrupt:
                kept = "run the same command to go on" if store else "--store FILE keeps a run"
                interrupt.add_note(kept)
                raise
            self.matches += filter(None, found.values())
            if store:
                store.save()
                self.match_ids += (store.id_of(plan, slot) for slot in slots)

    def _played(self, slots: list[Slot], total: int) -> Generator[tuple[Slot, Match], None, None]:
        if not slots:
            return
        rules, players = self.plan.rules, self._players
        fixtures = [
            Fixture(players[first.fingerprint], players[second.fingerprint], rules, seed)
            for first, second, seed in slots
        ]
        limits = Limits(**self.plan.limits)
        running = run_fixtures(fixtures, jobs=self._jobs, scheduler=self._scheduler, limits=limits)
        bar = progress_bar(self._progress, total, "matches", done=total - len(slots))
        with closing(running), bar as advance:
            for index, match in running:
                slot = slots[index]
                # Sharing the rules saves a copy of their tables in every match.
                yield slot, replace(match, players=(slot.first.name, slot.second.name), rules=rules)
                advance()
