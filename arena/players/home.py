"""Where a player finds its files and modules, and the state of those that it has used."""

import hashlib
import os
import stat
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, Literal, NamedTuple

from arena.players.containers import is_contained
from userland.origins import OUR_PACKAGES, is_library_file, our_code

ABSENT = "absent"
FOLDER = "folder"
ALL_VARIABLES = "list (os.environ)"
"""Stands for the names of the variables, which a player needs if it goes through them."""


class Need(NamedTuple):
    """Something outside its own code that a player was seen to use.

    Whoever plays the match gives the `state` of a file's content, a path's presence or a folder's
    listing. The run gives that of a module, a library or a variable. Nobody can give that of a
    process or a connection, which is `unknown`.
    """

    kind: Literal["file", "path", "listing", "module", "library", "variable", "unknown"]
    name: str
    state: str | None = None


@dataclass(frozen=True)
class Home:
    """A player's surroundings.

    Attributes:
        folders: A relative path is read from the first of these that has it.
        own_folder: The folder of its file, if it came from one.
        path: Where its own modules are looked for. "." is its working folder.
        environment: The variables that its file set while it loaded.
        warning_filters: The filters that it added then.
        numpy_errors: What it changed with `np.seterr` then.
        files: What it carries along, by relative path. These come before the folders.
        named: The files in its folders whose names its code spells out.
        outside: The same for absolute paths.
        is_script: Whether it is an RPSContest script playing by itself.
        converted: For a Kaggle file, whose modules are read as forgivingly as itself,
            those among `files` that have been converted already.
    """

    folders: tuple[str, ...]
    own_folder: str = ""
    path: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    warning_filters: tuple[Any, ...] = ()
    numpy_errors: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    named: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()
    is_script: bool = False
    converted: frozenset[str] | None = None

    def find(self, name: str) -> str:
        """The real file behind a path, or where it would be."""
        paths = [os.path.normpath(os.path.join(folder, name)) for folder in self.folders]
        return next((path for path in paths if os.access(path, os.F_OK)), paths[0])

    def state(self, kind: str, name: str) -> str | None:
        """A text that changes when the needed thing does."""
        if kind == "file":
            return _file_state(self.find(name))
        if kind == "path":
            return "present" if os.access(self.find(name), os.F_OK) else ABSENT
        if kind == "listing":
            with suppress(OSError):
                return _hashed(sorted(set(os.listdir(self.find(name))) - {"__pycache__"}))
            return ABSENT
        if kind == "variable":
            return _hashed(sorted(os.environ) if name == ALL_VARIABLES else os.environ.get(name))
        if kind == "library":
            return _hashed(_versions().get(name))
        return self._module_state(name) if kind == "module" else None

    def _module_state(self, name: str) -> str:
        """Which file has that name. Stores of version 1 ask this of libraries too."""
        package = name.partition(".")[0]
        if package in OUR_PACKAGES:
            return our_code(name).hex()
        spec = find_module(package, [*filter(os.path.isabs, self.path), *sys.path])
        if spec is None or not spec.has_location:
            return ABSENT
        origin = os.path.abspath(str(spec.origin))
        return _hashed((origin, is_library_file(origin) and os.stat(origin).st_mtime_ns))


def named_files(words: Iterable[str], folders: tuple[str, ...]) -> tuple[str, ...]:
    """Those of some code's names and strings that are relative paths of files in these folders."""
    names = sorted(word for word in words if is_contained(word))
    return tuple(n for n in names if any(os.path.isfile(os.path.join(f, n)) for f in folders))


def outside_files(words: Iterable[str]) -> tuple[str, ...]:
    """Those that are absolute paths of files."""
    return tuple(sorted(word for word in words if os.path.isabs(word) and os.path.isfile(word)))


def find_module(name: str, folders: list[str]) -> ModuleSpec | None:
    """What `import` would find if these folders were the search path."""
    for finder in sys.meta_path:
        path = folders if finder is PathFinder or "." in name else None
        if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path)):
            return spec
    return None


@cache
def _versions() -> dict[str, list[str]]:
    """The installed versions behind each name that can be imported."""
    from importlib.metadata import packages_distributions, version

    versions = cache(version)
    found = packages_distributions().items()
    return {package: sorted(map(versions, filter(None, names))) for package, names in found}


def _hashed(value: Any) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def _file_state(path: str) -> str | None:
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):
            return FOLDER if stat.S_ISDIR(found.st_mode) else None
        return _content(path, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
    except OSError:
        return ABSENT


@lru_cache(maxsize=4096)
def _content(path: str, *_version: int) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
