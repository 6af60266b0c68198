"""Tells a workspace what its player opens, imports and sets, at the moment when it does.

Python's audit events give most of it, and hooks on a few functions that raise none the rest.
"""

import atexit
import builtins
import os
import random
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, wraps
from importlib.machinery import ModuleSpec
from itertools import islice
from typing import Any

import numpy as np

from userland.origins import is_users

EVENTS = {
    "open": "on_open",
    "sqlite3.connect": "on_database",
    "os.mkdir": "on_create",
    **dict.fromkeys(("os.rename", "os.link"), "on_rename"),
    **dict.fromkeys(("os.remove", "os.rmdir", "os.truncate", "os.chmod", "os.utime"), "on_look"),
    **dict.fromkeys(("os.listdir", "os.scandir"), "on_list"),
    **dict.fromkeys(("os.putenv", "os.unsetenv"), "on_set"),
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.posix_spawn"), "on_outside"),
    "socket.connect": "on_outside",
}

plain_chdir, plain_getcwd = os.chdir, os.getcwd
watcher: list[Any] = [None]
"""The workspace that is told."""
_unwatched: set[int | None] = set()
"""The threads that are not running a player's code."""


def watch(workspace: Any, undo: ExitStack) -> None:
    """Tell the workspace what this thread, and any that it starts, does until `undo` is closed."""

    def replace(owner: Any, name: str, value: Any) -> None:
        undo.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)

    _listen()
    others = {each.ident for each in threading.enumerate()} - {threading.get_ident()}
    undo.callback(_unwatched.difference_update, others - _unwatched)
    _unwatched.update(others)
    sys.meta_path.insert(0, _Finder)
    undo.callback(sys.meta_path.remove, _Finder)
    replace(builtins, "__import__", _hooked_import(builtins.__import__))
    for name in ("stat", "lstat", "access"):
        replace(os, name, _hooked(getattr(os, name), "on_look"))
    for owner in (os, sys.modules[os.name]):  # importlib asks the second.
        replace(owner, "getcwd", _hooked(owner.getcwd, "getcwd", instead=True))
    replace(os, "chdir", _hooked(os.chdir, "chdir", instead=True))
    replace(atexit, "register", _hooked_register(atexit.register))
    for name in ("__getitem__", "__iter__"):
        replace(type(os.environ), name, _hooked(getattr(type(os.environ), name), "on_variable"))
    undo.callback(watcher.__setitem__, 0, watcher[0])
    watcher[0] = workspace


def is_called_from(*modules: str) -> bool:
    """Whether what the workspace is being told was done by one of these modules."""
    callers = islice(traceback.walk_stack(sys._getframe()), 7)
    return any(frame.f_globals.get("__name__") in modules for frame, _ in callers)


def _is_watched() -> bool:
    return watcher[0] is not None and threading.get_ident() not in _unwatched


def _tell(method: str, *arguments: Any) -> Any:
    """Call the workspace, whose own opening and finding is not watched."""
    _unwatched.add(threading.get_ident())
    try:
        return getattr(watcher[0], method)(*arguments)
    finally:
        _unwatched.discard(threading.get_ident())


@cache
def _listen() -> None:
    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        # A number in place of a path is a file that is open already.
        if event in EVENTS and _is_watched() and not isinstance(arguments[0], int):
            _tell(EVENTS[event], *arguments)

    sys.addaudithook(on_event)


def _hooked(plain: Callable[..., Any], method: str, instead: bool = False) -> Callable[..., Any]:
    @wraps(plain)
    def hooked(*arguments: Any, **options: Any) -> Any:
        if _is_watched() and int not in map(type, arguments[:1]) and not options.get("dir_fd"):
            answer = _tell(method, *arguments or options.values())
            if instead:
                return answer
        return plain(*arguments, **options)

    return hooked


def _hooked_register(plain: Callable[..., Any]) -> Callable[..., Any]:
    def hooked(function: Any, /, *arguments: Any, **options: Any) -> Any:
        # At the exit, a player's code would run in the user's folder.
        if _is_watched() and is_users(sys._getframe(1).f_globals):
            return function
        return plain(function, *arguments, **options)

    return hooked


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return _tell("find_spec", name, path) if _is_watched() else None


def _hooked_import(plain: Callable[..., Any]) -> Callable[..., Any]:
    def hooked(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level or not _is_watched() or not _tell("on_import", name, fromlist or ()):
            return plain(name, globals, locals, fromlist, level)
        # Only a worker's first match loads a library, so that must leave no mark on the seat.
        with ExitStack() as undo:
            undo.callback(random.setstate, random.getstate())
            undo.callback(np.random.set_state, np.random.get_state(legacy=False))
            undo.enter_context(warnings.catch_warnings(action="ignore"))
            undo.callback(_unwatched.discard, threading.get_ident())
            _unwatched.add(threading.get_ident())
            return plain(name, globals, locals, fromlist, level)

    return hooked
