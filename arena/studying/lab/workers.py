"""Running a task for each recorded match."""

import os
from collections.abc import Callable, Sequence
from contextlib import chdir, closing
from typing import Any

from arena.running.workers import checked_jobs, in_workers
from arena.showing.progress import progress_bar

Work = Callable[[Any, Any], Any]


def each_done(
    work: Work, shared: Any, tasks: Sequence[Any], jobs: int | None, progress: bool
) -> list[Any]:
    """`work(shared, task)` for each task. One job works in this process, where a debugger can."""
    if (jobs := min(checked_jobs(jobs), len(tasks))) > 1:
        answers = in_workers(_in_folder, tasks, (os.getcwd(), work, shared), jobs=jobs)
    else:
        answers = (work(shared, task) for task in tasks)
    results = []
    with closing(answers), progress_bar(progress, len(tasks), "recorded matches") as advance:
        for answer in answers:
            results.append(answer)
            advance()
    return results


def _in_folder(setup: tuple[str, Work, Any], task: Any) -> Any:
    """A user's code finds its files in a worker as it does here."""
    folder, work, shared = setup
    with chdir(folder):
        return work(shared, task)
