"""A policy's tunable numbers, and the range to search for each."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from arena.errors import ArenaError
from arena.measuring.tuning.parts import Place, part_names, replaced, walk
from arena.showing.text import listed, nearest
from meta.ensemble import Ensemble
from meta.evidence import FirstThatPlays, Likeliest
from meta.forecast_ensembles import ForecastEnsembles
from meta.forecaster import Forecaster
from meta.selector import Selector
from meta.steering.layer import SteerLearners
from policies.policy import Policy
from policies.ranges import Range, declared_range

Value = bool | int | float
Wanted = Mapping[str, tuple[float, float] | None] | Sequence[str] | None
NOT_AMOUNTS = ("move", "seed", "shift")
SHARES = ("decay", "probability", "chance", "drop")
"""Words in the names of parameters that lie between 0 and 1."""


@dataclass(frozen=True)
class Parameter:
    """One number among a policy's arguments. Its name is like `TopRows[2].decay`."""

    name: str
    place: Place
    value: Value
    low: Value
    high: Value
    scale: Literal["linear", "log", "odds"]
    allowed: Range

    def at(self, position: float) -> Value:
        """The value at a position from 0 to 1 along the range."""
        if isinstance(self.low, int):
            whole = min(int(position * (self.high - self.low + 1)) + self.low, self.high)
            return type(self.low)(whole)
        if self.scale == "linear":
            value = self.low + position * (self.high - self.low)
        else:
            low, high = map(_odds if self.scale == "odds" else float, (self.low, self.high))
            value = low * (high / low) ** position
            value = value / (1 + value) if self.scale == "odds" else value
        return min(max(_rounded(value), self.low), self.high)

    @property
    def start(self) -> float:
        """The position nearest to the present value."""
        return min(np.linspace(0, 1, 201).tolist(), key=lambda at: abs(self.at(at) - self.value))


def find_parameters(policy: Policy, wanted: Wanted = None, signs: int = 3) -> list[Parameter]:
    """The parameters that `tune` would search, each with a range around its present value.

    Args:
        policy: The policy whose parts have the parameters.
        wanted: A list of names, or a map from each to `(low, high)` or `None`. A name may leave
            out its class or its numbers in brackets, to mean all that match, and `*` means all.
            By default they are the layers' own numbers: no pool members, switches or lists.
        signs: The rules to play by. Parameters that have no effect under them are left out.
    """
    known = _all_parameters(policy)
    chosen = _named(wanted, known) if wanted else _layers_numbers(policy, known)
    idle = list(_without_effect(policy, signs))
    left_out = [each.name for each in chosen if _is_within(each.place, idle)]
    reason = left_out and f"{listed(left_out)} would have no effect here, with {signs} signs"
    if len(left_out) == len(chosen):
        raise ArenaError(f"{reason}; name other parameters")
    if wanted and left_out:
        logging.getLogger(__name__).warning("Left out: %s", reason)
    return [each for each in chosen if each.name not in left_out]


def _named(wanted: Any, known: list[Parameter]) -> list[Parameter]:
    wanted = [wanted] if isinstance(wanted, str) else wanted
    ranges = wanted if isinstance(wanted, Mapping) else dict.fromkeys(wanted)
    chosen = {
        parameter.name: _with_range(parameter, ends) if ends else parameter
        for name, ends in ranges.items()
        for parameter in _matching(name, known)
    }
    return list(chosen.values())


def _layers_numbers(policy: Policy, known: list[Parameter]) -> list[Parameter]:
    pools = [(*place, "pool") for place, value in walk(policy) if isinstance(value, Ensemble)]
    amounts = [
        parameter
        for parameter in known
        if not isinstance(parameter.value, bool)
        and isinstance(parameter.place[-1], str)
        and parameter.place[-1] not in NOT_AMOUNTS
    ]
    if not amounts:
        raise ArenaError(
            f"{policy.label()} has no numbers to tune; make them arguments of its constructor"
        )
    return [each for each in amounts if not _is_within(each.place, pools)] or amounts


def _without_effect(policy: Policy, signs: int) -> Iterator[Place]:
    """Parts that never run, and settings that a layer above makes idle."""
    for place, part in walk(policy):
        if place and isinstance(part, Policy | Selector) and not part.supports(signs):
            yield place
        # With more signs these follow their forecaster.
        if isinstance(part, ForecastEnsembles | SteerLearners) and signs != 3:
            used = ("forecaster", "sharpness") if isinstance(part, Forecaster) else ("forecaster",)
            yield from ((*place, name) for name in part.arguments() if name not in used)
        # A forecaster makes its own reply to the forecasts that it is given.
        if isinstance(part, Forecaster):
            yield *place, "forecaster", "sharpness"
        if isinstance(part, Likeliest | FirstThatPlays):
            running = [i for i, each in enumerate(part.forecasters) if each.supports(signs)]
            running = running[:1] if getattr(part, "first_only", True) else running
            for index in range(len(part.forecasters)):
                yield *place, "forecasters", index, *["sharpness"] * (index in running)
            if len(running) == 1:
                yield from ((*place, name) for name in ("favour", "switch"))


