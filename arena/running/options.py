"""The options of every call that plays a run, with their defaults and their help."""

import inspect
import os
import re
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypedDict, TypeVar

from arena.players.limits import Limits

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class RunOptions(TypedDict, total=False):
    """What `evaluate`, `compare`, `tournament`, `rank`, `ablate` and `tune` all take."""

    seed: int
    rounds: int
    signs: int
    jobs: int | None
    store: str | os.PathLike[str] | None
    scheduler: str | None
    limits: Limits | None
    progress: bool


DEFAULTS_AND_HELP: dict[str, tuple[Any, str]] = {
    "seed": (0, "The same seed gives the same matches, on any number of cores or machines."),
    "rounds": (999, "The rounds in a match."),
    "signs": (3, "3, 4 or 5 (with Spock and lizard)."),
    "jobs": (None, "The number of worker processes; by default one a core."),
    "store": (None, "A file that keeps every match. A later call plays only those it lacks."),
    "scheduler": (None, "The address of a Dask cluster to play on."),
    "limits": (None, "Each bot's time and memory; by default `Limits()`."),
    "progress": (True, "Whether to show a progress bar, in a terminal or a notebook."),
}


def takes_run_options(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Fill a function's `**options` with the defaults, and list them in its signature and help.

    Its docstring must have a section `Args:`.
    """
    *own, _options = (signature := inspect.signature(function)).parameters.values()
    shared, lines = [], ""
    for name, (default, text) in DEFAULTS_AND_HELP.items():
        kind, annotation = inspect.Parameter.KEYWORD_ONLY, RunOptions.__annotations__[name]
        shared.append(inspect.Parameter(name, kind, default=default, annotation=annotation))
        lines += f"\n    {name}: {text}"
    signature = signature.replace(parameters=[*own, *shared])

    @wraps(function)
    def filled(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        if unknown := keywords.keys() - signature.parameters.keys():
            name = function.__name__
            raise TypeError(f"{name}() got an unexpected keyword argument {min(unknown)!r}")
        for each in shared:
            keywords.setdefault(each.name, each.default)
        return function(*arguments, **keywords)

    filled.__signature__ = signature  # type: ignore[attr-defined]
    text = inspect.getdoc(function) or ""
    filled.__doc__ = re.sub(r"Args:(\n .*)+", lambda section: section[0] + lines, text)
    return filled
