"""The policies that are tried on a player, and the workers that try them."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple, TypeVar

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
from policies.policy import Policy, PolicyLike, as_policy

PolicySpec = str | os.PathLike[str] | PolicyLike
Suspects = Bots | None
# A forest or a tree alone takes several times as long as the rest of the catalogue.
PREDICTORS = tuple(name for name in QUICK_POLICIES if name != "random_forest")
# Starting the workers takes about as long as studying this many rounds.
ROUNDS_WORTH_WORKERS = 3000

Task = TypeVar("Task")
Answer = TypeVar("Answer")


class Candidates(NamedTuple):
    """The catalogue's policies, or those given in their place, and the user's suspects."""

    predictors: dict[str, Policy]
    suspects: dict[str, Policy]


class Study:
    """Tries the candidates in many tasks. A suspect in `benched` is left out of the rest."""

    def __init__(
        self, predictors: Iterable[PolicySpec], suspects: Suspects, jobs: int | None, progress: bool
    ) -> None:
        self._jobs, self._progress = checked_jobs(jobs), progress
        loaded, skipped = ({}, {}) if suspects is None else load_bots(suspects, jobs, progress)
        # What `load_policies` left out earlier is still worth telling.
        self.benched: dict[str, str] = getattr(suspects, "skipped", {}) | skipped
        if suspects is not None and not loaded:
            why = next((f"{name}: {why}" for name, why in self.benched.items()), "give some bots")
            raise ArenaError(printable(f"no suspect could be loaded; {why}"))
        bots = {player.name: policy for player, policy in loaded.items()}
        named = map(named_policy, predictors)
        ours = {f"{name} (catalogue)" if name in bots else name: policy for name, policy in named}
        self.candidates = Candidates(ours, bots)

    def left_out(self, failed: Mapping[str, str]) -> tuple[Skipped, ...]:
        """Those suspects and the benched ones, with the reasons."""
        return tuple(Skipped(*each) for each in sorted({**failed, **self.benched}.items()))

    def each(
        self,
        work: Callable[[Candidates, Task], Answer],
        tasks: Sequence[Task],
        unit: str,
        rounds: int = 0,
    ) -> Iterator[Answer]:
        """`work` on each task: in workers, if there are suspects or enough rounds to repay them."""
        done = 0
        with progress_bar(self._progress and bool(tasks), len(tasks), unit) as advance:
            while done < len(tasks):
                benched = len(self.benched)
                with closing(self._answers(work, tasks[done:], rounds)) as answers:
                    for answer in answers:
                        if isinstance(answer, Lost):
                            why = f"it ended its process, or took {MOVE_SECONDS:g} s for a move"
                            self.benched[answer.label] = why
                        else:
                            done += 1
                            advance()
                            yield answer
                        if len(self.benched) > benched:
                            break

    def _answers(self, work: Any, tasks: Sequence[Any], rounds: int) -> Any:
        predictors, suspects = self.candidates
        suspects = {name: policy for name, policy in suspects.items() if name not in self.benched}
        jobs = min(self._jobs, len(tasks))
        # As players, the policies take the user's code along.
        groups = [{n: PolicyPlayer(n, p) for n, p in of.items()} for of in (predictors, suspects)]
        if suspects or (jobs > 1 and rounds > ROUNDS_WORTH_WORKERS and _can_be_sent(groups)):
            return in_workers(_in_worker, tasks, (work, groups), jobs=jobs)
        return (work(Candidates(predictors, suspects), task) for task in tasks)


def named_policy(spec: PolicySpec) -> tuple[str, Policy]:
    """A policy, and what to call it."""
    if isinstance(spec, str | os.PathLike):
        return plain(os.fspath(spec)), load_policy(spec)
    policy = as_policy(spec)
    return plain(policy_name(policy)), policy


def _can_be_sent(groups: list[dict[str, PolicyPlayer]]) -> bool:
    """A policy may hold a lock, or an open file."""
    try:
        return bool(pickle.dumps(groups))
    except ArenaError:
        return False


def _in_worker(shared: tuple[Any, list[dict[str, PolicyPlayer]]], task: Any) -> Any:
    work, groups = shared
    return work(Candidates(*({n: p.policy for n, p in of.items()} for of in groups)), task)