def _is_within(place: Place, outer: list[Place]) -> bool:
    return any(place[: len(each)] == each for each in outer)


def with_values(policy: Policy, settings: Iterable[tuple[Parameter, Value]]) -> Policy:
    """A copy of the policy with those values."""
    for parameter, value in settings:
        if value != parameter.value:
            policy = replaced(policy, parameter.place, value)
    return policy


def _all_parameters(policy: Policy) -> list[Parameter]:
    owners, values, found = part_names(policy), dict(walk(policy)), []
    for place, value in values.items():
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, Value) and math.isfinite(value):
            depth = max(length for length in range(len(place)) if place[:length] in owners)
            argument, *items = place[depth:]
            name = f"{owners[place[:depth]]}.{argument}" + "".join(f"[{item}]" for item in items)
            allowed = declared_range(type(values[place[:depth]]), str(argument)) or Range()
            *ends, scale = _usual_range(str(argument), value)
            low, high = (_drawn_in(end, value, allowed) for end in ends)
            found.append(Parameter(name, place, value, low, high, scale, allowed))
    return found


def _drawn_in(end: Value, value: Value, allowed: Range) -> Value:
    """The end of a range, brought within what the constructor takes."""
    if end in allowed:
        return end
    limit = min(max(end, allowed.low), allowed.high)
    return type(end)(limit if limit in allowed else (limit + value) / 2)


def _usual_range(argument: str, value: Value) -> tuple[Value, Value, Any]:
    low: Value
    high: Value
    share = any(word in argument for word in SHARES) and 0 <= value <= 1
    if isinstance(value, bool):
        return False, True, "linear"
    if isinstance(value, int) and not share:
        low, high = sorted((value // 2, max(2 * value, 2) if value >= 0 else 2 * value))
        return max(low, 1) if value > 0 else low, high, "linear"
    if value == 0:
        return 0.0, 0.2, "linear"
    if value == 1 and share:
        return 0.99, 1.0, "linear"
    if 0 < value < 1:
        # Equal steps in odds are equal steps in a decay's memory, and never reach 0 or 1.
        low, high = (_rounded(o / (1 + o)) for o in (_odds(value) / 4, _odds(value) * 4))
        return low, high, "odds"
    low, high = sorted((_rounded(value / 3), _rounded(value * 3)))
    return low, high, "log" if value > 0 else "linear"


def _with_range(parameter: Parameter, ends: tuple[float, float]) -> Parameter:
    low, high = ends
    if not (math.isfinite(low) and math.isfinite(high) and low < high):
        raise ArenaError(f"the range of {parameter.name} must rise, as in 0.8:0.99")
    if low not in parameter.allowed or high not in parameter.allowed:
        raise ArenaError(f"{parameter.name} must be a number{parameter.allowed}; narrow its range")
    if isinstance(parameter.low, bool):
        return parameter
    if isinstance(parameter.low, int) and low == int(low) and high == int(high):
        return replace(parameter, low=int(low), high=int(high))
    scale: Any = "odds" if 0 < low < high < 1 else "log" if low > 0 else "linear"
    return replace(parameter, low=float(low), high=float(high), scale=scale)


def _matching(name: str, known: list[Parameter]) -> list[Parameter]:
    def spellings(parameter: Parameter) -> set[str]:
        owner, _, argument = parameter.name.partition(".")
        owners = {f"{owner}.", re.sub(r"\[.*", "", owner) + ".", ""}
        arguments = {argument, re.sub(r"\[.*", "", argument), "*"}
        return {start + end for start in owners for end in arguments}

    if found := [parameter for parameter in known if name in spellings(parameter)]:
        return found
    every = sorted({spelling for parameter in known for spelling in spellings(parameter)})
    remedy = nearest(name, every, "rps tune POLICY --list --param '*'")
    raise ArenaError(f"the policy has no parameter {name!r}; {remedy}")


def _odds(share: float) -> float:
    return share / (1 - share)


def _rounded(value: float) -> float:
    """Three significant digits, counted from 1 for a value just below it."""
    if 0.9 < value < 1:
        return round(1 - float(f"{1 - value:.3g}"), 12)
    return float(f"{value:.3g}")
