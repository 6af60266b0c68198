"""Reading many matches, studying each on all cores, and putting the findings together."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from arena.measuring.stats.record import Record, outcomes
from arena.showing.progress import progress_bar
from arena.showing.text import counted, plain
from arena.studying.explaining.candidates import Candidates
from arena.studying.explaining.forecasts import MAX_STUDIED
from arena.studying.explaining.many import findings
from arena.studying.explaining.many.advice import advise
from arena.studying.explaining.many.episode import Evidence, study_episode
from arena.studying.explaining.many.review import Review
from arena.studying.explaining.many.team import seat_team
from arena.studying.explaining.workers import Answer, Task, in_workers
from arena.studying.readers import Games, Recording, Skipped, recordings
from arena.studying.readers.read import Columns
from arena.studying.readers.sources import game_files

# Starting the workers takes about as long as studying this many rounds.
ROUNDS_WORTH_WORKERS = 3000
NOTES_SHOWN = 5


def review(
    source: Games,
    signs: int | None,
    columns: Columns,
    team: str | None,
    candidates: Candidates,
    jobs: int,
    progress: bool,
) -> Review:
    """The review of one team's matches."""
    skipped: list[Skipped] = []
    games = _without_copies(read_all(source, signs, columns, skipped, progress), skipped)
    seating = seat_team(games, team, skipped)
    matches = [recording.match for recording, _ in seating.games]
    rounds = sum(match.rounds for match in matches)
    benched: dict[str, str] = {}
    studied = study_all(study_episode, seating.games, rounds, candidates, jobs, progress, benched)
    evidence = []
    for each in studied:
        evidence.append(_sharing_names(each))
        # Waiting for a bot that hangs, in every episode, would cost more than all the rest.
        benched |= {name: f"{each.failed[name]}; it was then left out" for name in each.stuck}

    lines = findings.settled_lines(evidence)
    table = np.concatenate([outcomes([recording.match], seat) for recording, seat in seating.games])
    # Dealt in this order, each kind of opponent is in both halves.
    order = sorted(range(len(lines)), key=lambda n: (lines[n].resembles or "", lines[n].opponent))
    return Review(
        team=seating.team,
        episodes=tuple(lines),
        record=Record.of(table[:, None]),
        opponents=findings.rivals(lines, table, matches),
        groups=findings.lookalikes(lines, table),
        advice=advise([found for n in order if (found := evidence[n].takeovers)]),
        own_play=findings.own_play(evidence),
        skipped=(*skipped, *candidates.unloaded, *_failures(evidence, benched)),
        notes=(*seating.notes, *_notes([recording for recording, _ in seating.games])),
    )


def read_all(
    source: Games, signs: int | None, columns: Columns, skipped: list[Skipped], progress: bool
) -> list[Recording]:
    """Every game, with names that are safe to show. Only its moves stay in memory, a byte each."""
    is_folder = isinstance(source, str | os.PathLike) and Path(source).expanduser().is_dir()
    files = len(game_files(Path(str(source)).expanduser())) if is_folder else 0
    games: list[Recording] = []
    with progress_bar(progress and is_folder, files, "files read") as advance:
        for game in recordings(source, signs=signs, columns=columns, skipped=skipped):
            first, second = map(plain, game.match.players)
            match = replace(game.match, players=(first, second))
            games.append(
                replace(game, match=match, origin=game.origin or f"match {len(games) + 1}")
            )
            if len(games) <= files:
                advance()
    return games


def study_all(
    work: Callable[[Candidates, Task], Answer],
    tasks: Sequence[Task],
    rounds: int,
    candidates: Candidates,
    jobs: int,
    progress: bool,
    benched: dict[str, str],
) -> Iterator[Answer]:
    """`work` on each task, in workers if there are suspects or enough `rounds` to repay them."""
    jobs = min(jobs, len(tasks))
    is_worth_it = jobs > 1 and rounds > ROUNDS_WORTH_WORKERS
    if candidates.suspects or (is_worth_it and candidates.can_be_packed()):
        answers = in_workers(work, tasks, candidates, jobs, benched)
    else:
        answers = (work(candidates, task) for task in tasks)
    with closing(answers), progress_bar(progress, len(tasks), "episodes") as advance:
        for answer in answers:
            advance()
            yield answer


def _without_copies(games: list[Recording], skipped: list[Skipped]) -> list[Recording]:
    """An episode downloaded twice would count twice, and confirm its own advice."""
    first: dict[object, Recording] = {}
    for number, game in enumerate(games):
        key = (game.episode, game.match.players, game.match.moves) if game.episode else number
        if first.setdefault(key, game) is not game:
            skipped.append(Skipped(game.origin, f"it is the same episode as {first[key].origin}"))
    return list(first.values())


def _sharing_names(evidence: Evidence) -> Evidence:
    """Each answer from a worker has its own copy of every row's name."""
    if not (found := evidence.takeovers):
        return evidence
    return evidence._replace(takeovers=found._replace(rows=tuple(map(sys.intern, found.rows))))


def _failures(evidence: Sequence[Evidence], benched: dict[str, str]) -> list[Skipped]:
    counts = Counter(name for each in evidence for name in each.failed)
    reasons = {name: why for each in reversed(evidence) for name, why in each.failed.items()}
    failed = {name: f"in {counted(counts[name], 'episode')} {why}" for name, why in reasons.items()}
    return [Skipped(*each) for each in sorted((failed | benched).items())]


def _notes(games: Sequence[Recording]) -> list[str]:
    """What the readers said, each thing once, however its numbers vary."""
    kinds: dict[str, list[tuple[str, str]]] = {}
    for game in games:
        for note in game.notes:
            kinds.setdefault(re.sub(r"\d+", "", note), []).append((game.origin, note))
    notes = []
    for told in sorted(kinds.values(), key=len, reverse=True)[:NOTES_SHOWN]:
        (origin, note), more = told[0], len(told) - 1
        notes.append(f"{origin}{f' (and {more:,} more like it)' if more else ''}: {note}")
    if any(game.match.rounds > MAX_STUDIED for game in games):
        notes.append(f"The predictors were tried on a match's first {MAX_STUDIED:,} rounds.")
    return notes
