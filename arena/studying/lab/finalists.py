"""The files of a screening's finalists.

Each begins with a seal: a hash of its name and the rest of its text. Only a file whose seal holds
is ever replaced or deleted, so one that was edited or renamed is the user's for good.
"""

import hashlib
import itertools
import os
import re
from collections.abc import Mapping
from pathlib import Path

from arena.files import is_protected, made_folder, write_whole
from policies.policy import Policy


def write_finalists(finalists: Mapping[str, Policy], folder: str | os.PathLike[str]) -> list[Path]:
    """Write them in order, in place of the untouched finalists that the folder holds."""
    from agent.submission import policy_source

    sources = {name: policy_source(policy).encode() for name, policy in finalists.items()}
    made_folder(folder)
    folder, written = Path(folder).expanduser(), []
    earlier = {path for path in folder.glob("*.py") if _is_untouched(path)}
    for place, (name, source) in enumerate(sources.items(), 1):
        stem = re.sub(r"[^\w.]+", "_", name, flags=re.ASCII).strip("_.")[:60]
        paths = (folder / f"{place}_{stem}{f'_{n}' * (n > 1)}.py" for n in itertools.count(1))
        written.append(next(p for p in paths if p in earlier or not os.path.lexists(p)))
        write_whole(written[-1], _seal(written[-1], source) + b"\n\n" + source)
    for path in earlier.difference(written):
        path.unlink()
    return written


def _seal(path: Path, source: bytes) -> bytes:
    digest = hashlib.sha256(os.fsencode(path.name) + b"\0" + source).hexdigest()[:16]
    said = "The next screening here removes it, unless you edit or rename it."
    return f'"""A finalist of `rps screen`.\n{said} Seal: {digest}\n"""'.encode()


def _is_untouched(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or is_protected(path):
        return False
    seal, _, source = path.read_bytes().partition(b"\n\n")
    return seal == _seal(path, source)
