"""A Kaggle submission as a policy."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from policies.hosted.follower import BotStep, FollowedBot
from policies.hosted.kaggle_runner import Struct, fitted_agent, kaggle_configuration
from policies.hosted.surroundings import Surroundings, compiled_bot
from policies.policy import PolicyError
from policies.ranges import Positive
from policies.settings import require_setting


class KaggleBot(FollowedBot):
    """Runs a Kaggle submission, and makes it remember the moves really played.

    Each copy has its own globals, modules, folder and random generators, and prints nothing.
    `arena.load_policy` makes one from a file, a notebook, an archive, a folder or a function.

    Args:
        source: The text of its main file.
        name: Its name in tables and messages.
        files: Its other modules and its data, by relative path.
        entry: The function, object or class to call; by default the last callable, as on Kaggle.
        package: The package among `files` that the main file is in, for relative imports.
        step_seconds: The processor time after which one step is an error; by default, no limit.

    >>> from policies import Counter, Rules
    >>> from policies.seat import Seat
    >>> Seat(Counter(KaggleBot("def agent(observation): return 0")), Rules()).move()
    1
    """

    def __init__(
        self,
        source: str,
        name: str = "bot",
        files: Mapping[str, str | bytes] | None = None,
        entry: str | None = None,
        package: str = "",
        step_seconds: Positive | None = None,
    ) -> None:
        self.source = source
        self.name = name
        self.files = files or {}
        self.entry = entry
        self.package = package
        self.step_seconds = step_seconds
        outside = [file for file in self.files if file[:1] in "/\\" or ".." in file.split("/")]
        require_setting(not outside, self, f"give files by relative paths, not {outside}")

    def load(self, around: Surroundings) -> dict[str, Any]:
        names: dict[str, Any] = {"__builtins__": around.builtins, "__package__": self.package}
        try:
            code = compiled_bot(self.source, f"{self.name}.py")
        except SyntaxError as error:
            raise PolicyError(f"SyntaxError: {error}; mend that line") from None
        exec(code, names)
        callables = [name for name, value in names.items() if callable(value)]
        if not callables or (self.entry and self.entry not in callables):
            raise PolicyError(f"{self.name} defines no {self.entry or 'function'}; add an agent")
        # Under a name that no code can spell, it is saved with the rest of the bot.
        names["the agent"] = (
            fitted_agent(names[self.entry], self.entry) if self.entry else names[callables[-1]]
        )
        return names

    def play(self, names: dict[str, Any], step: BotStep) -> int:
        last = {"lastOpponentAction": int(step.theirs)} if step.number else {}
        observation = Struct(remainingOverageTime=60, step=step.number, reward=step.margin, **last)
        configuration = Struct(**kaggle_configuration(self.rules), __raw_path__="./main.py")
        agent = names["the agent"]
        count = getattr(getattr(agent, "__code__", None), "co_argcount", 2)
        move = agent(*(observation, configuration)[:count])
        if move is None:
            return 0
        if not isinstance(move, int | np.integer) or not 0 <= move < self.rules.signs:
            raise PolicyError(
                f"{self.name} returned {move!r:.40}; the moves are 0 to {self.rules.signs - 1}"
            )
        return int(move)
