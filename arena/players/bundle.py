"""A bot's code with the files that it needs, read into memory so that it can travel."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena.errors import ArenaError
from arena.players import containers
from arena.players.containers import Files
from arena.players.origin import is_installed, is_our_file
from arena.players.source import (
    check_code_size,
    imported_modules,
    kaggle_functions,
    read_source,
    strings,
)
from policies.script import ContestScript

FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,7}$")


class NotABot(ArenaError):
    """A readable file or folder with no bot in it. A folder of bots may hold such things."""


@dataclass(frozen=True)
class Bundle:
    """The main file's name and Python 3 source, and the other files beside it.

    `agents` are the main file's functions that look like Kaggle agents. A bot that
    `uses_files` has siblings or names a file, and so needs a folder to play in.
    """

    main: str
    source: str
    files: Files
    imports: frozenset[str]
    agents: tuple[str, ...]
    is_script: bool
    uses_files: bool
    script: ContestScript | None
    notes: tuple[str, ...]


def read_bundle(path: Path, main: str | None = None) -> Bundle:
    """Read a file, a notebook, an archive or a folder. `main` picks a file inside one."""
    try:
        if path.is_dir():
            if not (path / (main or "main.py")).is_file():
                raise NotABot(f"{path} has no {main or 'main.py'}; name one bot inside it")
            return _bundle(main or "main.py", containers.read_folder(path), path)
        data = containers.read_file(path)
        if not data:
            raise NotABot(f"{path} is empty; save the bot again")
        if containers.is_archive(data):
            files = _unwrapped(containers.read_archive(data, str(path)))
            return _bundle(main or "main.py", files, path)
        if containers.is_notebook(data, path):
            files = containers.read_notebook(data, str(path))
            return _bundle(main or _submission(files, path), files, path)
        return _bundle(path.name, {path.name: data}, path, beside=path.resolve().parent)
    except OSError as error:
        raise ArenaError(f"cannot read {error.filename or path}: {error.strerror}") from error


def _unwrapped(files: Files) -> Files:
    """An archive of a bot's folder works like one of the folder's contents."""
    while len({name.partition("/")[0] for name in files}) == 1 and all("/" in n for n in files):
        files = {name.partition("/")[2]: data for name, data in files.items()}
    return files


def _submission(files: Files, path: Path) -> str:
    """The file that a notebook submits: one so named, or else the last agent written."""
    names = [name for name in files if name.endswith(".py")]
    if not names:
        raise NotABot(f"{path} has no cell that writes a bot; begin one with %%writefile main.py")
    if usual := [name for name in names if name in ("main.py", "submission.py")]:
        return usual[-1]
    tokens = 0
    for name in reversed(names):
        source = read_source(files[name], f"{name} in {path}", tokens)
        if kaggle_functions(source.tree):
            return name
        tokens += source.tokens
    return names[-1]


def _bundle(main: str, files: Files, path: Path, beside: Path | None = None) -> Bundle:
    """Follow the main file's imports, converting each sibling as the main file is."""
    if main not in files:
        raise NotABot(f"{path} has no {main} at its top level; put the agent in that file")
    if clash := {str(parent) for name in files for parent in PurePosixPath(name).parents} & set(
        files
    ):
        raise ArenaError(f"{path} has both a file and a folder named {min(clash)!r}; rename one")
    source = read_source(files[main], str(path))
    converted = {main: b""}
    imports: set[str] = set()
    texts: set[str] = set()
    trees, tokens = [source.tree], source.tokens
    waiting: set[str] = set()
    while trees:
        modules, constants = imported_modules(trees[0]), strings(trees.pop())
        imports |= modules
        texts |= constants
        tops = {module.partition(".")[0] for module in modules}
        tops = {top for top in tops if top.isidentifier() and not is_installed(top)}
        if beside:
            _add_neighbours(files, beside, tops, constants, path)
        waiting |= {n for n in files if n.endswith(".py") and n[:-3].partition("/")[0] in tops}
        check_code_size(sum(len(files[name]) for name in waiting | {main}), 0, str(path))
        if name := min(waiting - converted.keys(), default=None):
            sibling = read_source(files[name], f"{name} in {path}", tokens)
            converted[name] = _saved(sibling.bot_text)
            trees.append(sibling.tree)
            tokens += sibling.tokens
    others = {name: data for name, data in (files | converted).items() if name != main}
    return Bundle(
        main=main,
        source=source.bot_text,
        files=others,
        imports=frozenset(imports),
        agents=tuple(kaggle_functions(source.tree)),
        is_script=source.is_script,
        script=source.script,
        notes=source.notes,
        uses_files=bool(others) or any(map(FILE_NAME.search, texts)),
    )


def _saved(text: str) -> bytes:
    """Text as UTF-8, without the declaration of its former encoding."""
    return re.sub(r"(?m)^([ \t]*#.*?)coding[:=]", r"\1", text, count=1).encode()


def _add_neighbours(
    files: Files, folder: Path, modules: set[str], texts: set[str], bot: Path
) -> None:
    """Add what a lone file needs from its folder: modules that it imports, files that it names."""
    found = [folder / f"{module}.py" for module in modules]
    for module in modules:
        found += [file for file in containers.walk(folder / module) if file.suffix == ".py"]
    named = (text for text in texts if FILE_NAME.search(text) and containers.is_contained(text))
    found += [folder / text for text in named]
    size = sum(map(len, files.values()))
    for file in filter(os.path.isfile, sorted(found)):
        name = file.relative_to(folder).as_posix()
        if name not in files and not is_our_file(str(file)):
            size += file.stat().st_size
            containers.check_size(size, len(files) + 1, bot)
            files[name] = file.read_bytes()
