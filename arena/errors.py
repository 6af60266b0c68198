"""The error that bad input raises, and the import of optional extras."""

import importlib
from types import ModuleType


class ArenaError(ValueError):
    """Bad input. The message is one line that names the cause and the remedy."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an extra, or say how to install that extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ArenaError(
            f"this needs the extra '{extra}' (for {module}); "
            f"install it with: pip install 'rps-ensemble[{extra}]'"
        ) from error
