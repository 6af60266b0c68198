"""What the commands that write a policy to a file share."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.errors import ArenaError


@contextmanager
def exporting(output: Path, inputs: Iterable[str]) -> Iterator[None]:
    """Refuse to overwrite an input, and report a refused export in one line."""
    for spec in inputs:
        for path in (spec, spec.rpartition(":")[0]):
            if os.path.isfile(path) and os.path.realpath(path) == os.path.realpath(output):
                raise ArenaError(f"-o would overwrite {output}, which is an input; rename it")
    # Before any of the user's code runs, which may bring an `agent` of its own.
    from agent.errors import ExportError

    try:
        yield
    except ExportError as error:
        raise ArenaError(str(error)) from error
