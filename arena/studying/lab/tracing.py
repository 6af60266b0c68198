"""Tracing: what a policy did in one match, as tables with a line a round."""

import json
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena.errors import ArenaError
from arena.files import made_folder
from arena.measuring.course import seen_from
from arena.measuring.result import Result
from arena.measuring.tabular import write_csv
from arena.players import PlayerSpec, load_player, load_policy
from arena.players.limits import Limits
from arena.players.loading import BOT_SUFFIXES
from arena.running.limits import make_rules
from arena.running.match import Match
from arena.running.referee import check_playable
from arena.running.runner import Fixture, run_fixtures
from arena.showing.display import Section, Shown, Table, conclusion, note
from arena.showing.text import counted
from arena.studying.lab.observer import Observer
from arena.studying.readers import Games, Recording, read_games
from arena.studying.replaying import replay_seat

if TYPE_CHECKING:
    import pandas as pd

LINES_SHOWN = 8
TABLES = ("rounds", "weights", "scores", "plays", "selector_scores")


@dataclass(frozen=True, repr=False, eq=False)
class Trace(Shown):
    """What `trace` gives. Each table has a line a round, from 1, as it stood before the move.

    Attributes:
        policy: The name of the traced policy.
        match: The match.
        seat: The policy's seat in it, 0 or 1.
        agreed: How many of that seat's moves the policy made again while it was traced.
        rounds: The moves `mine` and `theirs`, the `payoff` and the `margin` after them, the
            chances of the `play` and of the `forecast`, the leading `row` and `selector`, the
            `fallback`'s reason for playing at random, and each layer's own columns.
        weights: A column for each selector: its say in the play.
        scores: A column for each row: its decayed payoffs, the same whatever the selector.
        plays: A column for each row and sign: the row's chance of playing that sign.
        selector_scores: A column for each selector and row: the selector's own figure for it.
    """

    policy: str
    match: Match
    seat: int
    agreed: int
    rounds: "pd.DataFrame"
    weights: "pd.DataFrame"
    scores: "pd.DataFrame"
    plays: "pd.DataFrame"
    selector_scores: "pd.DataFrame"

    @property
    def exact(self) -> bool:
        """Whether the policy made every move of the match again, so that this is what it did."""
        return self.agreed == self.match.rounds

    @property
    def forecast(self) -> "pd.DataFrame":
        """A column for each sign: its chance of being their move. Empty without a forecaster."""
        columns = self.rounds.filter(regex=r"^forecast\.")
        return columns.rename(columns=lambda name: name.removeprefix("forecast."))

    @property
    def earnings(self) -> "pd.DataFrame":
        """A column for each row: the payoff that it would have expected in that round."""
        import pandas as pd

        rules = self.match.rules
        plays = self.plays.to_numpy().reshape(len(self.plays), -1, rules.signs)
        against = rules.payoff.T[self.rounds["theirs"].to_numpy()]
        earned = (plays @ against[:, :, None])[:, :, 0]
        return pd.DataFrame(earned, self.rounds.index, self.scores.columns)

    def to_frame(self) -> "pd.DataFrame":
        """`rounds`, with a column `weight.NAME` for each selector."""
        return self.rounds.join(self.weights.add_prefix("weight."))

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write `to_frame()` for a spreadsheet."""
        write_csv(self.to_frame().reset_index(), path)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write each table into a folder, as `rounds.csv`, `weights.csv` and so on."""
        folder = made_folder(folder)
        for name in TABLES:
            table = getattr(self, name)
            if table.columns.nlevels > 1:
                table = table.set_axis([".".join(pair) for pair in table.columns], axis=1)
            write_csv(table.reset_index(), folder / f"{name}.csv")

    def to_dict(self) -> dict[str, Any]:
        """The summary and the lines of `to_frame()`, as `--json` prints them."""
        lines = self.to_frame().reset_index().to_json(orient="records")
        return {
            "policy": self.policy,
            "opponent": self.match.players[1 - self.seat],
            "seat": self.seat,
            "seed": self.match.seed,
            "margin": seen_from(self.match, self.seat).margin,
            "exact": self.exact,
            "rows": [
                {"name": name, "expected_margin": margin}
                for name, margin in self.earnings.sum().items()
            ],
            "lines": json.loads(lines),
        }

    def sections(self) -> list[Section]:
        best = self.earnings.sum().sort_values(ascending=False, kind="stable")[:LINES_SHOWN]
        sections = conclusion(self._outcome(), self._best_row(best), self._fallback())
        led = self.rounds["row"][self.rounds["fallback"] == ""].value_counts()
        if len(best):
            rows = [[str(n), f"{m:+z.1f}", f"{led.get(n, 0):,}"] for n, m in best.items()]
            sections.append(Table(["best rows", "expected margin", "rounds led"], rows))
        if len(self.weights.columns) > 1:
            means = self.weights.mean().dropna().iloc[1:]
            rows = [[str(name), f"{mean:.2f}"] for name, mean in means.items()]
            sections.append(Table(["selector", "mean weight"], rows))
        if not self.exact:
            sections.append(
                note(
                    f"The policy made {self.agreed:,} of the {self.match.rounds:,} moves again. "
                    "The trace shows what it would have thought of the moves played."
                )
            )
        sizes = (f"{name} ({len(getattr(self, name).columns):,})" for name in TABLES)
        return [*sections, note(f"Tables, with their numbers of columns: {', '.join(sizes)}.")]

    def _outcome(self) -> str:
        who = self.policy if self.exact else f"Seen through {self.policy}, seat {self.seat}"
        ending = "".join(
            f" Then {self.match.players[forfeit.seat]} forfeited: {forfeit.reason}."
            for forfeit in self.match.forfeits
        )
        own = seen_from(self.match, self.seat)
        rounds = counted(own.rounds, "round")
        return f"{who} made {own.margin:+} against {own.players[1]} in {rounds}.{ending}"

    def _best_row(self, best: "pd.Series[float]") -> str:
        if not len(best):
            return "It holds no ensemble, so there are no rows or selectors."
        return (
            f"In hindsight the best of its {counted(len(self.scores.columns), 'row')} was "
            f"{best.index[0]}, with {best.iloc[0]:+z.0f}."
        )

    def _fallback(self) -> str:
        reasons = self.rounds["fallback"].value_counts().drop("", errors="ignore")
        spells = ", ".join(f"{reason} in {count:,}" for reason, count in reasons.items())
        total = counted(int(reasons.sum()), "round")
        return f"It played at random in {total}: {spells}." if spells else ""


