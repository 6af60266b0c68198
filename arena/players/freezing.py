"""Pickles an object together with the user's code behind it."""

import importlib
import inspect
import io
import random
import sys
from contextlib import ExitStack
from functools import cached_property, lru_cache
from typing import Any

import cloudpickle
import numpy as np

from arena.errors import ArenaError
from arena.players.origin import is_users_module


def global_generator_function(value: Any) -> tuple[str, str] | None:
    """The module and name of a function such as `random.choice`, which is really a method."""
    if inspect.isroutine(value):
        for module in (random, np.random):
            if getattr(value, "__self__", None) is module.shuffle.__self__:
                return module.__name__, value.__name__
    return None


def _look_up(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


class _Freezer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, undo: ExitStack) -> None:
        super().__init__(file)
        self._undo = undo

    def reducer_override(self, value: Any) -> Any:
        # Looked up when thawed, it belongs to the seat's generator and not to a copy of ours.
        if place := global_generator_function(value):
            return _look_up, place
        # cloudpickle would send the first by name, and fail on the lock in the second.
        if hasattr(type(value), "cache_info") and is_users_module(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, cached_property):
            return cached_property, (value.func,), {"attrname": value.attrname}
        if inspect.ismodule(value):
            self._send_by_value(value.__name__)
        elif inspect.isclass(value) or inspect.isfunction(value):
            self._send_by_value(value.__module__)
        reduced = super().reducer_override(value)
        if inspect.isclass(value) and isinstance(reduced, tuple) and len(reduced) > 2:
            # Without cloudpickle's tracking id, each thawing makes a class of its own. With
            # it, both seats would share one, and thawing here would overwrite the user's.
            build, (*arguments, _tracking_id, extra), *rest = reduced
            return build, (*arguments, None, extra), *rest
        return reduced

    def _send_by_value(self, name: str) -> None:
        registered = cloudpickle.list_registry_pickle_by_value()
        if name in sys.modules and name not in registered and is_users_module(name):
            cloudpickle.register_pickle_by_value(sys.modules[name])
            self._undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])


def freeze(value: Any, name: str) -> bytes:
    """Bytes from which `pickle.loads` makes an independent copy, on any machine."""
    file = io.BytesIO()
    try:
        with ExitStack() as undo:
            _Freezer(file, undo).dump(value)
    except Exception as error:
        raise ArenaError(
            f"{name} cannot be copied for a match ({error}); "
            "create open files, locks and the like once the match has started"
        ) from error
    return file.getvalue()
