"""The SQLite file that keeps every match, so that a run can resume and be studied later."""

import itertools
import json
import math
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

from arena.errors import ArenaError
from arena.players.home import Need
from arena.running.luck import Luck
from arena.running.match import Forfeit, Match
from arena.running.plan import Entrant, Plan, Slot
from policies.rules import Rules
from userland import snapshot

VERSION = 2
SIGNATURE = b"SQLite format 3\0"
APPLICATION_ID = b"RPSe"
COMMIT_SECONDS = 0.25
LOCK_SECONDS = 60

KEY = "first_fingerprint, second_fingerprint, signs, rounds, threshold, limits, seed"
TABLES = (
    """runs (
        id INTEGER PRIMARY KEY,
        plan TEXT NOT NULL UNIQUE,
        started REAL NOT NULL
    )""",
    f"""matches (
        id INTEGER PRIMARY KEY,
        first_fingerprint TEXT NOT NULL,
        second_fingerprint TEXT NOT NULL,
        signs INTEGER NOT NULL,
        rounds INTEGER NOT NULL,
        threshold INTEGER NOT NULL,
        limits TEXT NOT NULL,
        seed INTEGER NOT NULL,
        first_name TEXT NOT NULL,
        second_name TEXT NOT NULL,
        forfeits TEXT NOT NULL,
        first_moves BLOB NOT NULL,
        second_moves BLOB NOT NULL,
        UNIQUE ({KEY})
    )""",
    "needs (edition TEXT, need TEXT, PRIMARY KEY (edition, need))",
)
"""Version 1, in which `needs` may be missing. Version 2 adds the columns of `LUCK`."""
LUCK = ("score_luck", "margin_luck")
UNPACKER = [("module", name) for name in (snapshot.__name__, snapshot.STORED_NAME)]
"""The module that unpacks a player is among its needs, though it decides no move."""

TROUBLE = {
    sqlite3.SQLITE_FULL: "is on a full disk; free some space and run the same command to go on",
    sqlite3.SQLITE_IOERR: "met a disk error; check for space and run the same command to go on",
    sqlite3.SQLITE_READONLY: "is read-only; copy it to a folder where you can write",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check that its folder exists and is writable",
    sqlite3.SQLITE_BUSY: "is locked by another program; close that and run the same command",
}


