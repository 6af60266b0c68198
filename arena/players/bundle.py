"""A bot's code with the files that it needs, read into memory so that it can travel."""

import ast
import os
import re
import sys
import warnings
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

from arena.errors import ArenaError
from arena.players import containers
from arena.players.containers import Files
from arena.players.home import named_files, outside_files
from arena.players.source import (
    SERVER_FOLDER,
    check_code_size,
    kaggle_functions,
    read_source,
)
from policies.script import ContestScript
from policies.userland.mentions import Mentions, mentions
from policies.userland.origins import is_installed, is_our_file, package_of

MOVES_PARAMETERS = {"mine", "theirs", "rules", "rng"}
HISTORY_PARAMETER = re.compile("moves|actions|hist|past")
OBSERVED_FIELDS = {"step", "lastOpponentAction"}
SIGN_OF_CODE = re.compile(r"^[ \t]*(def \w|agent *=)|\boutput *=", re.M)
MAY_BE_CALLABLE = ast.Lambda, ast.Call, ast.Attribute, ast.Subscript, ast.IfExp


class NotABot(ArenaError):
    """A readable file or folder with no bot in it. A folder of bots may hold such things."""


@dataclass(frozen=True)
class Bundle:
    """What a bot carries along, so that it can play or be exported far from its folder.

    A lone file carries what its code mentions. Whatever else it turns out to use is fetched
    from `folders` during a match.

    Attributes:
        main: The main file's name.
        source: Its code as Python 3.
        files: The other files, by relative path.
        modules: Those of `files` that it imports, which are Python 3 in UTF-8.
        imports: The dotted names that all of its code imports.
        agents: The main file's functions that look like Kaggle agents.
        policy: Its function of both players' moves, if that is what it offers.
        is_script: Whether it is an RPSContest script.
        script: Its policy, if so.
        notes: What results should say about how it was read.
        is_bot: Whether it could give a player at all.
        package: The package that the main file lies in, or "".
        folders: Where its relative paths lead.
        outside: The files that its code names by absolute paths.
    """

    main: str
    source: str
    files: Files
    modules: frozenset[str]
    imports: frozenset[str]
    agents: tuple[str, ...]
    policy: str | None
    is_script: bool
    script: ContestScript | None
    notes: tuple[str, ...]
    is_bot: bool
    package: str
    folders: tuple[str, ...]
    outside: tuple[str, ...]


def read_bundle(path: Path, main: str | None = None) -> Bundle:
    """Read a file, a notebook, an archive or a folder. `main` picks a file inside one."""
    try:
        if path.is_dir():
            if not (path / (main or "main.py")).is_file():
                raise NotABot(f"{path} has no {main or 'main.py'}; name one bot inside it")
            return _bundle(main or "main.py", containers.read_folder(path), path, [path.resolve()])
        data = containers.read_file(path)
        if not data:
            raise NotABot(f"{path} is empty; save the bot again")
        if containers.is_archive(data):
            files = _unwrapped(containers.read_archive(data, str(path)))
            return _bundle(main or "main.py", files, path, [Path(SERVER_FOLDER)])
        folders = [path.resolve().parent, Path.cwd()]
        if containers.is_notebook(data, path):
            files = containers.read_notebook(data, str(path))
            return _bundle(main or _submission(files, path), files, path, folders)
        return _bundle(path.name, {path.name: data}, path, folders, is_lone=True)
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


def _bundle(
    main: str, files: Files, path: Path, folders: list[Path], is_lone: bool = False
) -> Bundle:
    """Gather the modules that the main file imports, converting each as the main file is."""
    if main not in files:
        raise NotABot(f"{path} has no {main} at its top level; put the agent in that file")
    parents = {str(parent) for name in files for parent in PurePosixPath(name).parents}
    if clash := parents & files.keys():
        raise ArenaError(f"{path} has both a file and a folder named {min(clash)!r}; rename one")
    source = read_source(files[main], str(path))

    root, package = folders[0], ""
    if is_lone or (path.is_dir() and "/" not in main):
        root, package = place_of(path if is_lone else path / main, source.tree)
    if package and not is_lone:
        folders, is_lone = folders * 2, True  # It needs the package around it, as a file would.
    converted, imports, words = {main: b""}, set[str](), set[str]()
    trees, tokens = [source.tree], source.tokens
    while trees:
        found = _mentions(trees.pop())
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
    return Bundle(
        main=main,
        source=source.bot_text,
        files={name: data for name, data in (files | converted).items() if name != main},
        modules=frozenset(converted.keys() - {main}),
        imports=frozenset(imports),
        agents=tuple(kaggle_functions(source.tree)),
        policy=_policy_function(source.tree),
        is_script=source.is_script,
        script=source.script,
        notes=source.notes,
        is_bot=source.is_script or _may_be_bot(source.tree, source.written, main),
        package=package,
        folders=tuple(map(str, dict.fromkeys(folders))),
        outside=outside_files(words),
    )


def place_of(path: Path, tree: ast.Module) -> tuple[Path, str]:
    """The folder from which a file's package is imported, and that package's name, or ""."""
    return package_of(path.resolve(), [module for module, _ in _mentions(tree).imports])


def _folders_of(files: Files) -> set[str]:
    return {name.rpartition("/")[0] for name in files}


@lru_cache(maxsize=1)
def _mentions(tree: ast.Module) -> Mentions:
    try:
        with warnings.catch_warnings(action="ignore"):
            return mentions(compile(tree, "", "exec", dont_inherit=True))
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return Mentions()


def _may_be_bot(tree: ast.Module, text: str, name: str) -> bool:
    """Data and prose are no bots. A bot with a syntax error is one, and forfeits as on Kaggle."""
    if not tree.body:
        is_markup = text.lstrip().startswith(("<", "{", "["))
        return ".py" in name.lower() and not is_markup and bool(SIGN_OF_CODE.search(text))
    return any(
        isinstance(node, ast.FunctionDef | ast.ClassDef)
        or (isinstance(node, ast.ImportFrom) and node.module not in sys.stdlib_module_names)
        or (
            isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, MAY_BE_CALLABLE)
        )
        or (isinstance(node, ast.Name) and node.id == "exec")
        for node in ast.walk(tree)
    )


def _policy_function(tree: ast.Module) -> str | None:
    """`policy`, or else the last function, if it takes the moves and not an observation."""
    functions: dict[str, ast.arguments] = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            functions[node.name] = node.args
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            functions[ast.unparse(node.targets[0])] = node.value.args
    bound = (n.id for s in tree.body for n in getattr(s, "targets", ()) if isinstance(n, ast.Name))
    if not functions or "agent" in {*functions, *bound} or kaggle_functions(tree):
        return None
    name = "policy" if "policy" in functions else list(functions)[-1]
    parameters = {each.arg for each in functions[name].args}
    if parameters & MOVES_PARAMETERS:
        return None if "lastOpponentAction" in _mentions(tree).words else name
    has_histories = len(list(filter(HISTORY_PARAMETER.search, parameters))) > 1
    is_named = has_histories or (name == "policy" == list(functions)[-1] and len(parameters) > 1)
    return name if is_named and not OBSERVED_FIELDS & _mentions(tree).words else None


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
