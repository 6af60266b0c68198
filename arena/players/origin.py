"""Tells a user's code, which must travel to workers, from code that is installed there."""

import site
import sys
import sysconfig
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

OUR_PACKAGES = ("agent", "arena", "meta", "policies")
OUR_ROOT = Path(__file__).resolve().parents[2]


@cache
def library_folders() -> tuple[Path, ...]:
    """Where the standard library and installed packages live."""
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    folders += [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    return tuple(Path(folder).resolve() for folder in dict.fromkeys(folders))


@cache
def is_our_file(filename: str) -> bool:
    """Whether a file is part of this project's packages."""
    path = Path(filename)
    return path.is_absolute() and any(
        path.resolve().is_relative_to(OUR_ROOT / package) for package in OUR_PACKAGES
    )


@cache
def is_library_file(filename: str) -> bool:
    """Whether a file is installed: the standard library's, a package's, or ours."""
    path = Path(filename)
    if not path.is_absolute():
        return filename.startswith("<frozen")
    return is_our_file(filename) or any(map(path.resolve().is_relative_to, library_folders()))


@cache
def is_installed(name: str) -> bool:
    """Whether a library has this name. As on Kaggle, it then wins over a sibling."""
    if name in sys.stdlib_module_names:
        return True
    spec = PathFinder.find_spec(name, list(map(str, library_folders())))
    return name not in OUR_PACKAGES and spec is not None and spec.has_location


def is_users_module(name: str | None) -> bool:
    """Whether a module is a user's own: a notebook, a script, or a file that is not installed."""
    module = sys.modules.get(name or "")
    if module is None or name == "__main__":
        return True
    filename = getattr(module, "__file__", None)
    return filename is not None and filename.endswith(".py") and not is_library_file(filename)
