"""Plays each bot against its own counter, and says why a counter fails."""

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from time import process_time
from typing import Any, NamedTuple

import numpy as np

from arena.errors import ArenaError
from arena.measuring.counters.loading import Bots, load_bots
from arena.measuring.stats.intervals import Interval, margin_interval
from arena.players import Player
from arena.players.player import PolicyPlayer
from arena.running.limits import Limits, make_rules
from arena.running.match import Match
from arena.running.plan import MAX_MATCHES
from arena.running.referee import seat_seed
from arena.running.runner import Fixture, run_fixtures
from arena.showing.display import Section, Shown, Table, conclusion, note
from arena.showing.progress import progress_bar
from arena.showing.text import counted, plain
from meta.known import MOVE_SECONDS
from policies.hosted.follower import FollowedBot
from policies.policy import Policy, started
from policies.rules import Rules
from policies.transforms import Counter

WORKS = "works"
# A counter works if it gains this much a round, and more than luck would give it.
LEAST_EDGE, LUCK_DEVIATIONS = 0.05, 3
STUDY_SECONDS = 5.0


@dataclass(frozen=True)
class CounterResult:
    """What one bot's counter earns against it.

    Attributes:
        bot: The bot's name, or its path if it could not be read.
        verdict: "works", "plays at random", "uses the clock", "too slow", "does not load",
            "fails" or "cannot be copied".
        detail: The evidence for a verdict other than "works".
        margin: The counter's mean margin over the matches that were finished, if any.
        margin_interval: Its 95% interval, which takes two matches.
        matches: The number of those matches.
        seconds_a_move: The processor time that following the bot takes.
    """

    bot: str
    verdict: str
    detail: str = ""
    margin: float | None = None
    margin_interval: Interval | None = None
    matches: int = 0
    seconds_a_move: float | None = None

    def cells(self) -> list[str]:
        """A row of the table."""
        return [
            plain(self.bot, 40),
            self.verdict,
            "" if self.margin is None else f"{self.margin:+z.0f}",
            self.margin_interval.text("+z.0f") if self.margin_interval else "",
            "" if self.seconds_a_move is None else f"{1000 * self.seconds_a_move:,.2f}",
        ]


@dataclass(repr=False)
class Counters(Shown):
    """The result of `measure_counters`.

    Attributes:
        bots: A `CounterResult` for each bot, the best countered first.
        games: The matches played against each.
        rounds: The rounds in a match.
    """

    bots: list[CounterResult]
    games: int
    rounds: int

    def to_dict(self) -> dict[str, Any]:
        """The figures, as `--json` prints them."""
        rows = [
            asdict(row) | {"margin_interval": row.margin_interval and list(row.margin_interval)}
            for row in self.bots
        ]
        return {"games": self.games, "rounds": self.rounds, "bots": rows}

    def sections(self) -> list[Section]:
        working = sum(row.verdict == WORKS for row in self.bots)
        header = ["bot", "counter", "margin", "95% interval", "ms a move"]
        reasons = [[plain(row.bot, 40), row.detail] for row in self.bots if row.detail]
        return [
            *conclusion(
                f"A counter beats {working:,} of {counted(len(self.bots), 'bot')}.",
                "`rps build --counter` puts them in a submission." * bool(working),
            ),
            Table(header, [row.cells() for row in self.bots], labels=2),
            *([Table(["bot", "why its counter fails"], reasons, labels=2)] if reasons else []),
            note(
                f"Each counter played {counted(self.games, 'match')} of "
                f"{counted(self.rounds, 'round')}. An interval allows for one match in which the "
                "copy loses track; more games narrow it."
            ),
        ]


