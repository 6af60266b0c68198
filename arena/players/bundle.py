"""A bot's code with the files that it needs, read into memory so that it can travel."""

import ast
import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena.errors import ArenaError
from arena.players import containers, kinds, notebooks
from arena.players.containers import Files
from arena.players.home import named_files, outside_files
from arena.players.kinds import kaggle_functions, mentions_in
from arena.players.source import SERVER_FOLDER, ParsedCode, check_code_size, read_source
from arena.showing.text import nearest
from userland.origins import OUR_PACKAGES, is_installed, is_our_file, package_of

CELL = "cell-"
"""Begins the name of a main file that was made from a notebook's plain cells."""


class NotABot(ArenaError):
    """A readable file or folder with no bot in it. A folder of bots may hold such things."""


@dataclass(frozen=True)
class Bundle:
    """What a bot carries along, so that it can play or be exported far from its folder.

    A lone file carries what its code mentions. Whatever else it turns out to use is fetched
    from `folders` during a match.

    Attributes:
        main: The main file's name.
        code: What was read from it.
        files: The other files, by relative path.
        modules: Those of `files` that it imports, which are Python 3 in UTF-8.
        is_policy_file: Whether it builds a policy, and is no agent itself.
        package: The package that the main file lies in, or "".
        folders: Where its relative paths lead.
        outside: The files that its code names by absolute paths.
    """

    main: str
    code: ParsedCode
    files: Files
    modules: frozenset[str]
    is_policy_file: bool
    package: str
    folders: tuple[str, ...]
    outside: tuple[str, ...]

    @property
    def agents(self) -> list[str]:
        """The main file's functions that look like Kaggle agents."""
        return kaggle_functions(self.code.tree)


def read_bundle(path: Path, entry: str | None = None) -> Bundle:
    """Read a file, a notebook, an archive or a folder. `entry` names a file or an agent in it."""
    main = entry if entry and entry.endswith(".py") else None
    try:
        if path.is_dir():
            # In freeCodeCamp's project, main.py only runs the tests.
            is_project = all((path / name).is_file() for name in ("RPS.py", "RPS_game.py"))
            main = main or ("RPS.py" if is_project else "main.py")
            files = containers.read_folder(path) if (path / main).is_file() else {}
            if main not in files:
                raise NotABot(f"{path} has no {main}; name one bot inside it")
            return _bundle(main, files, path, [path.resolve()])
        data = containers.read_file(path)
        if not data:
            raise NotABot(f"{path} is empty; save the bot again")
        if containers.is_archive(data):
            files = _unwrapped(containers.read_archive(data, str(path)))
            return _bundle(*_rooted(main or "main.py", files, path), path, [Path(SERVER_FOLDER)])
        folders = [path.resolve().parent, Path.cwd()]
        if notebooks.is_notebook(data, path):
            return _bundle(*_from_notebook(data, path, entry), path, folders)
        return _bundle(path.name, {path.name: data}, path, folders, is_lone=True)
    except OSError as error:
        raise ArenaError(f"cannot read {error.filename or path}: {error.strerror}") from error


def _unwrapped(files: Files) -> Files:
    """An archive of a bot's folder works like one of the folder's contents."""
    while len({name.partition("/")[0] for name in files}) == 1 and all("/" in n for n in files):
        files = {name.partition("/")[2]: data for name, data in files.items()}
    return files


def _rooted(main: str, files: Files, path: Path) -> tuple[str, Files]:
    """Find the main file in any folder, and put its neighbours where it looks for them."""
    found = [main] if main in files else [name for name in files if name.endswith(f"/{main}")]
    if len(found) != 1:
        hint = nearest(main, found or list(files), "that the agent is in a file of that name")
        raise NotABot(f"{path} has {'several' if found else 'no'} {main}; {hint}")
    folder = found[0].removesuffix(PurePosixPath(main).name)
    beside = {n.removeprefix(folder): data for n, data in files.items() if n.startswith(folder)}
    return found[0].removeprefix(folder), containers.without_clash(files | beside, str(path))


