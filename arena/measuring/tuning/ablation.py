"""What each layer and policy family of an ensemble contributes."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

from arena.errors import ArenaError
from arena.measuring.cost import resolution
from arena.measuring.evaluation import Evaluation, played
from arena.measuring.forfeits import gifts_warning
from arena.measuring.stats.intervals import shared
from arena.measuring.stats.paired import METRICS, Difference
from arena.measuring.tabular import Figures, fields
from arena.measuring.tuning.parts import Place, children, part_names, replaced, walk
from arena.players import load_player, load_policy
from arena.players.pools import load_opponents
from arena.running.options import RunOptions, takes_run_options
from arena.running.run import Run
from arena.showing.display import Paragraph, Section, Table, conclusion, note
from arena.showing.progress import Cost
from arena.showing.text import counted, listed
from meta.ensemble import Ensemble
from meta.pool import Source, Variants
from meta.selector import Selector
from meta.selectors import TopRows
from policies.hosted.follower import FollowedBot
from policies.part import Part
from policies.policy import FunctionPolicy, Policy, PolicyLike, as_policy
from policies.transforms import Wrapper

BEST_ROW = TopRows(weights=(1.0,))
"""Stands in for a removed selector, since an ensemble needs one."""
TRANSFORMS = ("counter", "strict", "incremented")


def ablations(policy: PolicyLike) -> dict[str, Policy]:
    """The policy without each of its layers, transforms and policy families, by name.

    A family is the base policies of one module, or one class, function or bot of the user's.
    """
    whole = as_policy(policy)
    found = dict(_without_layers(whole))
    for transform in TRANSFORMS:
        variant = whole
        for place, value in walk(whole):
            if isinstance(value, Source) and children(value).get(transform) is True:
                variant = replaced(variant, (*place, transform), False)
        if variant is not whole:
            found[f"{transform} rows"] = variant
    for family in dict.fromkeys(filter(None, (_family(item) for _, item in _listed(whole)))):
        if (variant := _without_family(whole, family)) is not None:
            found[family] = variant
    return found


def _without_layers(whole: Policy) -> Iterator[tuple[str, Policy]]:
    names = part_names(whole)
    for place, part in walk(whole):
        # What stands in a list is a member, and leaves with its family.
        if not isinstance(part, Policy | Selector) or any(isinstance(key, int) for key in place):
            continue
        kind = Policy if isinstance(part, Policy) else Selector
        held = [value for value in children(part).values() if isinstance(value, kind)]
        if isinstance(part, Wrapper):
            held = [as_policy(part.policy)]
        lists = [value for value in children(part).values() if isinstance(value, list | tuple)]
        choices = [item for items in lists for item in items if isinstance(item, Selector)]
        if len(held) == 1:
            yield names[place], replaced(whole, place, held[0])
        elif choices and kind is Selector:
            middle = choices[(len(choices) - 1) // 2]
            yield f"{names[place]} ({middle.label()} alone)", replaced(whole, place, middle)
        if isinstance(part, Ensemble) and repr(part.selector) != repr(BEST_ROW):
            owner = "" if names[place] == "Ensemble" else f" of {names[place]}"
            variant = replaced(whole, (*place, "selector"), BEST_ROW)
            yield f"selector{owner} (best row alone)", variant


def _listed(whole: Policy) -> list[tuple[Place, Any]]:
    return [(place, value) for place, value in walk(whole) if place and isinstance(place[-1], int)]


def _family(member: Any) -> str | None:
    while isinstance(member, Wrapper):
        member = member.policy
    if isinstance(member, Variants) or not (isinstance(member, Part) or callable(member)):
        return None
    kind = member if inspect.isclass(member) else type(member)
    if isinstance(member, FunctionPolicy | FollowedBot):
        return member.label()
    if kind.__module__.startswith("policies."):
        return f"{kind.__module__.rpartition('.')[2]} policies"
    return getattr(member, "__name__", kind.__name__)


def _without_family(whole: Policy, family: str) -> Any:
    """None if that would leave a selector or layer with nothing to choose from."""
    variant = whole
    # Later places first, so that earlier ones stay where they are.
    for place, member in reversed(_listed(whole)):
        if _family(member) == family:
            values = dict(walk(variant))
            items, index = values[place[:-1]], int(place[-1])
            in_pool = isinstance(values.get(place[:-2]), Ensemble | Source)
            if len(items) == 1 and not in_pool:
                return None
            variant = replaced(variant, place[:-1], items[:index] + items[index + 1 :])
    return variant


@dataclass(frozen=True, repr=False)
class Ablation(Figures):
    """A policy's results, and its results without each part, as `ablate` gives them.

    Args:
        whole: The whole policy's results.
        without: By a part's name, the results without it.
        failed: The parts that it cannot play without, and the error of each.
        adjusted: Whether the contributions are less the luck of the players' draws.
    """

    whole: Evaluation
    without: dict[str, Evaluation]
    failed: dict[str, str]
    adjusted: bool = True

    @cached_property
    def contributions(self) -> dict[str, Difference]:
        """The whole policy's results less its results without each part, greatest first."""
        confidence = _confidence(len(self.without))
        found = {
            name: self.whole.gain_over(each, confidence, self.adjusted)
            for name, each in self.without.items()
        }
        return dict(sorted(found.items(), key=lambda item: (-item[1].score, -item[1].margin)))

    def _figures(self) -> dict[str, Any]:
        parts = [{"name": name, **fields(gap)} for name, gap in self.contributions.items()]
        return {"whole": self.whole, "contributions": parts, "failed": self.failed}

    def sections(self) -> list[Section]:
        whole = self.whole
        rows = []
        for name, gap in self.contributions.items():
            (score, _, interval), (margin, error, _) = map(gap.cells, METRICS)
            rows.append([name, score, interval, margin, error])
        troubles = [f"It cannot play without {name}: {why}" for name, why in self.failed.items()]
        for name, each in {"": whole, **self.without}.items():
            if count := each.record.forfeits:
                subject = f"Without {name} it" if name else "The whole policy"
                troubles.append(f"{subject} forfeited {counted(count, 'match')}.")
        luck = ", less the luck of the draws" * self.adjusted
        reach = resolution("score", len(whole.matches), 0, _confidence(len(self.without)))
        return [
            *conclusion(
                self._findings(),
                f"With all its parts it scores {whole.score:.3f}, with a mean margin of "
                f"{whole.mean_margin:+z.1f}.",
                gifts_warning(whole.matches),
            ),
            Table(["part", "score", "interval", "margin", "standard error"], rows),
            *([Paragraph(troubles)] if troubles else []),
            note(
                f"Each row is the whole policy less the policy without that part, over "
                f"{counted(len(whole.matches), 'pair')} of matches on the same seeds{luck}. The "
                f"intervals hold together at 95%. {reach} Parts that cover for each other can "
                "each show nothing."
            ),
        ]

    def _findings(self) -> str:
        """The parts whose interval for the score, or else for the margin, leaves out zero."""
        signs = {}
        for name, gap in self.contributions.items():
            metric = "score" if gap.sign("score") else "margin"
            signs[name if metric == "score" else f"{name} (by margin)"] = gap.sign(metric)
        found = [
            f"{verb} without {listed(names)}"
            for verb, sign in (("worse", 1), ("better", -1))
            if (names := [name for name in signs if signs[name] == sign])
        ]
        if not found:
            return f"No part of {self.whole.player} makes a clear difference in this many games."
        return f"{self.whole.player} clearly does {', and '.join(found)}."


