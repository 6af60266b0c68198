"""Tasks of any kind in workers."""

import os
import time

import pytest

from arena import ArenaError
from arena.running.worker import Lost, working_on
from arena.running.workers import in_workers


def work(shared, task):
    shared.append(task)
    if task == "refuse":
        raise ArenaError("no")
    if task == "die":
        os._exit(3)
    with working_on(f"the {task}", 0.1 if task == "hang" else 60):
        if task == "crash":
            os.abort()
        time.sleep(99 * (task == "hang"))
    return task, len(shared)


def test_answers_come_in_order_and_a_death_with_a_label_loses_one_task():
    answers = list(in_workers(work, [0, "crash", 1, "hang"], [], jobs=1))
    assert answers[1::2] == [Lost("the crash"), Lost("the hang")]
    assert [task for task, _ in answers[::2]] == [0, 1]


@pytest.mark.parametrize(("task", "message"), [("refuse", "^no$"), ("die", "with status 3")])
def test_any_other_failure_stops_the_run(task, message):
    with pytest.raises(ArenaError, match=message):
        list(in_workers(work, [task], [], jobs=1))
