"""Keeps every command from writing over what it reads.

An option of the type `OutputFile` is an output, and any other word that leads to a file or a
folder is an input, so a new command has nothing to declare.
"""

import copy
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from arena.cli.options import OutputFile
from arena.errors import ArenaError
from arena.files import OUR_EXPORT, protecting


def guarded(command: click.Command) -> click.Command:
    """The command, refused before it starts if one of its outputs would replace an input."""

    def run(**values: Any) -> Any:
        inputs: list[Path] = []
        outputs: dict[str, Path] = {}
        for param in command.params:
            value = values.get(param.name or "")
            if isinstance(param.type, OutputFile):
                outputs |= {max(param.opts, key=len): value} if value else {}
            elif isinstance(param.type, click.Path) and not param.type.dir_okay:
                inputs += [Path(value)] if value else []  # A store, which may not exist yet.
            else:
                inputs += _paths_in(value)
        if any(output.is_file() for output in outputs.values()):
            inputs += [file for path in inputs for file in _used_by(path)]
        with protecting(inputs, outputs):
            return command.callback and command.callback(**values)

    wrapped = copy.copy(command)
    wrapped.callback = run
    return wrapped


def _paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, tuple):
        for item in value:
            yield from _paths_in(item)
    elif isinstance(value, str):
        texts = map(os.path.expanduser, (value, value.rpartition(":")[0]))
        yield from map(Path, filter(os.path.exists, texts))


def _used_by(path: Path) -> list[Path]:
    """The modules and the data that a bot's code mentions."""
    from arena.players.bundle import read_bundle

    with suppress(ArenaError):
        if (main := path / "main.py" if path.is_dir() else path).suffix == ".py":
            bundle = read_bundle(main)
            # A file that exports itself names its own result.
            exports = {n for n, data in bundle.files.items() if data.startswith(OUR_EXPORT)}
            names = bundle.modules | (bundle.files.keys() - exports)
            files = [Path(folder, name) for folder in bundle.folders for name in names]
            return [*filter(Path.is_file, files), *map(Path, bundle.outside)]
    return []
