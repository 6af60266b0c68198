"""The error that bad input raises, and the import of optional extras."""

import importlib
import re
from types import ModuleType


class ArenaError(ValueError):
    """Bad input. The message is one line that names the cause and the remedy."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an extra, or say how to install that extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ArenaError(
            f"this needs the extra '{extra}' (for {module}); install it with: {pip_command(extra)}"
        ) from error


def pip_command(extra: str) -> str:
    """The command that installs an extra's packages, however this project was installed.

    It never names the project, since on PyPI that name could be anybody's.
    """
    from importlib import metadata

    try:
        lines = metadata.requires("rps-ensemble") or []
    except metadata.PackageNotFoundError:
        lines = []
    marker = re.compile(rf"""; *extra == ['"]{extra}['"]""")
    # Double quotes, unlike single ones, also work in Windows' shell.
    needs = [f'"{line.partition(";")[0].strip()}"' for line in lines if marker.search(line)]
    return "pip install " + (" ".join(needs) or f'".[{extra}]" (in the project\'s folder)')
