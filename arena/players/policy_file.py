"""Runs a user's module to take a policy from it, for `file.py:name`."""

import contextlib
import hashlib
import inspect
import linecache
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.errors import ArenaError
from arena.players.containers import read_file
from arena.players.origin import is_users_module
from arena.players.source import read_source
from arena.text import nearest, printable
from policies.policy import Policy

_siblings: set[str] = set()


def _run(path: Path) -> ModuleType:
    filename = str(path.resolve())
    source = read_source(read_file(path), str(path)).text
    module = ModuleType(f"policy_file_{hashlib.sha256(source.encode()).hexdigest()[:12]}")
    module.__file__ = filename
    # The export and tracebacks then see the text that ran, whatever the file's encoding.
    linecache.cache[filename] = len(source), None, source.splitlines(True), filename
    # An earlier file's siblings may have the same names, or have been edited since.
    while _siblings:
        sys.modules.pop(_siblings.pop(), None)
    sys.modules[module.__name__] = module
    folder, known = str(path.resolve().parent), set(sys.modules)
    sys.path.append(folder)
    wrote_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(compile(source, filename, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == filename
        ]
        where = f" on line {lines[-1]}" if lines else ""
        raise ArenaError(
            printable(f"{path} failed to load{where}: {type(error).__name__}: {error}")
        ) from error
    finally:
        sys.dont_write_bytecode = wrote_no_bytecode
        sys.path.remove(folder)
        _siblings.update(filter(is_users_module, sys.modules.keys() - known))
    return module


def load_from_file(path: Path, name: str | None) -> Any:
    """The object of that name in a file. With no name: `policy`, or the only policy there."""
    module = _run(path)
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
