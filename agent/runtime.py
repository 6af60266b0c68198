"""Any policy as a Kaggle agent that never forfeits."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from meta.supervision import Supervision
from policies.policy import Policy, PolicyLike, as_policy
from policies.rules import Rules
from policies.seat import Seat, sample_move

KaggleAgent = Callable[[Any, Any], int]


def make_agent(policy: PolicyLike, seed: int | None = None) -> KaggleAgent:
    """A function `agent(observation, configuration)` that plays the policy.

    Faults are reported on stderr, and play goes on.

    Args:
        policy: A policy, or a plain function `f(mine, theirs)` of the moves so far.
        seed: Seeds each episode whose configuration has no `agentSeed`. Without either,
            the operating system does.

    >>> from policies import BeatLast
    >>> agent = make_agent(BeatLast(), seed=0)
    >>> opening = agent({"step": 0}, {"signs": 3})
    >>> agent({"step": 1, "lastOpponentAction": 0}, {"signs": 3})
    1
    """
    prototype = as_policy(policy)
    episode: Episode | None = None

    def agent(observation: Any, configuration: Any) -> int:
        nonlocal episode
        theirs = _field(observation, "lastOpponentAction")
        next_step = 0 if episode is None or theirs is None else episode.step + 1
        step = _field(observation, "step", next_step)
        if episode is None or step == 0 or step < episode.step:
            rules = Rules(
                signs=_field(configuration, "signs", 3),
                rounds=max(_field(configuration, "episodeSteps", 1000) - 1, 1),
                threshold=_field(configuration, "tieRewardThreshold", 20),
            )
            episode = Episode(prototype, rules, _field(configuration, "agentSeed", seed))
        move = episode.play(step, theirs, _field(observation, "remainingOverageTime"))
        vars(agent)["chances"] = episode.chances  # The arena measures the luck of the draw by it.
        return move

    return agent


def _field(record: Any, name: str, default: Any = None) -> Any:
    value = record.get(name) if isinstance(record, dict) else getattr(record, name, None)
    return default if value is None else value


class Episode:
    """One match of a policy. Random play takes over if the policy fails or is too slow."""

    def __init__(self, policy: Policy, rules: Rules, seed: int | None) -> None:
        self.step = -1
        self.chances = rules.equilibrium
        self._rules = rules
        self._move: int | None = None
        self._bank = self._opening_bank = 0.0
        self._to_shed = 1
        self._spare_rng = np.random.default_rng(seed)
        self._supervision = Supervision()
        self._seat: Seat | None = None
        try:
            with self._supervision:
                self._seat = Seat(policy, rules, seed)
        except (Exception, SystemExit) as error:
            self._give_up(f"{type(error).__name__}: {error}")

    def play(self, step: int, theirs: int | None, bank: float | None) -> int:
        """The move for a step, given their last move and the seconds of overage left."""
        if step == self.step and self._move is not None:
            return self._move
        if self._seat and bank is not None:
            self._watch_clock(step, bank)
        move = None
        if self._seat:
            try:
                # After a skipped step, their last move was no answer to ours.
                if step == self.step + 1 and self._move is not None and theirs is not None:
                    self._seat.update(self._move, theirs)
                move, policy = self._seat.move(), self._seat.policy
                hides_draws = type(policy).predict_before_draws is not Policy.predict_before_draws
                self.chances = policy.predict_before_draws() if hides_draws else self._seat.chances
            except (Exception, SystemExit) as error:
                self._give_up(f"at step {step}, {type(error).__name__}: {error}")
        if move is None:
            move = sample_move(self._rules.equilibrium, self._spare_rng)
        if step == self._rules.rounds - 1:
            for ending in self._supervision.endings:
                ending()
        self.step, self._move = step, move
        return move

    def _watch_clock(self, step: int, bank: float) -> None:
        """Shed policies once half the bank is at stake, and all of them near its end."""
        overrun, self._bank = self._bank - bank, bank
        self._opening_bank = max(self._opening_bank, bank)
        # The first move's overrun is the loading, which does not recur.
        if overrun <= 0 or step <= 1 or bank - overrun >= self._opening_bank / 2:
            return
        last_chance = bank < max(1.5 * overrun, self._opening_bank / 10)
        if last_chance or not self._supervision.shed():
            self._give_up("time is running out")
            return
        for _ in range(self._to_shed - 1):
            self._supervision.shed()
        # Doubling copes with a slow server, where no single policy is to blame.
        self._to_shed = min(2 * self._to_shed, len(self._supervision.members))

    def _give_up(self, reason: str) -> None:
        self._seat, self.chances = None, self._rules.equilibrium
        print(f"rps-ensemble: playing at random from here: {reason}", file=sys.stderr)
