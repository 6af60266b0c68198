"""Kaggle-style agents, called as Kaggle's runner calls them."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from arena.players.bundle import Bundle
from arena.players.home import Home
from arena.players.kinds import FROM_LETTERS, adapters, letters_function, plays_letters
from arena.players.modules import compiled
from arena.players.names import callable_name
from arena.players.player import Chair, Foul, Mover, ObjectPlayer, Player, checked
from policies.hosted.kaggle_runner import Struct
from policies.policy import Policy

EXPORTED_AGENT = "make_agent.<locals>.agent"
"""The agent of our own exports, which states the `chances` of its last move."""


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
        parameters = getattr(getattr(agent, "__code__", None), "co_varnames", ())
        self.plays_letters = plays_letters(callable_name(agent), list(parameters[:1]))
        checked(self.snapshot, name)

    def identity(self) -> Any:
        return self.agent

    def supports(self, signs: int) -> bool:
        return signs == 3 or not self.plays_letters

    def sit(self, chair: Chair) -> Mover:
        agent = self.copy_in_seat()
        if self.plays_letters:
            exec(FROM_LETTERS.format(name="player"), names := {"player": agent})
            agent = names["agent_in_letters"]
        return kaggle_mover(agent, chair)


class KaggleFile(Player):
    """A submission. Its agent is `entry`, or else the last callable, as on Kaggle.

    An agent of another kind, such as a class, has the code that adapts it added to the `source`.
    """

    def __init__(self, name: str, bundle: Bundle, entry: str | None = None) -> None:
        super().__init__(name)
        tree = bundle.code.tree
        adapter = adapters(tree).get(entry or letters_function(tree) or "", "")
        self.source = bundle.code.bot_text + adapter
        self.entry = None if adapter else entry
        self.main, self.files, self.package = bundle.main, bundle.files, bundle.package
        self._agents = bundle.agents
        self._is_adapted, self.plays_letters = bool(adapter), "agent_in_letters" in adapter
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
            compiled(self.source, self.main)

    def sit(self, chair: Chair) -> Mover:
        namespace: dict[str, Any] = {"__package__": self.package} if self.package else {}
        exec(compiled(self.source, self.main), namespace)
        callables = [name for name, value in namespace.items() if callable(value)]
        if not callables:
            raise Foul(f"{self.main} defines no function; add agent(observation, configuration)")
        entry = self.entry or callables[-1]
        move = kaggle_mover(namespace[entry], chair, __raw_path__=f"./{self.main}")
        meant = "agent" if "agent" in callables else next(reversed(self._agents), entry)
        if self.entry or self._is_adapted or entry in (meant, *self._agents):
            return move

        def move_with_hint(*position: Any) -> int:
            try:
                return move(*position)
            except Exception as error:
                hint = f"Kaggle calls the last callable in {self.main}, `{entry}`, not `{meant}`"
                raise Foul(hint) from error

        return move_with_hint