def measure_counters(
    bots: Bots,
    *,
    games: int = 10,
    rounds: int = 999,
    signs: int = 3,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = True,
) -> Counters:
    """Play each bot against its own counter, to see which are worth knowing.

    Args:
        bots: A folder, a pool, a player, or a list of these.
        games: Matches against each bot.
        rounds: Rounds in a match.
        signs: 3, 4 or 5.
        seed: The same seed gives the same matches.
        jobs: Worker processes; by default one a core.
        progress: Whether to show a progress bar.

    >>> measure_counters("pi", games=2, rounds=50).bots[0].margin
    50.0
    """
    rules = make_rules(signs, rounds)
    loaded, skipped = load_bots(bots, jobs, progress)
    if not loaded and not skipped:
        raise ArenaError("there are no bots; name a bot or a folder of them")
    if not 1 <= games <= (most := MAX_MATCHES // max(len(loaded), 1)):
        raise ArenaError(f"games must be from 1 to {most:,}, not {games}")
    rows = [CounterResult(name, _fault(reason), reason) for name, reason in skipped.items()]
    for bot in [bot for bot, policy in loaded.items() if not policy.supports(signs)]:
        rows.append(CounterResult(bot.name, "does not load", f"cannot play with {signs} signs"))
        del loaded[bot]
    played = _play(loaded, rules, [seat_seed(seed, game) for game in range(games)], jobs, progress)
    with progress_bar(progress, len(loaded), "bots") as advance:
        for bot, policy in loaded.items():
            rows.append(_result(bot.name, policy, played[bot]))
            advance()
    rows.sort(key=lambda row: (row.verdict != WORKS, row.margin is None, -(row.margin or 0)))
    return Counters(rows, games, rounds)


def _play(
    loaded: dict[Player, Policy], rules: Rules, seeds: list[int], jobs: int | None, progress: bool
) -> dict[Player, list[Match]]:
    """Each bot's matches. One that spoils its first, perhaps by hanging, gets no more."""
    counters = {
        bot: PolicyPlayer(f"Counter({bot.name})", Counter(policy), forfeits=True)
        for bot, policy in loaded.items()
    }
    played: dict[Player, list[Match]] = {bot: [] for bot in loaded}
    with progress_bar(progress, len(loaded) * len(seeds), "matches") as advance:
        for batch in (seeds[:1], seeds[1:]):
            bots = [bot for bot in loaded if not any(match.forfeits for match in played[bot])]
            slots = [(bot, seed) for bot in bots for seed in batch]
            fixtures = (Fixture(counters[bot], bot, rules, seed) for bot, seed in slots)
            # Less overage than Kaggle gives, since a bot that needs it is too slow to follow.
            limits = Limits(overage_seconds=20)
            with closing(run_fixtures(fixtures, jobs=jobs, limits=limits)) as matches:
                for index, match in matches:
                    played[slots[index][0]].append(match)
                    advance()
    return {bot: sorted(played[bot], key=lambda m: seeds.index(m.seed or 0)) for bot in loaded}


def _fault(reason: str, otherwise: str = "does not load") -> str:
    return "too slow" if "ran out of time" in reason or "took over" in reason else otherwise


def _result(name: str, policy: Policy, matches: Sequence[Match]) -> CounterResult:
    finished = [match for match in matches if not match.forfeits]
    if not finished:
        forfeit = matches[0].forfeits[-1]
        detail = (
            f"at step {forfeit.step}{'' if forfeit.seat else ', in its copy'}: {forfeit.reason}"
        )
        return CounterResult(name, _fault(forfeit.reason, "fails"), detail)
    rounds = finished[0].rounds
    margins = np.array([[match.margin] for match in finished], dtype=float)
    study = _study(policy, finished[0])
    luck = LUCK_DEVIATIONS * math.sqrt(2 / 3 * rounds / len(finished))
    verdict, detail = _verdict(study, margins.mean() > max(LEAST_EDGE * rounds, luck))
    interval = margin_interval(margins, rounds) if len(finished) > 1 else None
    figures = float(margins.mean()), interval, len(finished), study.seconds_a_move
    return CounterResult(name, verdict, detail, *figures)


class Following(NamedTuple):
    """How a copy behaved as it followed a match."""

    seconds_a_move: float
    drawing_share: float
    has_drawn: bool
    read_clock: bool


def _study(policy: Policy, match: Match) -> Following:
    """Follow the bot through a match that it has played, or through as much as time allows."""
    draws: list[bool] = []
    copy, began = policy, process_time()
    with suppress(Exception, SystemExit):
        copy = started(policy, match.rules, np.random.default_rng(0))
        began = process_time()
        for theirs, mine in zip(*match.moves, strict=True):
            draws.append(copy.drew if isinstance(copy, FollowedBot) else copy.predict().max() < 1)
            copy.update(mine, theirs)
            if process_time() - began > STUDY_SECONDS:
                break
    moves = max(len(draws), 1)
    # Of a plain policy's draws nothing is seen, but they are its only way to differ.
    has_drawn, read_clock = getattr(copy, "has_drawn", True), getattr(copy, "read_clock", False)
    return Following((process_time() - began) / moves, sum(draws) / moves, has_drawn, read_clock)


def _verdict(study: Following, is_beaten: bool) -> tuple[str, str]:
    if study.seconds_a_move > MOVE_SECONDS:
        return "too slow", f"a submission gives all its known bots {MOVE_SECONDS:g} s a move"
    if is_beaten:
        return WORKS, ""
    if study.read_clock:
        return "uses the clock", "it reads the time, which is not the same for a copy"
    if study.drawing_share > 0.5:
        return "plays at random", f"it draws random numbers for {study.drawing_share:.0%} of moves"
    if study.has_drawn:
        return "plays at random", "it keeps random numbers that its moves do not reveal"
    return "cannot be copied", "its moves depend on something that a copy does not share"
