"""A Kaggle agent with files in Python 2, as a policy that can be exported."""

import ast
from types import SimpleNamespace
from typing import Any

from policies.hosted.surroundings import Surroundings
from policies.kaggle_agent import KaggleBot
from policies.python2.program import run_python2

PYTHON2_RUNNER = "policies.python2.program"
PYTHON2_OPENING = f"from {PYTHON2_RUNNER} import run_python2\n\nrun_python2(\n"


def wrapped_python2(text: str) -> str:
    """A module in Python 3 that runs this Python 2."""
    lines = "".join(f"    {line!r}\n" for line in text.splitlines(keepends=True))
    return f"{PYTHON2_OPENING}{lines})\n"


def _is_wrapped_python2(text: str | bytes) -> bool:
    return isinstance(text, str) and text.startswith(PYTHON2_OPENING)


class Python2KaggleBot(KaggleBot):
    """A `KaggleBot`, some of whose files come from `wrapped_python2`."""

    def load(self, around: Surroundings) -> dict[str, Any]:
        # An export holds the runner, but no package to import it from.
        around.lent[PYTHON2_RUNNER] = SimpleNamespace(run_python2=run_python2)
        return super().load(around)

    def imported_by(self, text: str) -> frozenset[str]:
        if _is_wrapped_python2(text):
            text = ast.literal_eval(f"({text.removeprefix(PYTHON2_OPENING)}") or ""
        return super().imported_by(text)


def kaggle_bot_class(*texts: str | bytes) -> type[KaggleBot]:
    """The class for a bot whose files hold these texts."""
    return Python2KaggleBot if any(map(_is_wrapped_python2, texts)) else KaggleBot
