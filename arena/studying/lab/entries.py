"""Finds the selectors and pools that names, files and objects stand for, and names them."""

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
from arena.showing.text import nearest, printable
from meta.ensemble import Ensemble
from meta.selector import FunctionSelector, Selector, as_selector
from policies.hosted.kaggle_runner import has_kaggle_names
from policies.part import Part
from policies.policy import Policy, PolicyError

NAME_LENGTH = 72
STANDARD_SELECTORS = (
    *(f"TopRows(decay={decay})" for decay in (0.8, 0.93, 0.99)),
    "WeightedVote",
    "ThompsonSampling",
    "DirichletSampling",
    "Mixer",
)


def load_selectors(specs: Any) -> tuple[dict[str, Selector], list[str]]:
    """Selectors under distinct names, from one spec, a list of them, or a dict by name.

    Also gives a note for each policy whose selector was taken out of its wrappers.
    """
    found = _entries(specs)
    if not found:
        raise ArenaError("there is no selector to screen; give at least one")
    selectors, notes = {}, []
    for name, (_, entry) in zip(distinct(name for name, _ in found), found, strict=True):
        selectors[name] = entry
        if isinstance(entry, Policy):
            place, ensemble = ensemble_in(entry)
            selectors[name] = as_selector(ensemble.selector)
            around = [part for at, part in walk(entry) if at == place[: len(at)] != place]
            if dropped := _kinds(around):
                notes.append(f"Of {name} only the selector is screened, which drops {dropped}.")
    return selectors, notes


def dropped_from_host(host: Policy) -> list[str]:
    """A note on the layers around other selectors that a finalist loses, if it loses any."""
    parts = [part for _, part in walk(ensemble_in(host)[1].selector)]
    wrappers = _kinds(
        part
        for part in parts
        if any(at and isinstance(inner, Selector) for at, inner in walk(part))
    )
    note = f"A finalist replaces the whole selector of the pool's agent, which drops {wrappers}."
    return [note] if wrappers else []


def distinct(names: Iterable[str]) -> list[str]:
    """The names in order, a repeated one numbered as in `TopRows#2`."""
    taken: dict[str, None] = {}
    uses: dict[str, int] = {}
    for name in map(printable, names):
        unique = name
        while unique in taken:
            uses[name] = uses.get(name, 1) + 1
            unique = f"{name}#{uses[name]}"
        taken[unique] = None
    return list(taken)


def _kinds(values: Iterable[Any]) -> str:
    return ", ".join(dict.fromkeys(type(v).__name__ for v in values if isinstance(v, Part)))


def _entries(spec: Any) -> list[tuple[str, Any]]:
    """Selectors, and policies that hold one, each with a name."""
    if isinstance(spec, str | os.PathLike):
        return _from_text(os.fspath(spec))
    if hasattr(spec, "fit") or hasattr(spec, "state_dict"):
        raise ArenaError(
            f"{type(spec).__name__} is a model, not a selector; "
            "make one with arena.forecaster_from(model, examples)"
        )
    if isinstance(spec, Mapping):
        return [(str(key), each) for key, value in spec.items() for _, each in _entries(value)]
    if isinstance(spec, Iterable):
        return [pair for each in spec for pair in _entries(each)]
    if isinstance(spec, Policy):
        return [(name, spec) for name, _ in _entries(ensemble_in(spec)[1].selector)]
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


def _from_text(text: str) -> list[tuple[str, Any]]:
    if text in named_policies():
        return _entries({text: named_policies()[text]})
    if in_file := _file_and_name(text):
        path, name = in_file
        value = load_from_file(path, name or "selectors")
        is_one = name and not isinstance(value, Iterable)
        return _entries({name: value} if is_one else value)
    if ".py" in text:
        raise ArenaError(f"there is no file {text!r:.300}; check the path")
    try:
        return _entries(_built(ast.parse(text.strip(), mode="eval").body))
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
            return [each() if _is_selector_class(each) else each for each in map(_built, items)]
    return ast.literal_eval(node)


def _is_selector_class(value: Any) -> bool:
    return inspect.isclass(value) and issubclass(value, Selector)


def _file_and_name(text: str) -> tuple[Path, str | None] | None:
    """The parts of `FILE.py` or `FILE.py:NAME`, if there is such a file."""
    text = os.path.expanduser(text)
    if text.lower().endswith(".py") and os.path.isfile(text):
        return Path(text), None
    file, _, name = text.rpartition(":")
    return (Path(file), name) if file.lower().endswith(".py") and os.path.isfile(file) else None


def load_host(spec: Any) -> Policy:
    """The policy whose pool is screened on, and whose selector a finalist replaces."""
    if isinstance(spec, str) and (in_file := _file_and_name(spec)) and in_file[1]:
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
