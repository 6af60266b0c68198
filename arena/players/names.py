"""The players that have names."""

from functools import partial
from typing import Any

from arena.errors import ArenaError
from arena.league import league_opponent, learner_opponent
from arena.league.medalists import medalist
from arena.league.medals import MEDAL_ENSEMBLES
from meta.presets import PRESETS
from policies.catalogue import POLICIES
from policies.kaggle_bots import CopyOpponent, CounterReactionary, Reactionary, Statistical
from policies.part import Part
from policies.policy import FunctionPolicy, Policy
from userland.snapshot import fingerprint

LEAGUE_PREFIX = "league:"
SEEDED = {LEAGUE_PREFIX: league_opponent, "learner:": learner_opponent, "medalist:": medalist}
LONGEST_CHANGES = 40
FEWEST_PARTS_KEPT = 5
KAGGLE_POLICIES: dict[str, Policy] = {
    "copy_opponent": CopyOpponent(),
    "reactionary": Reactionary(),
    "counter_reactionary": CounterReactionary(),
    "statistical": Statistical(),
}


def named_policies() -> dict[str, Policy]:
    """Every base policy, preset, sparring ensemble and built-in Kaggle bot."""
    entries = POLICIES | PRESETS | MEDAL_ENSEMBLES
    return {name: entry.policy for name, entry in entries.items()} | KAGGLE_POLICIES


def policy_name(policy: Policy) -> str:
    """A policy's name in results: a preset's, with the few arguments that differ, or its label."""
    if isinstance(policy, FunctionPolicy):
        return callable_name(policy.function)
    variants = []
    for name, entry in PRESETS.items():
        changes, kept = _differences(entry.policy, policy, "")
        # Only the fingerprint sees all arguments and code.
        if not changes and fingerprint(policy) == fingerprint(entry.policy):
            return name
        if changes and kept >= FEWEST_PARTS_KEPT:
            variants.append((-kept, len(changes), name, changes))
    if not variants:
        return policy.label()
    *_, name, changes = min(variants)
    shown = ", ".join(changes)
    return f"{name}({shown})" if len(shown) <= LONGEST_CHANGES else f"{name}({changes[0]}, ...)"


def _differences(old: Any, new: Any, key: str) -> tuple[list[str], int]:
    """The arguments that differ, at any depth, and how many parts the two have in common."""
    if isinstance(old, Part) and type(new) is type(old):
        given = new.arguments()
        pairs = [(value, given[name], name) for name, value in old.arguments().items()]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        pairs = [(a, b, key) for a, b in zip(old, new, strict=True)]
    elif isinstance(old, list) and isinstance(new, list) and len(old) < len(new):
        changes, kept = _differences(old, new[: len(old)], key)
        added = [f"+{_brief(each)}" for each in new[len(old) :]]
        return (changes + added, kept) if not changes else ([f"{key}=..."], 0)
    else:
        return [] if repr(old) == repr(new) else [f"{key}={_brief(new)}"], 0
    found = [_differences(*pair) for pair in pairs]
    changes = [change for each, _ in found for change in each]
    return changes, sum(kept for _, kept in found) + (isinstance(old, Part) and not changes)


def _brief(value: Any) -> str:
    if isinstance(value, Part):
        return value.label()
    if callable(value):
        return callable_name(value)
    return repr(value) if isinstance(value, int | float | None) else "..."


def callable_name(function: Any) -> str:
    """The name of a function or a class, or else of what an object is made from."""
    function = function.func if isinstance(function, partial) else function
    return getattr(function, "__name__", type(function).__name__)


def seeded_policy(name: str) -> Policy:
    """The opponent that `league:SEED`, `learner:SEED` or `medalist:SEED` stands for."""
    kind, _, seed = name.partition(":")
    if not (seed.isdecimal() and len(seed) < 19):
        raise ArenaError(f"{name!r:.60} needs a seed that is a whole number, as in {kind}:7")
    return SEEDED[f"{kind}:"](int(seed))
