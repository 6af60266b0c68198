import json
import os
import subprocess
import sys

import pytest

from policies.rules import Rules
from policies.seat import Seat

THEIRS = [(step * step + step // 3) % 3 for step in range(40)]

CLEAN_PLAYER = """
import json, sys
for package in ("agent", "arena", "meta", "policies", "userland", "scipy", "sklearn"):
    sys.modules[package] = None
path, theirs, configuration = json.loads(sys.argv[1])
names = {}
exec(compile(open(path, encoding="utf-8").read(), path, "exec"), names)
agent = [value for value in names.values() if callable(value)][-1]
seen = [{"step": 0}] + [{"step": i + 1, "lastOpponentAction": m} for i, m in enumerate(theirs)]
print(json.dumps([agent(observation, configuration) for observation in seen[:-1]]))
"""


@pytest.fixture
def packaged_moves():
    """A policy's moves against a fixed opponent, played as the arena plays it."""

    def play(policy, signs=3, seat_class=Seat):
        seat, moves = seat_class(policy, Rules(signs, len(THEIRS)), seed=7), []
        for theirs in THEIRS:
            moves.append(seat.move())
            seat.update(moves[-1], theirs)
        return moves

    return play


@pytest.fixture
def exported_moves():
    """The same for a file, in a process without our packages. It must report no fault.

    EXPORT_PYTHON names another Python to play it in.
    """

    def play(path, signs=3):
        configuration = {"signs": signs, "episodeSteps": len(THEIRS) + 1, "agentSeed": 7}
        job = json.dumps([os.fspath(path), THEIRS, configuration])
        command = [os.environ.get("EXPORT_PYTHON", sys.executable), "-I", "-c", CLEAN_PLAYER, job]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    return play
