"""An RPSContest script in the language that it was written in."""

from types import CodeType
from typing import Any

from policies.hosted.surroundings import Surroundings
from policies.python2.program import compile_python2, python2_builtins
from policies.script import ContestScript


class Python2Script(ContestScript):
    """A `ContestScript` whose `source` is Python 2, and runs as it did on Python 2.7."""

    def compiled(self) -> CodeType:
        return compile_python2(self.source, "script")

    def load(self, around: Surroundings) -> dict[str, Any]:
        return super().load(around) | {"__builtins__": python2_builtins(around.builtins)}
