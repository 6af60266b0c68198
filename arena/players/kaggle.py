"""Kaggle-style agents, called as Kaggle's runner calls them."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from arena.players.bundle import Bundle
from arena.players.home import Home
from arena.players.kinds import letter_players
from arena.players.names import callable_name
from arena.players.player import Chair, Foul, Mover, ObjectPlayer, Player, checked
from policies.hosted.kaggle_runner import (
    Struct,
    fitted_agent,
    kaggle_configuration,
    parameters_of,
    plays_letters,
)
from policies.hosted.surroundings import compiled_bot
from policies.policy import Policy

EXPORTED_AGENT = "make_agent.<locals>.agent"
"""The agent of our own exports, which states the `chances` of its last move."""


def kaggle_mover(agent: Callable[..., Any], chair: Chair, **extra: str) -> Mover:
    """Turn an agent into a mover. Each call gets new arguments, which it may keep or change."""
    signs = chair.rules.signs
    settings = kaggle_configuration(chair.rules) | extra
    settings |= {"actTimeout": chair.limits.move_seconds, "agentSeed": chair.seed}
    arguments = getattr(getattr(agent, "__code__", None), "co_argcount", 2)
    # `Struct(**fields)` would take longer than all the rest of a move.
    new, fill, set_attributes = dict.__new__, dict.update, vars(Struct)["__dict__"].__set__
    is_export = getattr(agent, "__qualname__", "") == EXPORTED_AGENT

    def move(step: int, mine: int, theirs: int, margin: int, overage: float) -> int:
        seen = {"remainingOverageTime": overage, "step": step, "reward": margin}
        if step:
            seen["lastOpponentAction"] = theirs
        fill(observation := new(Struct), seen)
        set_attributes(observation, seen)
        if arguments > 1:
            fill(configuration := new(Struct), settings)
            set_attributes(configuration, settings.copy())
            action = agent(observation, configuration)
        else:
            action = agent(observation) if arguments else agent()
        if is_export and hasattr(agent, "chances"):
            chair.chances.append(list(agent.chances))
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
        self.plays_letters = plays_letters(callable_name(agent), parameters_of(agent))
        checked(self.snapshot, name)

    def identity(self) -> Any:
        return self.agent

    def supports(self, signs: int) -> bool:
        return signs == 3 or not self.plays_letters

    def sit(self, chair: Chair) -> Mover:
        agent = self.copy_in_seat()
        return kaggle_mover(fitted_agent(agent, callable_name(agent)), chair)


class KaggleFile(Player):
    """A submission. Its agent is `entry`, or else the last callable, as on Kaggle."""

    def __init__(self, name: str, bundle: Bundle, entry: str | None = None) -> None:
        super().__init__(name)
        self.source, self.entry = bundle.code.bot_text, entry
        self.main, self.files, self.package = bundle.main, bundle.files, bundle.package
        self._agents = bundle.agents
        self.plays_letters = entry in letter_players(bundle.code.tree)
        self.home = Home(
            bundle.folders,
            own_folder=bundle.folders[0],
            path=(os.curdir,),
            files=bundle.files | {bundle.main: self.source.encode()},
            outside=bundle.outside,
            converted=bundle.modules,
        )

    def identity(self) -> Any:
        return self.source, sorted(self.files.items()), self.package, self.entry

    def supports(self, signs: int) -> bool:
        return signs == 3 or not self.plays_letters

    def prepare(self) -> None:
        with suppress(Exception):  # The seat will meet it again, and forfeit.
            compiled_bot(self.source, self.main)

    def sit(self, chair: Chair) -> Mover:
        namespace: dict[str, Any] = {"__package__": self.package} if self.package else {}
        exec(compiled_bot(self.source, self.main), namespace)
        callables = [name for name, value in namespace.items() if callable(value)]
        if not callables:
            raise Foul(f"{self.main} defines no function; add agent(observation, configuration)")
        entry = self.entry or callables[-1]
        agent = fitted_agent(namespace[entry], entry) if self.entry else namespace[entry]
        move = kaggle_mover(agent, chair, __raw_path__=f"./{self.main}")
        meant = "agent" if "agent" in callables else next(reversed(self._agents), entry)
        if self.entry or entry in (meant, *self._agents):
            return move

        def move_with_hint(*position: Any) -> int:
            try:
                return move(*position)
            except Exception as error:
                hint = f"Kaggle calls the last callable in {self.main}, `{entry}`, not `{meant}`"
                raise Foul(hint) from error

        return move_with_hint
