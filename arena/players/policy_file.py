"""Runs a user's module to take a policy from it, for `file.py:name`."""

import builtins
import hashlib
import inspect
import linecache
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from arena.errors import ArenaError
from arena.players.bundle import place_of
from arena.players.containers import read_file
from arena.players.home import Home
from arena.players.source import read_source
from arena.players.watching import watcher
from arena.players.workspace import visiting
from arena.showing.text import nearest, printable
from policies.hosted.surroundings import compiled_bot
from policies.policy import Policy
from userland.origins import OUR_PACKAGES, is_installed, is_users_module


def load_from_file(path: Path, name: str | None) -> Any:
    """The object of that name in a file. With no name: `policy`, or the only policy there."""
    with loaded_from_file(path, name) as value:
        return value


@contextmanager
def loaded_from_file(path: Path, name: str | None) -> Iterator[Any]:
    """The same, within the workspace in which the file has run."""
    file, code = path.resolve(), read_source(read_file(path), str(path))
    source, (root, package) = code.text, place_of(path, code.tree)
    own = str(file.parent), str(root)
    home = Home((os.getcwd(), *own), own[0], path=(*own, os.getcwd()))
    module = ModuleType(f"policy_file_{hashlib.sha256(source.encode()).hexdigest()[:12]}")
    # The export and tracebacks then see the text that ran, whatever the file's encoding.
    linecache.cache[str(file)] = len(source), None, source.splitlines(True), str(file)
    known, names, modules = set(sys.path), vars(module), {module.__name__: module}

    def late_import(name: str, *arguments: Any, **options: Any) -> Any:
        """Finds the file's siblings also when its policy is called outside any match."""
        package = name.partition(".")[0]
        with ExitStack() as stack:
            if watcher[0] is None and not is_installed(package) and package not in OUR_PACKAGES:
                stack.enter_context(visiting(names["__home__"], modules=modules))
            return builtins.__import__(name, *arguments, **options)

    own_builtins = vars(builtins) | {"__import__": late_import}
    names.update(__file__=str(file), __package__=package, __builtins__=own_builtins, __home__=home)
    try:
        with redirect_stdout(sys.stderr), visiting(home, None, modules) as space:
            space.tells_real_folder = True
            filters, errors = list(warnings.filters), np.geterr()
            _run(source, names, path)
            # What it has set up for itself is set up again in each of its seats.
            added = [os.path.abspath(entry) for entry in sys.path if entry not in known]
            variables = {
                key: os.environ[key] for key in sorted(space.variables) if key in os.environ
            }
            new_filters = (each for each in warnings.filters if each not in filters)
            names["__home__"] = replace(
                home,
                path=(*added, *home.path),
                environment=variables,
                warning_filters=tuple(
                    f for f in new_filters if not is_users_module(f[2].__module__)
                ),
                numpy_errors=dict(sorted(np.geterr().items() - errors.items())),
            )
            yield _member(module, path, name)
    finally:
        sys.modules[module.__name__] = module


def _run(source: str, names: dict[str, Any], path: Path) -> None:
    try:
        exec(compiled_bot(source, names["__file__"]), names)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == names["__file__"]]
        where = f" on line {lines[-1]}" if lines else ""
        raise ArenaError(
            printable(f"{path} failed to load{where}: {type(error).__name__}: {error}")
        ) from error


def _member(module: ModuleType, path: Path, name: str | None) -> Any:
    members = vars(module)
    own = [
        key
        for key, value in members.items()
        if isinstance(value, Policy) or getattr(value, "__module__", None) == module.__name__
    ]
    if name is None:
        instances = [key for key in own if isinstance(members[key], Policy)]
        classes = [k for k in own if inspect.isclass(members[k]) and issubclass(members[k], Policy)]
        found = ["policy"] if "policy" in own else instances or classes
        if len(found) != 1:
            choices = f", one of: {', '.join(found or own)}" if own else ""
            raise ArenaError(f"name the policy in {path} as {path}:NAME{choices}")
        name = found[0]
    if name not in members:
        hint = nearest(name, own, f"its names: {', '.join(own) or 'none'}")
        raise ArenaError(f"{path} defines no {name}; {hint}")
    return members[name]
