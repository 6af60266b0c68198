"""Explaining one match."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from arena.errors import ArenaError
from arena.running.match import Match
from arena.showing.progress import progress_bar
from arena.showing.text import plain
from arena.studying.explaining.candidates import Candidates, PolicySpec, named_policy
from arena.studying.explaining.explanation import Explanation
from arena.studying.explaining.forecasts import MAX_STUDIED, Forecasts, follow_all, forecasts
from arena.studying.explaining.leaders import Leadership, replay_seat
from arena.studying.explaining.phases import phases
from arena.studying.explaining.predictors import predictability
from arena.studying.explaining.profile import Profile
from arena.studying.explaining.suspects import Lineup, identify, line_up
from arena.studying.explaining.workers import in_workers
from arena.studying.habits import habits
from arena.studying.readers import Recording, Skipped
from meta.presets import PRESETS


def explain_recording(
    recording: Recording,
    candidates: Candidates,
    played_by: Mapping[int, PolicySpec],
    seat: int | None,
    jobs: int,
    progress: bool,
) -> Explanation:
    """All that one match shows. `seat` is the one whose side to take."""
    match = recording.match
    leaders = _leaders(match, played_by)
    match = replace(match, players=(plain(match.players[0]), plain(match.players[1])))
    lineups, failed = _line_up_all(match, candidates, jobs, progress)
    found = profiles(replace(recording, match=match), candidates, lineups)
    players = tuple(replace(p, leaders=leaders.get(s)) for s, (p, _) in enumerate(found))
    notes = recording.notes
    if match.rounds > MAX_STUDIED:
        notes += (f"The predictors were tried on the first {MAX_STUDIED:,} rounds.",)
    skipped = (*candidates.unloaded, *(Skipped(*each) for each in sorted(failed.items())))
    return Explanation(match, phases(match.payoffs), players, notes, skipped, seat)


def profiles(
    recording: Recording, candidates: Candidates, lineups: Sequence[Lineup | None]
) -> list[tuple[Profile, Forecasts]]:
    """Each seat's profile, and the forecasts behind it. Suspects that fit are predictors too."""
    match = recording.match
    plays = [follow_all(candidates.predictors, match, seat) for seat in (0, 1)]
    results = []
    for seat, lineup in enumerate(lineups):
        suspects = identify(lineup, match, seat) if lineup else None
        fitting = {each.name: lineup.plays[each.name] for each in suspects or () if lineup}
        # First, so that a suspect wins a tie with the catalogue.
        foreseen = forecasts(match, seat, fitting | plays[seat], plays[1 - seat])
        found = predictability(foreseen, lineup.tried - len(fitting) if lineup else 0)
        name, missed = match.players[seat], recording.missed[seat]
        profile = Profile(name, missed, found, habits(match, seat), None, suspects)
        results.append((profile, foreseen))
    return results


def _line_up_all(
    match: Match, candidates: Candidates, jobs: int, progress: bool
) -> tuple[Sequence[Lineup | None], dict[str, str]]:
    """Every suspect in both seats, and why some failed."""
    if not candidates.suspects:
        return [None, None], {}
    lineups = [Lineup(), Lineup()]
    failed: dict[str, str] = {}
    tasks = ((match, name) for name in candidates.suspects)
    jobs = min(jobs, len(candidates.suspects))
    with progress_bar(progress, len(candidates.suspects), "suspects") as advance:
        for pair in in_workers(_in_both_seats, tasks, candidates, jobs, failed):
            for lineup, more in zip(lineups, pair, strict=True):
                lineup.add(more)
            advance()
    # One that fails only on a history that it would never make may still fit the other seat.
    fitting = lineups[0].plays | lineups[1].plays
    broken = lineups[1].failed | lineups[0].failed
    return lineups, {name: why for name, why in broken.items() if name not in fitting} | failed


def _in_both_seats(candidates: Candidates, task: tuple[Match, str]) -> list[Lineup]:
    match, name = task
    suspect = {name: candidates.suspects[name]} if name in candidates.suspects else {}
    return [line_up(suspect, match, seat) for seat in (0, 1)]


def _leaders(match: Match, played_by: Mapping[int, PolicySpec]) -> dict[int, Leadership]:
    if not set(played_by) <= {0, 1}:
        raise ArenaError(f"the seats are 0 and 1, not {list(played_by)}; name one of those")
    # Only presets are loaded unasked: a name in a file must never make us run code.
    known = {s: n for s, n in enumerate(match.players) if n in PRESETS and match.seed is not None}
    leaders = {}
    for seat, spec in {**known, **played_by}.items():
        name, policy = named_policy(spec)
        leaders[seat] = replay_seat(match, seat, policy, name)
    return leaders