def trace(
    policy: PlayerSpec,
    against: "PlayerSpec | Games",
    *,
    match: int | None = None,
    seat: int = 0,
    decay: float = 0.95,
    seed: int = 0,
    rounds: int = 999,
    signs: int | None = None,
    scheduler: str | None = None,
    limits: Limits | None = None,
    progress: bool = True,
) -> Trace:
    """Tables of what a policy did in one match, with a line a round.

    The match is played in a worker, or taken from a record. The policy then goes through its
    moves again here, on the same seed, so a match from any worker or cluster can be traced.

    Args:
        policy: A policy, its name, or `file.py:name`. Its layers add columns with `trace_columns`.
        against: An opponent to play, or a match already played: a `Match`, a result, or the path
            of a store, a replay or a CSV.
        match: Which match, if `against` holds several, counted from 1. In a store, its id.
        seat: The policy's seat, 0 or 1.
        decay: What the rows' `scores` are multiplied by each round.
        seed: The seed of a new match, as in `play_match`.
        rounds: The length of a new match.
        signs: 3, 4 or 5, for a new match (by default 3) or a CSV that does not show it.
        scheduler: The address of a Dask cluster on which to play a new match.
        limits: Each seat's time and memory in a new match.
        progress: Whether to show a progress bar.

    >>> from meta import Ensemble, TopRows
    >>> from policies import Frequency
    >>> traced = trace(Ensemble([Frequency()], TopRows()), "rock", rounds=20)
    >>> traced.plays["Frequency"].shape
    (20, 3)
    """
    if seat not in (0, 1):
        raise ArenaError(f"seat must be 0 or 1, not {seat!r}")
    if not 0 <= decay <= 1:
        raise ArenaError(f"decay must be from 0 to 1, not {decay!r}")
    player = load_player(policy)
    load_policy(player)
    if _is_recorded(against):
        played = _chosen(against, match, signs)
        check_playable((player, player), played.rules)
    elif match is not None:
        raise ArenaError("match picks one of several recorded matches; leave it out to play one")
    else:
        pair = [player, load_player(against)][:: -1 if seat else 1]  # type: ignore[arg-type]
        fixture = Fixture(pair[0], pair[1], make_rules(signs or 3, rounds), seed)
        running = run_fixtures([fixture], jobs=1, scheduler=scheduler, limits=limits or Limits())
        with closing(running):
            _, played = next(running)
    if not played.rounds:
        why = "".join(f" ({played.players[f.seat]} {f.reason})" for f in played.forfeits)
        raise ArenaError(f"the match ended before its first round{why}; trace another")
    observer = Observer(seen_from(played, seat))
    agreed = replay_seat(player, played, seat, observer.look, observer.update, progress)
    return Trace(player.name, played, seat, agreed, **observer.tables(decay))


def _is_recorded(against: Any) -> bool:
    if isinstance(against, str | os.PathLike):
        path = Path(against).expanduser()
        is_bot = path.name.lower().endswith((*BOT_SUFFIXES, ".txt"))
        return os.path.isfile(path) and bool(path.suffix) and not is_bot
    return isinstance(against, Match | Recording | Result | list | tuple)


def _chosen(source: Any, number: int | None, signs: int | None) -> Match:
    """A file has its own numbers for its matches. Any others are counted from 1."""
    is_file = isinstance(source, str | os.PathLike)
    games = read_games(source, match=number if is_file else None, signs=signs).games
    if number is None and len(games) > 1:
        raise ArenaError("that holds several matches; choose one with --match N, counted from 1")
    if number is None or is_file:
        return games[0].match
    if not 1 <= number <= len(games):
        holds = counted(len(games), "match")
        raise ArenaError(f"there is no match {number}; that holds {holds}, counted from 1")
    return games[number - 1].match