class Store:
    """An open store. Use it in a `with` block, whose end saves the latest matches.

    A file that is not a store, or is a newer one, is refused untouched.

    A fingerprint covers a player's code, but not what it reads as it plays. So matches are filed
    under an *edition* of the player, with all that this edition was seen to need. `editions`
    gives the present one for each fingerprint.
    """

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        self.path = Path(path).expanduser()
        self._unsaved: list[tuple[Any, ...]] = []
        self._unsaved_needs: list[tuple[str, str]] = []
        self.editions: dict[str, str] = {}
        self._saved_at = time.monotonic()
        is_new = self._is_new()
        if is_new and not create:
            raise ArenaError(f"there is no store at {self.path}; make one with --store")
        with self._explained():
            self._db = sqlite3.connect(self.path.absolute(), timeout=LOCK_SECONDS)
            self._db.row_factory = sqlite3.Row
            # Ask SQLite, not the header: it may first undo a creation that was killed halfway.
            if create and not self._version():
                self._db.execute("PRAGMA page_size = 16384")
                self._upgrade()
            self._check_length()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self.save()
        finally:
            self._db.close()

    def plans(self) -> dict[int, Plan]:
        """Each run's plan by its number, the latest last."""
        with self._explained():
            rows = self._db.execute("SELECT id, plan FROM runs ORDER BY started, id")
            return {row["id"]: Plan.from_json(row["plan"]) for row in rows.fetchall()}

    def edition(
        self, fingerprint: str, state: Callable[[str, str], str | None]
    ) -> tuple[str, Need | None]:
        """The first edition whose needs are unchanged, and if that is a new one, what changed."""
        changed = None
        with self._explained():
            has_needs = self._db.execute("PRAGMA table_info(needs)").fetchall()
            for number in itertools.count():
                edition = f"{fingerprint}-{number}" if number else fingerprint
                query = "SELECT need FROM needs WHERE edition = ?"
                rows = self._db.execute(query, (edition,)).fetchall() if has_needs else []
                if not rows:
                    break
                needs = (Need(*json.loads(row["need"])) for row in rows)
                needs = (need for need in needs if need[:2] not in UNPACKER)
                stale = (n for n in needs if n.state is None or n.state != state(n.kind, n.name))
                if not (changed := next(stale, None)):
                    break
        return edition, changed

    def add_needs(self, fingerprint: str, needs: Iterable[Need]) -> None:
        """Keep what a player has needed. It is saved together with the next match."""
        self._unsaved_needs += [(self.editions[fingerprint], json.dumps(need)) for need in needs]

    def begin(self, plan: Plan, *, must_write: bool) -> None:
        """Record the latest run. One with nothing left to play may use a read-only store."""
        players, opponents = (tuple(map(self._filed, s)) for s in (plan.players, plan.opponents))
        plan = replace(plan, players=players, opponents=opponents)
        try:
            with self._explained(), self._db:
                self._db.execute(
                    "INSERT INTO runs (plan, started) VALUES (?, ?) "
                    "ON CONFLICT (plan) DO UPDATE SET started = excluded.started",
                    (plan.to_json(), time.time()),
                )
        except ArenaError:
            if must_write:
                raise

    def match_ids(self) -> list[int]:
        """The id of every match, in the order in which they were saved."""
        with self._explained():
            return [row["id"] for row in self._db.execute("SELECT id FROM matches ORDER BY id")]

    def match(self, match_id: int) -> Match:
        """The match with that id."""
        with self._explained():
            query = "SELECT * FROM matches WHERE id = CAST(? AS INTEGER)"
            if row := self._db.execute(query, (str(match_id),)).fetchone():
                rules = Rules(row["signs"], row["rounds"], row["threshold"])
                return _match(row, (row["first_name"], row["second_name"]), rules)
            (last,) = self._db.execute("SELECT max(id) FROM matches").fetchone()
        known = f"its ids run from 1 to {last}" if last else "it holds none yet"
        raise ArenaError(f"the store {self.path} has no match {match_id}; {known}")

    def find(self, plan: Plan, slot: Slot) -> Match | None:
        """The match played in that slot by exactly those players, under their present names."""
        with self._explained():
            row = self._row("*", plan, slot)
            return _match(row, (slot.first.name, slot.second.name), plan.rules) if row else None

    def id_of(self, plan: Plan, slot: Slot) -> int:
        """The id of a saved match."""
        with self._explained():
            return self._row("id", plan, slot)["id"]

    def add(self, plan: Plan, slot: Slot, match: Match) -> None:
        """Keep a match. Quick ones are saved in batches, since each save waits for the disk."""
        forfeits = json.dumps([asdict(forfeit) for forfeit in match.forfeits])
        luck = match.luck or (None, None)
        self._unsaved.append(
            (*self._key(plan, slot), *match.players, forfeits, *match.moves, *luck)
        )
        if time.monotonic() - self._saved_at > COMMIT_SECONDS:
            self.save()

    def save(self) -> None:
        """Write the added matches in one transaction. Another run's copy of a match stands."""
        if self._unsaved:
            with self._explained(), self._db:
                self._upgrade()
                self._db.executemany(
                    "INSERT OR IGNORE INTO needs VALUES (?, ?)", self._unsaved_needs
                )
                self._db.executemany(
                    f"INSERT OR IGNORE INTO matches VALUES (NULL{', ?' * 14})", self._unsaved
                )
        self._unsaved, self._unsaved_needs = [], []
        self._saved_at = time.monotonic()

    def _version(self) -> int:
        return self._db.execute("PRAGMA user_version").fetchone()[0]

    def _upgrade(self) -> None:
        """Bring a new or older store to this version. Reading alone never does."""
        if self._version() == VERSION:
            return
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if self._version() < VERSION:  # Another run may have come first.
                for table in TABLES:
                    self._db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
                for column in LUCK:
                    self._db.execute(f"ALTER TABLE matches ADD COLUMN {column} REAL")
                self._db.execute(f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}")
                self._db.execute(f"PRAGMA user_version = {VERSION}")

    def _row(self, columns: str, plan: Plan, slot: Slot) -> sqlite3.Row:
        query = f"SELECT {columns} FROM matches WHERE ({KEY}) = (?, ?, ?, ?, ?, ?, ?)"
        row = self._db.execute(query, self._key(plan, slot)).fetchone()
        if row is None and plan.score_only:  # A whole match will do too.
            return self._row(columns, replace(plan, options={}), slot)
        return row

    def _filed(self, entrant: Entrant) -> Entrant:
        return Entrant(entrant.name, self.editions.get(entrant.fingerprint, entrant.fingerprint))

    def _key(self, plan: Plan, slot: Slot) -> tuple[Any, ...]:
        """All that decides a match. Limits do: a shorter clock can turn a win to a forfeit."""
        stops = {"score_only": True} if plan.score_only else {}
        rules, limits = plan.rules, json.dumps(plan.limits | stops, sort_keys=True)
        seats = self._filed(slot.first).fingerprint, self._filed(slot.second).fingerprint
        return (*seats, rules.signs, rules.rounds, rules.threshold, limits, slot.seed)

    def _check_length(self) -> None:
        """SQLite reads the lost end of its last page as zeros, which are moves like any other."""
        with self._db:
            self._db.execute("BEGIN")  # No other run writes meanwhile.
            pages, size, mode = (
                self._db.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("page_count", "page_size", "journal_mode")
            )
            if mode != "wal" and self.path.stat().st_size < pages * size:
                raise ValueError("it is cut short")

    def _is_new(self) -> bool:
        """Judge the file by its header, since SQLite may write to a database just to open it."""
        if not self.path.exists():
            return True
        if not self.path.is_file():
            raise ArenaError(f"{self.path} is not a file; give the store a file's name")
        with self.path.open("rb") as file:
            header = file.read(100)
        if 0 < len(header) < 100 and SIGNATURE.startswith(header[: len(SIGNATURE)]):
            with self._explained():
                raise ValueError("it is cut short")
        if header and not (header.startswith(SIGNATURE) and header[68:72] == APPLICATION_ID):
            raise ArenaError(f"{self.path} is not an rps store; name a store, or a new file")
        if (version := int.from_bytes(header[60:64])) > VERSION:
            raise ArenaError(
                f"the store {self.path} has version {version}, and this release reads up to "
                f"{VERSION}; upgrade rps-ensemble, or name a new file"
            )
        return not header

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, TypeError, LookupError, RecursionError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            trouble = TROUBLE.get(code, f"is damaged ({error}); restore it, or name a new file")
            raise ArenaError(f"the store {self.path} {trouble}") from error


def _match(row: sqlite3.Row, names: tuple[str, str], rules: Rules) -> Match:
    first, second = row["first_moves"], row["second_moves"]
    if len(first) != len(second) or (first + second).translate(None, bytes(range(rules.signs))):
        raise ValueError(f"match {row['id']} has impossible moves")
    forfeits = tuple(Forfeit(**forfeit) for forfeit in json.loads(row["forfeits"]))
    measured = LUCK[0] in row.keys() and row[LUCK[0]] is not None  # noqa: SIM118
    luck = Luck(*(float(row[column]) for column in LUCK)) if measured else None
    if luck and not math.isfinite(sum(luck)):
        raise ValueError(f"match {row['id']} has impossible luck")
    return Match(names, rules, row["seed"], (first, second), forfeits, luck)
