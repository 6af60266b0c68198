"""Which of a bot's files travel with it: those that its code names, and those that it uses."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from arena.players import containers
from arena.players.containers import Files
from arena.players.home import Need
from arena.players.kaggle import KaggleFile
from arena.players.player import Chair, Mover, Player
from arena.players.workspace import Workspace
from policies.rules import Rules
from userland.mentions import parsed
from userland.rehearsal import Rehearsal

WAYS_TO_FILES = re.compile(
    rb"\b(open|\w*load\w*|read_\w+|fromfile|genfromtxt|i?r?glob|\w+dir|walk|exists|is_?file"
    rb"|connect|import_module|__import__|run_path|spec_from_\w+)\("
)
GLOB = re.compile(r"(.*/)?\*\.\w+")
PLACEHOLDER = re.compile(r"%[-\d.]*[dirs]|\{\w*(:[^{}]*)?\}")


class Packing(NamedTuple):
    """The files beside a bot's main one, by relative path."""

    files: Files
    left_out: list[str]


@lru_cache(maxsize=1024)
def packing(player: KaggleFile) -> Packing:
    """What a Kaggle file takes into an ensemble or an export."""
    home, main = player.home, player.main
    code = {name: home.files[name] for name in (main, *(home.converted or ()))}
    spare = {name: data for name, data in home.files.items() if name not in code}
    folder = Path(home.folders[0])
    patterns = {pattern for source in code.values() for pattern in _patterns(source)}
    wanted = {name for name in spare if any(_fits(name, pattern) for pattern in patterns)}
    if spare or any(map(WAYS_TO_FILES.search, code.values())):
        used, listed = _used(player, code, spare)
        # What it only lists is private, unless its code names that very folder.
        patterns |= {f"{name}/*" for name in listed & patterns if name != "."}
        nearby = islice(containers.walk(folder), containers.MAX_FILES)
        names = {*spare, *(path.relative_to(folder).as_posix() for path in nearby)}
        wanted |= used | {name for name in names if any(_fits(name, p) for p in patterns)}
    files = {name: data for name, data in code.items() if name != main}
    for name in sorted(wanted - code.keys()):
        if name in spare:
            files[name] = spare[name]
        elif containers.is_contained(name) and os.path.isfile(path := home.find(name)):
            files[name] = containers.read_file(Path(path))
        containers.check_size(sum(map(len, files.values())), len(files), player.name)
    return Packing(dict(sorted(files.items())), sorted(spare.keys() - files.keys()))


def sit_in(player: Player, rules: Rules, seed: int, folder: str) -> Mover:
    """Seat a player as a match does, in a process that is never used again."""
    needs = Path(folder).with_name("needs").open("wb", buffering=0)

    def write(need: Need) -> None:
        if need.state:  # The others are only what compiled code might have read.
            needs.write(os.fsencode(f"{need.kind} {need.name}\0"))

    Workspace(player.home, folder, write).enter(ExitStack())
    return player.sit(Chair(rules, seed))


def _used(player: Player, code: Files, spare: Files) -> tuple[set[str], set[str]]:
    """The files that it opens in a rehearsal, and the folders that it lists."""
    with Rehearsal() as rehearsal:
        # Only what it must fetch is noted, so it carries nothing but its code.
        containers.write_files(spare, stock := rehearsal.root / "stock")
        twin = player.renamed(player.name)
        twin.home = replace(player.home, files=code, folders=(*player.home.folders, str(stock)))
        rehearsal.start_copy(lambda folder: sit_in(twin, Rules(), 0, folder))
        needs = [
            os.fsdecode(need).partition(" ") for need in rehearsal.result("needs").split(b"\0")
        ]
    used = {name for kind, _, name in needs if kind == "file"}
    return used, {name for kind, _, name in needs if kind == "listing"}


def _fits(name: str, pattern: str) -> bool:
    """Whether a path ends as the pattern does. A bare wildcard stays in the bot's own folder."""
    parts, wanted = name.split("/"), pattern.split("/")
    if "*" in pattern and len(parts) != len(wanted):
        return False
    ends = zip(parts[-len(wanted) :], wanted, strict=False)
    return len(parts) >= len(wanted) and all(a == b or fnmatchcase(a, b) for a, b in ends)


def _patterns(source: bytes) -> Iterator[str]:
    """The paths that some code spells out, with a star for each part that it works out."""
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(parsed(source)):
            text = re.sub(r"^(\*/|\./)+", "", re.sub(r"\*+", "*", _spelled(node)))
            is_glob = isinstance(node, ast.Constant) and bool(GLOB.fullmatch(str(node.value)))
            # An ending alone, or a word with something after it, would fit too many.
            is_telling = "*" not in text or re.search(r"\w.*[./]", text) or is_glob
            if is_telling and containers.is_contained(text) and "\n" not in text:
                yield text.rstrip("/")


def _spelled(node: ast.AST) -> str:
    match node:
        case ast.Constant(str(text)) if len(text) <= containers.MAX_PATH:
            return PLACEHOLDER.sub("*", text)
        case ast.JoinedStr(parts):
            return "".join(map(_spelled, parts))
        case ast.BinOp(left, ast.Add() | ast.Div() as sign, right):
            return _spelled(left) + "/" * isinstance(sign, ast.Div) + _spelled(right)
        case ast.Call(ast.Attribute(ast.Attribute(attr="path"), "join"), parts):
            return "/".join(map(_spelled, parts))
    return "*"
