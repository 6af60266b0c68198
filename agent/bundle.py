"""Our own modules, joined whole into one namespace."""

import ast
import symtable
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import meta
import policies
from agent.errors import ExportError

PACKAGES = ("policies", "meta", "agent")


@dataclass(frozen=True)
class Module:
    """One of our modules, taken apart."""

    name: str
    body: str
    """The source without its top-level imports."""
    needs: tuple[str, ...]
    """The modules of ours that it imports."""
    imports: tuple[tuple[str, str], ...]
    """Its other imports, as ("", "numpy as np") or ("typing", "Any")."""
    names: frozenset[str]
    """The top-level names that it defines."""


@cache
def module_paths() -> dict[str, Path]:
    """Every module that can be part of a submission."""
    paths = {f"agent.{n}": Path(__file__).with_name(f"{n}.py") for n in ("runtime", "namespaces")}
    for package in (policies, meta):
        folder = Path(package.__path__[0])
        for path in sorted(folder.rglob("*.py")):
            parts = path.relative_to(folder.parent).with_suffix("").parts
            if path.stem != "__init__" and all(part.isidentifier() for part in parts):
                paths[".".join(parts)] = path
    return paths


@cache
def read_module(name: str) -> Module:
    """Take a module apart, and refuse imports that would not survive the joining."""
    source = module_paths()[name].read_text(encoding="utf-8")
    tree, lines = ast.parse(source), source.split("\n")
    needs, imports, dropped = [], [], set[int]()
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        origin = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""
        plain = node in tree.body and not any(alias.asname for alias in node.names)
        roots = {(origin or alias.name).partition(".")[0] for alias in node.names}
        if origin in module_paths() and plain:
            needs.append(origin)
        elif roots & {*PACKAGES, "arena", "userland", "__future__", ""}:
            raise ExportError(
                f"{name} cannot be exported because of `{ast.unparse(node)}`; import names "
                "from the module that defines them, at top level and without `as`"
            )
        elif node in tree.body:
            imports += [(origin, ast.unparse(alias)) for alias in node.names]
        else:
            continue
        dropped.update(range(node.lineno - 1, node.end_lineno or 0))
        # The blank line that set these imports apart goes with them.
        if node.lineno > 1 and not lines[node.lineno - 2]:
            dropped.add(node.lineno - 2)
    body = "\n".join(line for number, line in enumerate(lines) if number not in dropped)
    symbols = symtable.symtable(body, name, "exec").get_symbols()
    names = frozenset(s.get_name() for s in symbols if s.is_assigned() and s.get_name()[:2] != "__")
    return Module(name, body.strip(), tuple(needs), tuple(imports), names)


@cache
def defining_modules() -> dict[str, str]:
    """The module that defines each of our top-level names."""
    return {name: module for module in module_paths() for name in read_module(module).names}


def with_needs(names: Iterable[str]) -> list[Module]:
    """These modules and all that they import, each after those that it needs."""
    ordered: dict[str, Module] = {}

    def visit(name: str) -> None:
        if name not in ordered:
            for needed in read_module(name).needs:
                visit(needed)
            ordered[name] = read_module(name)

    for name in names:
        visit(name)
    return list(ordered.values())


def refuse_collisions(modules: Iterable[Module]) -> None:
    """Raise if a top-level name would mean two things."""
    meanings = dict.fromkeys(("agent", "policy", "user_code"), "the export's last lines")
    for module in modules:
        bound = dict.fromkeys(module.names, module.name)
        for origin, alias in module.imports:
            target, _, name = alias.partition(" as ")
            root = target.partition(".")[0]
            bound[name or root] = f"{origin}.{target if name else root}".lstrip(".")
        for name, meaning in bound.items():
            if meanings.setdefault(name, meaning) != meaning:
                raise ExportError(
                    f"the name {name} is from {meaning} in {module.name}, but also from "
                    f"{meanings[name]}; rename one of them"
                )


def import_lines(imports: Iterable[tuple[str, str]]) -> str:
    """The imports, merged and sorted."""
    merged = defaultdict(list)
    for origin, alias in sorted(set(imports)):
        merged[origin].append(alias)
    lines = [f"import {alias}" for alias in merged.pop("", [])]
    lines += [f"from {origin} import {', '.join(names)}" for origin, names in merged.items()]
    return "\n".join(lines)


def joined(modules: list[Module]) -> str:
    """The modules as one text, under their merged imports."""
    refuse_collisions(modules)
    sections = [import_lines(pair for module in modules for pair in module.imports)]
    sections += [f"{banner(module.name)}\n{module.body}" for module in modules]
    return "\n\n\n".join(sections)


def banner(title: str) -> str:
    """A comment line that starts a section."""
    return f"# ---- {title} ".ljust(100, "-")
