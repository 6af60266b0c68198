"""The policies that are tried on a player, and the workers that try them."""

import os
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, TypeVar

from arena.errors import ArenaError
from arena.measuring.counters.loading import Bots, load_bots
from arena.players import load_policy
from arena.players.names import policy_name
from arena.players.player import PolicyPlayer
from arena.running.worker import Lost
from arena.running.workers import checked_jobs, in_workers
from arena.showing.progress import progress_bar
from arena.showing.text import plain, printable
from arena.studying.explaining.suspects import MOVE_SECONDS
from arena.studying.readers import Skipped
from policies.catalogue import QUICK_POLICIES
from policies.policy import PolicyLike, as_policy

PolicySpec = str | os.PathLike[str] | PolicyLike
# A forest or a tree alone takes several times as long as the rest of the catalogue.
PREDICTORS = tuple(name for name in QUICK_POLICIES if name != "random_forest")
# Starting the workers takes about as long as studying this many rounds.
ROUNDS_WORTH_WORKERS = 3000

Answer = TypeVar("Answer")


class Study:
    """Tries the `predictors` and the `suspects`. As players, they take a user's code to workers."""

    def __init__(
        self, predictors: Iterable[PolicySpec], bots: Bots | None, jobs: int | None, progress: bool
    ) -> None:
        self._jobs, self._progress = checked_jobs(jobs), progress
        loaded, skipped = ({}, {}) if bots is None else load_bots(bots, jobs, progress)
        # What `load_policies` left out earlier is still worth telling.
        self._benched: dict[str, str] = getattr(bots, "skipped", {}) | skipped
        if bots is not None and not loaded:
            why = next((f"{name}: {why}" for name, why in self._benched.items()), "give some bots")
            raise ArenaError(printable(f"no suspect could be loaded; {why}"))
        self.suspects = [PolicyPlayer(player.name, policy) for player, policy in loaded.items()]
        self.predictors = list(map(named_player, predictors))
        for predictor in self.predictors:
            if any(predictor.name == suspect.name for suspect in self.suspects):
                predictor.name += " (catalogue)"

    def bench(self, name: str, why: str) -> None:
        """Leave a suspect out of the remaining tasks."""
        self._benched[name] = why
        self.suspects = [suspect for suspect in self.suspects if suspect.name != name]

    def left_out(self, failed: Mapping[str, str]) -> tuple[Skipped, ...]:
        """Those suspects and the benched ones, with the reasons."""
        return tuple(Skipped(*each) for each in sorted({**failed, **self._benched}.items()))

    def each(
        self, work: Callable[..., Answer], tasks: Sequence[Any], unit: str, rounds: int = 0
    ) -> Iterator[Answer]:
        """`work(self, task)` for each task. The workers start afresh once a suspect is benched."""
        done = 0
        with progress_bar(self._progress and bool(tasks), len(tasks), unit) as advance:
            while done < len(tasks):
                suspects = len(self.suspects)
                with closing(self._answers(work, tasks[done:], rounds)) as answers:
                    for answer in answers:
                        if isinstance(answer, Lost):
                            why = f"it ended its process, or took {MOVE_SECONDS:g} s for a move"
                            self.bench(answer.label, why)
                        else:
                            done += 1
                            advance()
                            yield answer
                        if len(self.suspects) < suspects:
                            break

    def _answers(self, work: Any, tasks: Sequence[Any], rounds: int) -> Generator[Any, None, None]:
        jobs = min(self._jobs, len(tasks))
        if self.suspects or (jobs > 1 and rounds > ROUNDS_WORTH_WORKERS and self._can_be_sent()):
            return in_workers(work, tasks, self, jobs=jobs)
        return (work(self, task) for task in tasks)

    def _can_be_sent(self) -> bool:
        """A policy may hold a lock, or an open file."""
        try:
            return bool(pickle.dumps(self))
        except ArenaError:
            return False


def named_player(spec: PolicySpec) -> PolicyPlayer:
    """A policy, under the name that the user gave for it."""
    if isinstance(spec, str | os.PathLike):
        return PolicyPlayer(plain(os.fspath(spec)), load_policy(spec))
    policy = as_policy(spec)
    return PolicyPlayer(plain(policy_name(policy)), policy)
