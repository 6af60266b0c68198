"""Where an object comes from: our packages, a library that Kaggle has, the user, or elsewhere."""

import sys
import sysconfig
from pathlib import Path
from typing import Any, Literal

from agent.bundle import PACKAGES, defining_modules

LIBRARIES = sys.stdlib_module_names | {"numpy", "sklearn"}
"""What a submission may import."""

Origin = Literal["ours", "library", "user", "foreign"]


def module_origin(names: dict[str, Any]) -> Origin:
    """The origin of the module that has these globals."""
    package = str(names.get("__name__")).partition(".")[0]
    if not names.get("__file__"):
        return "library" if package in LIBRARIES else "user"
    path = Path(names["__file__"]).resolve()
    if path.is_relative_to(Path(__file__).resolve().parents[1] / package):
        if package in PACKAGES:
            return "ours"
        if package == "arena":
            return "foreign"
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    if installed or path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve()):
        return "library" if package in LIBRARIES else "foreign"
    return "user"


def class_origin(cls: type) -> Origin:
    """The origin of a class."""
    module = sys.modules.get(cls.__module__)
    origin = module_origin(vars(module)) if module else "user"
    # A class made by `exec` in an empty namespace claims to be built in.
    return "user" if cls.__module__ == "builtins" and cls.__flags__ & _HEAP_TYPE else origin


_HEAP_TYPE = 1 << 9


def our_name(value: Any, alias: str = "") -> tuple[str, str] | None:
    """The module of ours that defines the value, and its name there."""
    for name in _names(value, alias):
        module = defining_modules().get(name, "")
        if module in sys.modules and getattr(sys.modules[module], name, None) is value:
            return module, name
    return None


def library_name(value: Any, alias: str = "") -> tuple[str, str] | None:
    """The most public library module that offers the value, and its name there."""
    for owner in (value, type(getattr(value, "__self__", None)), type(value)):
        parts = str(getattr(owner, "__module__", "")).split(".")
        prefixes = [".".join(parts[: length + 1]) for length in range(len(parts))]
        for path in (parts[0].lstrip("_"), *prefixes):
            if path in sys.modules and module_origin(vars(sys.modules[path])) == "library":
                for name in _names(value, alias):
                    if vars(sys.modules[path]).get(name, _names) is value:
                        return path, name
    return None


def _names(value: Any, alias: str) -> list[str]:
    return [name for name in (getattr(value, "__name__", None), alias) if isinstance(name, str)]
