"""Plays each bot against its own counter, and against the champion alone."""

from collections import defaultdict
from dataclasses import replace
from typing import Unpack

from arena.errors import ArenaError
from arena.measuring.counters.loading import Bots, load_bots
from arena.measuring.counters.result import TOO_FEW, WORKS, CounterResult, Counters
from arena.measuring.counters.study import Following, study
from arena.players import Player, load_player
from arena.players.limits import Limits
from arena.players.player import PolicyPlayer
from arena.running.limits import make_rules
from arena.running.match import Match
from arena.running.options import RunOptions, takes_run_options
from arena.running.run import Run
from arena.showing.progress import progress_bar
from meta.known import MOVE_SECONDS
from policies.hosted.host import HostLost
from policies.policy import Policy
from policies.transforms import Counter

# Less overage than Kaggle gives, since a bot that needs it is too slow to follow.
COUNTER_LIMITS = Limits(overage_seconds=20)

Pairs = list[tuple[Match, Match]]
"""A bot's matches against its counter and against the champion, seed by seed."""


@takes_run_options
def measure_counters(bots: Bots, *, games: int = 10, **options: Unpack[RunOptions]) -> Counters:
    """Play each bot against its own counter and the champion, to see which are worth knowing.

    Args:
        bots: A folder, a pool, a player, or a list of these.
        games: Matches against each bot.

    >>> measure_counters("pi", games=2, rounds=50).bots[0].margin
    50.0
    """
    rules = make_rules(options["signs"], options["rounds"])
    loaded, skipped = load_bots(bots, options["jobs"], options["progress"])
    if not loaded and not skipped:
        raise ArenaError("there are no bots; name a bot or a folder of them")
    rows = [_failure(name, reason, "does not load") for name, reason in skipped.items()]
    studies: dict[Player, Following] = {}
    with progress_bar(options["progress"], len(loaded), "bots") as advance:
        for bot, policy in loaded.items():
            try:
                if not policy.supports(rules.signs):
                    reason = f"cannot play with {rules.signs} signs"
                    rows.append(_failure(bot.name, reason, "does not load"))
                elif (following := study(policy, rules)).seconds_a_move > MOVE_SECONDS:
                    reason = f"a submission gives all its known bots {MOVE_SECONDS:g} s a move"
                    seconds = following.seconds_a_move
                    rows.append(CounterResult(bot.name, "too slow", reason, seconds_a_move=seconds))
                else:
                    studies[bot] = following
            except HostLost as loss:
                rows.append(_failure(bot.name, str(loss), "fails"))
            advance()
    if studies:
        played = _play({bot: loaded[bot] for bot in studies}, games, options)
        rows += [_result(bot.name, studies[bot], played[bot.name]) for bot in studies]
    order = "yes", TOO_FEW, "no"
    rows.sort(key=lambda r: (order.index(r.adds_wins), r.verdict != WORKS, -(r.margin or -1e9)))
    return Counters(rows, games, rules.rounds)


def _play(loaded: dict[Player, Policy], games: int, options: RunOptions) -> dict[str, Pairs]:
    """Each bot's matches. One that spoils its first, perhaps by hanging, gets no more."""
    counters = [
        PolicyPlayer(f"Counter({bot.name})", Counter(policy), forfeits=True)
        for bot, policy in loaded.items()
    ]
    options = options | {"limits": options["limits"] or COUNTER_LIMITS}
    # The run only has to know all the players. Which of them meet is chosen here.
    run = Run("evaluation", [load_player("champion")], [*loaded, *counters], games, options)
    bots = run.plan.opponents[: len(loaded)]
    counter_of = dict(zip(bots, run.plan.opponents[len(loaded) :], strict=True))
    played: dict[str, Pairs] = defaultdict(list)
    for batch in (range(1), range(1, games)):
        alone = [
            slot
            for slot in replace(run.plan, opponents=bots).slots(batch)
            if all(map(_is_finished, played[slot.second.name]))
        ]
        countered = [slot._replace(first=counter_of[slot.second]) for slot in alone]
        matches = run.play_slots([s for pair in zip(countered, alone, strict=True) for s in pair])
        for slot, first, second in zip(alone, matches[::2], matches[1::2], strict=True):
            played[slot.second.name].append((first, second))
    return played


def _is_finished(pair: tuple[Match, Match]) -> bool:
    return not any(match.forfeits for match in pair)


def _failure(name: str, reason: str, verdict: str) -> CounterResult:
    is_slow = any(sign in reason for sign in ("ran out of time", "took over", "process hung"))
    return CounterResult(name, "too slow" if is_slow else verdict, reason)


def _result(name: str, following: Following, pairs: Pairs) -> CounterResult:
    if finished := list(filter(_is_finished, pairs)):
        return CounterResult.of(name, following, *zip(*finished, strict=True))
    forfeit = next(match.forfeits[-1] for match in pairs[0] if match.forfeits)
    place = f"at step {forfeit.step}{'' if forfeit.seat else ', in its copy'}"
    return _failure(name, f"{place}: {forfeit.reason}", "fails")
