"""An RPSContest script as a policy."""

from collections import UserDict
from types import CodeType
from typing import Any

from policies.hosted.follower import BotStep, FollowedBot
from policies.hosted.kaggle_runner import CONTEST_LETTERS
from policies.hosted.surroundings import Surroundings, compiled_bot
from policies.policy import PolicyError
from policies.ranges import Positive

# The rounds in which a hurried script is watched, to see if it reads `output` before setting it.
WATCHED_ROUNDS = 3


class WatchedOutput(UserDict[str, Any]):
    """A script's globals, in which `output` takes the `forced` move, if any, whatever it is set to.

    `was_read_first` says whether the script has read `output` before setting it.
    """

    def __init__(self, names: dict[str, Any], forced: int | None) -> None:
        self.data, self._forced = names, forced
        self.was_read_first = self._was_set = False

    def __getitem__(self, name: str) -> Any:
        self.was_read_first |= name == "output" and not self._was_set
        return self.data[name]

    def __setitem__(self, name: str, value: Any) -> None:
        is_move = name == "output" and isinstance(value, str) and value in CONTEST_LETTERS
        self._was_set |= name == "output"
        if is_move and self._forced is not None:
            value = CONTEST_LETTERS[self._forced]
        self.data[name] = value


class ContestScript(FollowedBot):
    """Runs a script once a round, in the same globals, as rpscontest.com did.

    The script reads the opponent's last move from `input` ("R", "P", "S", or "" at
    first) and sets `output`. Next round, `output` holds the move really played, and a
    script that remembers its own choice is made to have chosen that move. It has random
    generators of its own, and prints nothing.

    Args:
        source: The script, in Python 3. `arena.load_policy(path)` also reads Python 2.
        name: Its name in tables and messages.
        step_seconds: The processor time after which one step is an error; by default, no limit.

    >>> from policies import Rules
    >>> from policies.seat import Seat
    >>> Seat(ContestScript("output = input or 'P'"), Rules()).move()
    1
    """

    three_signs_only = True
    can_be_forced = True

    def __init__(
        self, source: str, name: str = "script", step_seconds: Positive | None = None
    ) -> None:
        self.source = source
        self.name = name
        self.step_seconds = step_seconds

    def compiled(self) -> CodeType:
        """The script's code."""
        return compiled_bot(self.source, "script")

    def load(self, around: Surroundings) -> dict[str, Any]:
        self._code = self.compiled()
        return {"__builtins__": around.builtins}

    def play(self, names: dict[str, Any], step: BotStep) -> int:
        watched = WatchedOutput(names, step.forced)
        is_studied = self.is_hurried and step.number <= WATCHED_ROUNDS
        scope = watched if is_studied or step.forced is not None else names
        if step.number:
            names["output"] = CONTEST_LETTERS[step.mine]
            names["input"] = CONTEST_LETTERS[step.theirs]
            exec(self._code, names, scope)
            self.reads_real_move |= watched.was_read_first
        else:
            self._open(names, scope)
        output = names.get("output", "")
        if not isinstance(output, str) or output not in CONTEST_LETTERS:
            raise PolicyError(f"{self.name} set output to {output!r:.40}; set it to R, P or S")
        return CONTEST_LETTERS.index(output)

    def _open(self, names: dict[str, Any], scope: Any) -> None:
        # Some scripts know the first round by `output` being unset, and others read it as "".
        names["input"] = ""
        blank = dict(names)
        try:
            exec(self._code, names, scope)
        except NameError as error:
            if error.name != "output":
                raise
            names.clear()
            names.update(blank, output="")
            exec(self._code, names, scope)