def _confidence(parts: int) -> float:
    return shared(parts * len(METRICS))


@takes_run_options
def ablate(
    policy: Any,
    against: Any = "kaggle",
    *,
    games: int = 10,
    adjusted: bool = True,
    **options: Unpack[RunOptions],
) -> Ablation:
    """Measure what each part of an ensemble adds, on the same opponents and seeds.

    Args:
        policy: An ensemble, its name, or `file.py:name`.
        against: A player, a field's name, a folder of bots, or a list of those.
        games: The matches against each opponent, with each part left out.
        adjusted: Whether to take the luck of the players' draws out of each result.
    """
    variants = ablations(load_policy(policy))
    opponents = load_opponents(against, options["signs"])
    if not variants:
        raise ArenaError(f"{policy} has no layers or pool to remove; give an ensemble")
    runs = {
        name: Run("evaluation", [load_player(each)], opponents, games, options)
        for name, each in {"": policy, **variants}.items()
    }
    pairs, confidence = games * len(opponents), _confidence(len(variants))
    cost = Cost(len(runs) * pairs, "matches", resolution("score", pairs, 0, confidence))
    whole, without, failed = played(runs.pop(""), cost), {}, {}
    for name, run in runs.items():
        try:
            without[name] = played(run, cost)
        except ArenaError as error:
            failed[name] = str(error)
    return Ablation(whole, without, failed, adjusted)
