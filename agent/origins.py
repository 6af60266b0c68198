"""What a submission may import, and the names under which it finds things there."""

import sys
from typing import Any

from agent.bundle import PACKAGES, defining_modules
from agent.errors import ExportError
from userland.origins import is_users_module

LIBRARIES = sys.stdlib_module_names | {"numpy", "sklearn"}


def is_foreign(module: str) -> bool:
    """Whether a module is installed here, but no part of a submission."""
    return module.partition(".")[0] not in {*LIBRARIES, *PACKAGES} and not is_users_module(module)


def not_allowed(module: str) -> ExportError:
    """The refusal of a module that a submission cannot import."""
    return ExportError(
        f"it needs {module}, and a submission imports only the standard library, NumPy and "
        "scikit-learn; do without it, or if it is your own module, import it at top level"
    )


def our_name(value: Any, alias: str = "") -> tuple[str, str] | None:
    """The module of ours that defines the value, and its name there."""
    for name in _names(value, alias):
        module = defining_modules().get(name, "")
        if module in sys.modules and getattr(sys.modules[module], name, None) is value:
            return module, name
    return None


def public_name(value: Any, alias: str = "") -> tuple[str, str] | None:
    """The same, but the package that publishes the value, which outlasts any move of a module."""
    if found := our_name(value, alias):
        package = found[0].partition(".")[0]
        if found[1] in sys.modules[package].__all__:
            return package, found[1]
    return found


def library_name(value: Any, alias: str = "") -> tuple[str, str] | None:
    """The most public library module that offers the value, and its name there."""
    for owner in (value, type(getattr(value, "__self__", None)), type(value)):
        parts = str(getattr(owner, "__module__", "")).split(".")
        prefixes = [".".join(parts[: length + 1]) for length in range(len(parts))]
        for path in (parts[0].lstrip("_"), *prefixes):
            if path.partition(".")[0] in LIBRARIES and not is_users_module(path):
                for name in _names(value, alias):
                    if vars(sys.modules[path]).get(name, _names) is value:
                        return path, name
    return None


def _names(value: Any, alias: str) -> list[str]:
    return [name for name in (getattr(value, "__name__", None), alias) if isinstance(name, str)]
