"""Finds the selectors and pools that names, files and objects stand for."""

import ast
import inspect
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import meta
from arena.errors import ArenaError
from arena.measuring.tuning.parts import Place, walk
from arena.players import load_policy
from arena.players.names import named_policies
from arena.players.policy_file import load_from_file
from arena.players.source import has_kaggle_names
from arena.showing.text import nearest
from arena.studying.lab.names import distinct
from meta.ensemble import Ensemble
from meta.selector import FunctionSelector, Selector, as_selector
from policies.policy import Policy, PolicyError

NAME_LENGTH = 72
STANDARD_SELECTORS = (
    *(f"TopRows(decay={decay})" for decay in (0.8, 0.93, 0.99)),
    "WeightedVote",
    "ThompsonSampling",
    "DirichletSampling",
    "Mixer",
)


def load_selectors(specs: Any) -> dict[str, Selector]:
    """Selectors under distinct names, from one spec, a list of them, or a dict by name."""
    found = _selectors(specs)
    if not found:
        raise ArenaError("there is no selector to screen; give at least one")
    return dict(zip(distinct(name for name, _ in found), (s for _, s in found), strict=True))


def _selectors(spec: Any) -> list[tuple[str, Selector]]:
    if isinstance(spec, str | os.PathLike):
        return _from_text(os.fspath(spec))
    if isinstance(spec, Mapping):
        return [(str(key), each) for key, value in spec.items() for _, each in _selectors(value)]
    if isinstance(spec, Iterable):
        return [pair for each in spec for pair in _selectors(each)]
    if isinstance(spec, Policy):
        return _selectors(ensemble_in(spec)[1].selector)
    if inspect.isfunction(spec) and _is_player(spec):
        raise ArenaError(
            f"{spec.__name__} is a player, not a selector; rank it in live play, "
            "or give a function f(rows, scores)"
        )
    try:
        selector = as_selector(spec)
    except (PolicyError, TypeError) as error:
        raise ArenaError(f"cannot screen that: {error}") from error
    return [(_name(selector), selector)]


def _is_player(function: Any) -> bool:
    """Players and selectors both take two arguments, so only their names tell them apart."""
    parameters = list(inspect.signature(function).parameters)
    return parameters[:2] == ["mine", "theirs"] or has_kaggle_names(parameters)


def _name(selector: Selector) -> str:
    """Its arguments too where they fit, since those are what screening compares."""
    if isinstance(selector, FunctionSelector):
        default = FunctionSelector(selector.function).decay
        return selector.label() + (f"(decay={selector.decay})" * (selector.decay != default))
    text = repr(selector).removesuffix("()")
    return text if len(text) <= NAME_LENGTH and not text.startswith("<") else selector.label()


def _from_text(text: str) -> list[tuple[str, Selector]]:
    if text in named_policies():
        return [(text, selector) for _, selector in _selectors(named_policies()[text])]
    if in_file := file_and_name(text):
        path, name = in_file
        value = load_from_file(path, name or "selectors")
        is_one = name and not isinstance(value, Iterable)
        return _selectors({name: value} if is_one else value)
    if ".py" in text:
        raise ArenaError(f"there is no file {text!r:.300}; check the path")
    try:
        return _selectors(_built(ast.parse(text.strip(), mode="eval").body))
    except ArenaError:
        raise
    except (SyntaxError, ValueError, TypeError, RecursionError) as error:
        raise ArenaError(
            f"cannot build the selector {text!r:.80} ({error}); "
            "write it as in 'TopRows(decay=0.9)', or name FILE.py:NAME"
        ) from error


def _built(node: ast.expr) -> Any:
    """The value of an expression of our selectors' names and plain literals."""
    match node:
        case ast.Name(name):
            known = {key: value for key, value in vars(meta).items() if _is_selector_class(value)}
            if name not in known:
                hint = nearest(name, known, f"the built-in ones: {', '.join(known)}")
                raise ArenaError(f"no selector is named {name!r:.80}; {hint}")
            return known[name]
        case ast.Call(function, arguments, keywords):
            named = {str(keyword.arg): _built(keyword.value) for keyword in keywords}
            return _built(function)(*map(_built, arguments), **named)
        case ast.List(items):
            return [_built(item) for item in items]
    return ast.literal_eval(node)


def _is_selector_class(value: Any) -> bool:
    return inspect.isclass(value) and issubclass(value, Selector)


def file_and_name(text: str) -> tuple[Path, str | None] | None:
    """The parts of `FILE.py` or `FILE.py:NAME`, if there is such a file."""
    text = os.path.expanduser(text)
    if text.lower().endswith(".py") and os.path.isfile(text):
        return Path(text), None
    file, _, name = text.rpartition(":")
    return (Path(file), name) if file.lower().endswith(".py") and os.path.isfile(file) else None


def load_host(spec: Any) -> Policy:
    """The policy whose pool is screened on, and whose selector a finalist replaces."""
    if isinstance(spec, str) and (in_file := file_and_name(spec)) and in_file[1]:
        spec = load_from_file(*in_file)
    if isinstance(spec, meta.Source):
        spec = [spec]
    if isinstance(spec, list | tuple):
        spec = [load_policy(each) if isinstance(each, str) else each for each in spec]
        return Ensemble(spec, meta.TopRows())
    return load_policy(spec)


def ensemble_in(policy: Policy) -> tuple[Place, Ensemble]:
    """A policy's outermost ensemble, and where it is among the policy's arguments."""
    for place, part in walk(policy):
        if isinstance(part, Ensemble):
            return place, part
    raise ArenaError(
        f"{policy.label()} holds no ensemble, so it has no pool or selector; "
        "name one that does, such as champion"
    )
