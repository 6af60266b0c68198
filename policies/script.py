"""An RPSContest script as a policy."""

import builtins
import random
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from policies.policy import Policy, PolicyError
from policies.rules import Distribution, Rules

CONTEST_LETTERS = ("R", "P", "S")


def private_random_functions(seed: int) -> dict[str, Any]:
    """The functions of the `random` module, bound to a generator of their own."""
    generator = random.Random(seed)

    def reseed(a: Any = None, version: int = 2) -> None:
        # A bare `seed()` would ask the operating system, and the match could not be repeated.
        generator.seed(generator.getrandbits(64) if a is None else a, version)

    names = (name for name in random.__all__ if hasattr(generator, name))
    return {name: getattr(generator, name) for name in names} | {"seed": reseed}


@lru_cache(maxsize=256)
def _compiled_script(source: str) -> CodeType:
    return compile(source, "converted script", "exec", dont_inherit=True)


class ContestScript(Policy):
    """Runs a script once a round, in the same globals, as rpscontest.com did.

    The script reads the opponent's last move from `input` ("R", "P", "S", or "" at
    first) and sets `output`. Next round, `output` holds the move really played. It has
    a `random` of its own, and its `print` is silent.

    `source` is Python 3. `arena.load_policy(path)` converts a script from Python 2.
    """

    three_signs_only = True

    def __init__(self, source: str, name: str = "script") -> None:
        self.source = source
        self.name = name

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        own_random = ModuleType("random")
        vars(own_random).update(vars(random), **private_random_functions(int(rng.integers(2**63))))

        def load(name: str, *args: Any, **kwargs: Any) -> ModuleType:
            return own_random if name == "random" else builtins.__import__(name, *args, **kwargs)

        own_builtins = vars(builtins) | {"__import__": load, "print": lambda *_, **__: None}
        self._globals: dict[str, Any] = {"__builtins__": own_builtins}
        self._code = _compiled_script(self.source)
        self._run("", "")

    def predict(self) -> Distribution:
        return self._next

    def update(self, mine: int, theirs: int) -> None:
        self._run(CONTEST_LETTERS[mine], CONTEST_LETTERS[theirs])

    def label(self) -> str:
        return self.name

    def _run(self, mine: str, theirs: str) -> None:
        self._globals["output"] = mine
        self._globals["input"] = theirs
        exec(self._code, self._globals)
        output = self._globals.get("output")
        if not isinstance(output, str) or output not in CONTEST_LETTERS:
            raise PolicyError(f"{self.name} set output to {output!r:.40}; set it to R, P or S")
        self._next = self.rules.pure[CONTEST_LETTERS.index(output)]
