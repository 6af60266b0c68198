"""The policy whose selector is trained, and the players made of it that write game logs."""

from collections.abc import Callable

from arena.errors import ArenaError
from arena.measuring.tuning.parts import replaced, walk
from arena.training.logs import Recorder
from arena.training.weights import trained_selectors, with_weights
from meta.ensemble import Ensemble
from meta.mixer import Mixer
from meta.trained import TrainedSelector
from policies.policy import Policy

Logger = Callable[[str], Policy]
"""Gives a policy that writes its game's log to that path."""


class Trainee:
    """The policy whose selector is trained. An ensemble without one is given one."""

    def __init__(self, name: str, policy: Policy) -> None:
        self.name = name
        ensembles = {place: part for place, part in walk(policy) if isinstance(part, Ensemble)}
        self.notes = []
        if ensembles and not trained_selectors(policy):
            self.notes.append(
                f"{name} holds no TrainedSelector, so its pool played under one. To use the "
                "weights, give it the selector TrainedSelector()."
            )
            policy = Ensemble(next(iter(ensembles.values())).pool, TrainedSelector())
            ensembles = {(): policy}
        # The outermost selector, and the nearest ensemble around it.
        selectors = trained_selectors(policy)
        self._place = min(selectors, key=len, default=())
        around = [place for place in ensembles if self._place[: len(place)] == place]
        if not around:
            raise ArenaError(
                f"{name} has no pool to train on; give champion, or an Ensemble of your own"
            )
        self.policy, self.pool = policy, ensembles[max(around, key=len)].pool
        self.weights: str | None = selectors[self._place].weights

    def playing(self, weights: str) -> Logger:
        """The policy itself, with these weights."""
        policy = with_weights(self.policy, weights)
        selector = trained_selectors(policy)[self._place]
        return lambda path: replaced(policy, self._place, Recorder(selector, path))

    def exploring(self, weights: str | None, sharpness: float) -> Logger:
        """Its pool under the trained selector alone, or without weights under the mixer."""
        selector = TrainedSelector(weights, sharpness) if weights else Mixer(sharpness=sharpness)
        return lambda path: Ensemble(self.pool, Recorder(selector, path))