def _from_notebook(data: bytes, path: Path, entry: str | None) -> tuple[str, Files]:
    """The file or agent so named. By default the file that it submits, or its only agent."""
    files, cells = notebooks.read_notebook(data, str(path))
    if entry and entry.endswith(".py"):
        return _rooted(entry, files, path)
    names = [name for name in files if name.endswith(".py")]
    usual = [name for name in names if name in ("main.py", "submission.py")]
    tokens = 0
    for name in reversed(names + usual):
        code = read_source(files[name], f"{name} in {path}", tokens)
        tokens += code.tokens
        is_submitted = name in usual or kaggle_functions(code.tree)
        if entry in mentions_in(code.tree).defined if entry else is_submitted:
            return _rooted(name, files, path)
    if names and not entry:
        return _rooted(names[-1], files, path)
    tree = notebooks.parsed_cells(cells, str(path))
    agents = kinds.agents_in(tree)
    if not entry and len(agents) != 1:
        if not agents:
            raise NotABot(f"{path} has no cell with a bot; begin one with %%writefile main.py")
        raise NotABot(f"name the agent in {path} as {path}:NAME, one of: {', '.join(agents):.300}")
    entry = entry or agents[0]
    source = notebooks.code_behind(entry, tree)
    if entry not in mentions_in(ast.parse(source)).defined:
        raise ArenaError(f"{path} has no agent {entry}; {nearest(entry, agents, 'its cells')}")
    return _rooted(f"{CELL}{entry}.py", files | {f"{CELL}{entry}.py": source.encode()}, path)


def _bundle(
    main: str, files: Files, path: Path, folders: list[Path], is_lone: bool = False
) -> Bundle:
    """Gather the modules that the main file imports, converting each as the main file is."""
    source = read_source(files[main], str(path))

    root, package = folders[0], ""
    if is_lone or (path.is_dir() and "/" not in main):
        root, package = place_of(path if is_lone else path / main, source.tree)
    if package and not is_lone:
        folders, is_lone = folders * 2, True  # It needs the package around it, as a file would.
    converted, imports, words = {main: b""}, set[str](), set[str]()
    trees, tokens = [source.tree], source.tokens
    while trees:
        found = mentions_in(trees.pop())
        words |= found.words
        for module, taken in found.imports:
            module = package if module.startswith(".") else module
            imports |= {module, *(f"{module}.{name}" for name in taken)} if module else set()
        tops = {module.partition(".")[0] for module in imports}
        tops = {top for top in tops if top.isidentifier() and not is_installed(top)}
        if is_lone:
            # A package that it lies in may have no `__init__.py`.
            around = [f.parent for f in (folders[0], *folders[0].parents) if f.name in tops]
            folders[1:-1] = dict.fromkeys([root, *around])
            _add_neighbours(files, folders[:-1], tops, found.words, path)
        waiting = {n for n in files if n.endswith(".py") and n[:-3].partition("/")[0] in tops}
        waiting |= {
            f"{w}/{top}.py" for w in words & _folders_of(files) for top in tops
        } & files.keys()
        check_code_size(sum(len(files[name]) for name in waiting | {main}), 0, str(path))
        if name := min(waiting - converted.keys(), default=None):
            sibling = read_source(files[name], f"{name} in {path}", tokens)
            converted[name] = sibling.bot_text.encode()
            trees.append(sibling.tree)
            tokens += sibling.tokens
    if path.is_dir():  # Its hidden files count if the code names them.
        hidden = set(named_files(words, (str(path),))) - files.keys()
        files |= {
            PurePosixPath(name).as_posix(): containers.read_file(path / name) for name in hidden
        }
    siblings = {name.partition("/")[0].removesuffix(".py") for name in files}
    uses_ours = bool({name.partition(".")[0] for name in imports} & {*OUR_PACKAGES} - siblings)
    return Bundle(
        main=main,
        code=source,
        files={name: data for name, data in (files | converted).items() if name != main},
        modules=frozenset(converted.keys() - {main}),
        is_policy_file=kinds.is_policy_file(source.tree, uses_ours, words),
        package=package,
        folders=tuple(map(str, dict.fromkeys(folders))),
        outside=outside_files(words),
    )


def place_of(path: Path, tree: ast.Module) -> tuple[Path, str]:
    """The folder from which a file's package is imported, and that package's name, or ""."""
    return package_of(path.resolve(), [module for module, _ in mentions_in(tree).imports])


def _folders_of(files: Files) -> set[str]:
    return {name.rpartition("/")[0] for name in files}


def _add_neighbours(
    files: Files, folders: list[Path], modules: set[str], words: set[str], bot: Path
) -> None:
    """Add the modules and the files beside a lone file that its code mentions."""
    found = {name: folders[0] / name for name in named_files(words, (str(folders[0]),))}
    inner = [w for w in words if containers.is_contained(w) and os.path.isdir(folders[0] / w)]
    for folder, prefix in [*((f, "") for f in folders), *((folders[0], w) for w in sorted(inner))]:
        for module in modules:
            base = folder / prefix / module
            for file in [base.with_suffix(".py"), *containers.walk(base)]:
                if file.suffix == ".py" and os.path.isfile(file):
                    found.setdefault(file.relative_to(folder).as_posix(), file)
    size = sum(map(len, files.values()))
    for name, file in sorted(found.items()):
        name = PurePosixPath(name).as_posix()
        if name not in files and not is_our_file(str(file)):
            size += file.stat().st_size
            containers.check_size(size, len(files) + 1, bot)
            files[name] = file.read_bytes()
