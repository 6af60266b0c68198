"""Kaggle-style agents, called as Kaggle's runner calls them."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from arena.players.bundle import Bundle
from arena.players.home import Home
from arena.players.modules import compiled
from arena.players.player import Chair, Foul, Mover, ObjectPlayer, Player, checked
from policies.policy import Policy


class Struct(dict[str, Any]):
    """An observation or a configuration, readable by key and by attribute."""

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = vars(self)[name] = value


def kaggle_mover(agent: Callable[..., Any], chair: Chair, **extra: str) -> Mover:
    """Turn an agent into a mover. Each call gets new arguments, which it may keep or change."""
    signs = chair.rules.signs
    settings = {
        "episodeSteps": chair.rules.rounds + 1,
        "actTimeout": chair.limits.move_seconds,
        "runTimeout": 1200,
        "signs": signs,
        "tieRewardThreshold": chair.rules.threshold,
        "agentTimeout": 60,
        "agentSeed": chair.seed,
        **extra,
    }
    arguments = getattr(getattr(agent, "__code__", None), "co_argcount", 2)
    set_attributes = vars(Struct)["__dict__"].__set__

    def move(step: int, mine: int, theirs: int, margin: int, overage: float) -> int:
        seen = {"remainingOverageTime": overage, "step": step, "reward": margin}
        if step:
            seen["lastOpponentAction"] = theirs
        observation = Struct(seen)
        set_attributes(observation, seen)
        if arguments > 1:
            configuration = Struct(settings)
            set_attributes(configuration, settings.copy())
            action = agent(observation, configuration)
        else:
            action = agent(observation) if arguments else agent()
        if type(action) is int and 0 <= action < signs:
            return action
        return _unusual_move(action, signs)

    return move


def _unusual_move(action: Any, signs: int) -> int:
    if action is None:
        return 0
    if isinstance(action, Policy):
        raise Foul("returned a policy, not a move; call this function, and enter what it returns")
    kind = type(action)
    if not isinstance(action, int) or kind is bool:
        name = f"{kind.__module__}.{kind.__name__}".removeprefix("builtins.")
        raise Foul(f"returned {action!s:.40} of type {name}; only a built-in int is a move")
    if not 0 <= action < signs:
        raise Foul(f"returned {action!s:.40}; the moves are 0 to {signs - 1}")
    return int(action)


class KaggleFunction(ObjectPlayer):
    """A function `agent(observation, configuration)`. Each seat plays a copy, globals and all."""

    def __init__(self, name: str, agent: Callable[..., Any]) -> None:
        super().__init__(name)
        self.agent = agent
        checked(self.snapshot, name)

    def identity(self) -> Any:
        return self.agent

    def sit(self, chair: Chair) -> Mover:
        return kaggle_mover(self.copy_in_seat(), chair)


class KaggleFile(Player):
    """A submission. Its agent is `entry`, or else the last callable, as on Kaggle."""

    def __init__(self, name: str, bundle: Bundle, entry: str | None = None) -> None:
        super().__init__(name)
        self.bundle = bundle
        self.entry = entry
        self.home = Home(
            bundle.folders,
            own_folder=bundle.folders[0],
            path=(os.curdir,),
            files=bundle.files | {bundle.main: bundle.source.encode()},
            outside=bundle.outside,
            converted=bundle.modules,
        )

    def identity(self) -> Any:
        bundle = self.bundle
        return bundle.source, sorted(bundle.files.items()), bundle.package, self.entry

    def prepare(self) -> None:
        with suppress(Exception):  # The seat will meet it again, and forfeit.
            compiled(self.bundle.source, self.bundle.main)

    def sit(self, chair: Chair) -> Mover:
        bundle = self.bundle
        namespace: dict[str, Any] = {"__package__": bundle.package} if bundle.package else {}
        exec(compiled(bundle.source, bundle.main), namespace)
        callables = [name for name, value in namespace.items() if callable(value)]
        if not callables:
            raise Foul(f"{bundle.main} defines no function; add agent(observation, configuration)")
        entry = self.entry or callables[-1]
        move = kaggle_mover(namespace[entry], chair, __raw_path__=f"./{bundle.main}")
        meant = "agent" if "agent" in callables else next(reversed(bundle.agents), entry)
        if self.entry or entry in (meant, *bundle.agents):
            return move

        def move_with_hint(*position: Any) -> int:
            try:
                return move(*position)
            except Exception as error:
                hint = f"Kaggle calls the last callable in {bundle.main}, `{entry}`, not `{meant}`"
                raise Foul(hint) from error

        return move_with_hint
