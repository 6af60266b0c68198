"""Reads the files that a notebook writes, or an agent from its plain cells. No cell is run."""

import ast
import json
import re
import shlex
from pathlib import Path, PurePosixPath

from arena.errors import ArenaError
from arena.players.containers import Files, check_size, is_contained
from arena.players.kinds import mentions_in
from arena.players.source import decode_bot, read_source

MAX_NOTEBOOK_ITEMS = 5_000_000
WRITEFILE = re.compile(r"\s*%%(?:writefile|file)[ \t]+(.{1,1000})(?:\n|$)")
DEFINITIONS = ast.FunctionDef, ast.ClassDef
DAMAGE = ValueError, LookupError, TypeError, AttributeError, RecursionError, StopIteration


def is_notebook(data: bytes, path: Path) -> bool:
    """Whether a file is a notebook, also when a download has changed its suffix."""
    if path.suffix.lower() == ".ipynb":
        return True
    return b'"nbformat"' in data and decode_bot(data[:64], str(path)).lstrip().startswith("{")


def read_notebook(data: bytes, name: str) -> tuple[Files, list[str]]:
    """The files that its `%%writefile` cells write, the last written last, and its other code."""
    written: dict[str, list[str]] = {}
    plain = []
    if sum(map(data.count, (b",", b"[", b"{"))) > MAX_NOTEBOOK_ITEMS:
        raise ArenaError(f"{name} holds too much data; clear its outputs and save it again")
    text = decode_bot(data, name)
    try:
        for cell in json.loads(text)["cells"]:
            source = "".join(cell.get("source", "")).replace("\r\n", "\n")
            if cell["cell_type"] != "code":
                continue
            if not (magic := WRITEFILE.match(source)):
                plain.append(source)
                continue
            words = shlex.split(magic[1].replace("\\", "/"), comments=True)
            target = next(word for word in words if not word.startswith("-"))
            path = PurePosixPath(target.removeprefix("/kaggle/working/"))
            target = path.as_posix() if is_contained(str(path)) else path.name
            if not is_contained(target):
                raise ValueError(f"it writes to {target!r:.80}")
            earlier = written.pop(target, [])
            written[target] = earlier if {"-a", "--append"} & set(words) else []
            # The blank line stands for the magic, so that line numbers are the cell's.
            written[target].append("\n" * target.endswith(".py") + source[magic.end() :])
            check_size(0, len(written), name)
        return {target: "".join(parts).encode() for target, parts in written.items()}, plain
    except ArenaError:
        raise
    except DAMAGE as error:
        raise ArenaError(
            f"{name} is not a readable notebook ({error!s:.80}); save it again from Jupyter"
        ) from error


def parsed_cells(cells: list[str], name: str) -> ast.Module:
    """The statements of those cells that are Python."""
    check_size(0, len(cells), name)
    statements, tokens = [], 1
    for cell in filter(str.strip, cells):
        code = read_source(cell.encode(errors="replace"), name, tokens)
        statements += code.tree.body if code.python == 3 else []
        tokens += code.tokens
    return ast.Module(statements, [])


def code_behind(agent: str, cells: ast.Module) -> str:
    """The statements that make an agent, and none of those that play it, plot or print."""
    statements = [(s, _changed_by(s), _read_by(s)) for s in cells.body]
    # Setting it up does not include calling it, or anything that is done with its results.
    statements = [
        (statement, changed, read)
        for statement, changed, read in statements
        if agent not in read or agent in changed or isinstance(statement, DEFINITIONS)
    ]
    needed, size = {agent}, 0
    while len(needed) > size:
        size = len(needed)
        needed.update(*(read for _, changed, read in statements if changed & needed))
    kept = [s for s, changed, _ in statements if changed & {*needed, "*"}]
    return ast.unparse(ast.Module(kept, [])) + "\n"


def _read_by(statement: ast.stmt) -> set[str]:
    found = mentions_in(ast.Module([statement], []))
    return {path[0] for path in found.reads} | found.assigned


def _changed_by(statement: ast.stmt) -> set[str]:
    """The globals that it sets, sets a part of, or calls a method of for its effect."""
    changed = set(mentions_in(ast.Module([statement], [])).defined)
    for node in () if isinstance(statement, DEFINITIONS) else ast.walk(statement):
        target: ast.AST | None = None
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            target = node
        elif isinstance(node, ast.alias) and node.name == "*":
            changed.add("*")
        if isinstance(target, ast.Attribute | ast.Subscript):
            while isinstance(target, ast.Attribute | ast.Subscript):
                target = target.value
            changed.add(getattr(target, "id", ""))
    return changed
