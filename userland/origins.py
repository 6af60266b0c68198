"""Whose code a file or a module is: ours, an installed library's, or the user's."""

import hashlib
import json
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from itertools import takewhile
from pathlib import Path
from typing import Any

OUR_PACKAGES = ("agent", "arena", "meta", "policies", "userland")
OUR_ROOT = Path(__file__).resolve().parents[1]
RELEASED = Path(__file__).with_name("released.json")
"""The hashes by which stores of version 1.0 know those of our modules that still play alike."""
OUR_IMPORT = re.compile(rf"^\s*(?:from|import) +((?:{'|'.join(OUR_PACKAGES)})\b[\w.]*)", re.M)

_folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
_folders += [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
LIBRARY_FOLDERS = [Path(folder).resolve() for folder in dict.fromkeys(_folders)]


def _installed_elsewhere() -> Iterator[Path]:
    """What pip has put in the path's other folders, as with `--target`. The rest there is the
    user's, and so is all in the working folder, where a bot may keep libraries to take along."""
    for entry in filter(os.path.isabs, sys.path):
        with suppress(OSError):
            if (folder := Path(entry).resolve()) not in LIBRARY_FOLDERS and not folder.samefile(
                "."
            ):
                for record in folder.glob("*.dist-info/RECORD"):
                    tops = re.findall(r"^\w[^/,]*", record.read_text("utf-8", "replace"), re.M)
                    yield from map(folder.joinpath, set(tops))


LOOSE_LIBRARIES = set(_installed_elsewhere())


@lru_cache(maxsize=10_000)
def is_our_file(filename: str) -> bool:
    """Whether a file is part of this project's packages."""
    path = Path(filename)
    return path.is_absolute() and any(
        path.resolve().is_relative_to(OUR_ROOT / package) for package in OUR_PACKAGES
    )


@lru_cache(maxsize=10_000)
def is_library_file(filename: str) -> bool:
    """Whether a file is installed: the standard library's, a package's, or ours."""
    path = Path(filename)
    if not path.is_absolute():
        return filename.startswith("<frozen")
    around = {place for form in (path, path.resolve()) for place in (form, *form.parents)}
    return is_our_file(filename) or not around.isdisjoint([*LIBRARY_FOLDERS, *LOOSE_LIBRARIES])


@cache
def is_installed(name: str) -> bool:
    """Whether a library has this name. As on Kaggle, it then wins over a sibling."""
    if name in sys.stdlib_module_names:
        return True
    spec = PathFinder.find_spec(name, list(map(str, LIBRARY_FOLDERS)))
    is_loose = any(path.name.partition(".")[0] == name for path in LOOSE_LIBRARIES)
    return name not in OUR_PACKAGES and (is_loose or bool(spec and spec.has_location))


def is_users(names: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a user's notebook, script or uninstalled module."""
    name, file = str(names.get("__name__")), names.get("__file__")
    if name == "__main__":
        return True
    if isinstance(file, str):
        return not is_library_file(file)
    if is_installed(name.partition(".")[0]):
        return False
    # A package without `__init__.py` has folders and no file.
    folders = list(names.get("__path__") or ())
    return not folders or not all(map(is_library_file, folders))


def is_users_module(name: str | None) -> bool:
    """The same for the module of that name. Only a user's can be missing from `sys.modules`."""
    module = sys.modules.get(name or "")
    return module is None or is_users(getattr(module, "__dict__", {}))


def package_of(file: Path, imports: Sequence[str]) -> tuple[Path, str]:
    """The folder from which a file's package is imported, and that package's name, if any.

    A package needs no `__init__.py` if the file imports it, by its name or with dots.
    """
    named = {name.partition(".")[0] for name in imports} - {file.stem}
    dots = max((len(name) - len(name.lstrip(".")) for name in imports), default=0)
    root, is_loose = file.parent, not file.with_name("__init__.py").is_file()
    for depth, folder in enumerate(takewhile(lambda f: f.name.isidentifier(), file.parents)):
        is_marked = folder == root and (folder / "__init__.py").is_file()
        # Dots in its neighbours may go further up: as far as `python -m` would let them.
        is_reached = depth < dots or (dots and is_loose and Path.cwd() in folder.parents)
        if is_marked or is_reached or (folder.name in named and not is_installed(folder.name)):
            root = folder.parent
    return root, ".".join(file.parent.relative_to(root).parts)


def version_of(module: str) -> bytes | str:
    """What stands for installed code: the hash of our own, or a library's version."""
    package = module.partition(".")[0]
    if package in OUR_PACKAGES:
        released = _released().get(f"{module} {our_code(module).hex()}")
        return bytes.fromhex(released) if released else our_code(module)
    return str(getattr(sys.modules.get(package), "__version__", ""))


@cache
def _released() -> dict[str, str]:
    return json.loads(RELEASED.read_bytes())


@cache
def our_code(name: str) -> bytes:
    """The hash of one of our modules and all of ours that it imports, directly or not."""
    found, waiting = set(), [name]
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += _our_module(module)[1]
    return hashlib.sha256(b"".join(_our_module(module)[0] for module in sorted(found))).digest()


@cache
def _our_module(name: str) -> tuple[bytes, list[str]]:
    base = OUR_ROOT.joinpath(*name.split("."))
    path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
    source = path.read_text(encoding="utf-8") if path.is_file() else ""
    return hashlib.sha256(source.encode()).digest(), OUR_IMPORT.findall(source)
