"""The exported champion, over many settings and odd opponents."""

import io
from contextlib import redirect_stderr
from typing import Any

import numpy as np

from arena.bench.figure import SEED, Figure
from meta import champion
from policies import POLICIES, Rules
from policies.seat import Seat

LENGTHS = {1: 0.1, 2: 0.1, 9: 0.3, 35: 0.3, 120: 0.18, 999: 0.018, 2500: 0.002}


def endurance(scale: float) -> list[Figure]:
    """One loaded file plays every match. Its stderr shows the faults that it survived."""
    from agent import export_source

    namespace: dict[str, Any] = {}
    exec(export_source(champion()), namespace)
    rng = np.random.default_rng(SEED)
    matches, illegal = max(round(2000 * scale), 2), 0
    with redirect_stderr(io.StringIO()) as complaints:
        for _ in range(matches):
            rounds = rng.choice(list(LENGTHS), p=list(LENGTHS.values()))
            rules = Rules(int(rng.integers(3, 6)), int(rounds), int(rng.choice([0, 1, 20, 1000])))
            illegal += not _stays_legal(namespace["agent"], rules, rng)
    faults = len(complaints.getvalue().splitlines())
    return [
        Figure("forfeits", illegal, ".0f", matches=matches, at_most=0),
        Figure("faults reported on stderr", faults, ".0f", matches=matches, at_most=0),
    ]


def _stays_legal(agent: Any, rules: Rules, rng: np.random.Generator) -> bool:
    policies = [entry.policy for entry in POLICIES.values() if entry.policy.supports(rules.signs)]
    opponent = Seat(policies[rng.integers(len(policies))], rules, int(rng.integers(2**48)))
    configuration = {
        "signs": rules.signs,
        "episodeSteps": rules.rounds + 1,
        "tieRewardThreshold": rules.threshold,
        "agentSeed": int(rng.integers(2**48)),
    }
    observation = {"step": 0, "reward": 0, "remainingOverageTime": 60}
    for step in range(rules.rounds):
        mine, theirs = agent(dict(observation), configuration), opponent.move()
        if type(mine) is not int or not 0 <= mine < rules.signs:
            return False
        opponent.update(theirs, mine)
        observation["reward"] += int(rules.payoff[mine, theirs])
        observation |= {"step": step + 1, "lastOpponentAction": theirs}
    return True
