"""The curves and the matches that a run's page and plots show."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice, takewhile, zip_longest
from typing import NamedTuple

import numpy as np

from arena.measuring.course import margins, outcome, playback, seen_from, spread
from arena.measuring.stats.record import outcomes
from arena.running.match import Match
from arena.running.plan import Plan
from arena.showing.curve import Curve
from arena.showing.display import MOST_CROSSED, Pictures, Playback

MOST_CURVES, EXAMPLES = 48, 6
WORST_MATCHES = 60
# Enough for a full match of every pairing in the largest cross table.
MOST_ROUNDS = 1_300_000


class Appearance(NamedTuple):
    """A match from one seat. The worst sorts first."""

    score: float
    margin: float
    number: int
    seat: int


Lines = dict[str, list[Appearance]]


def run_pictures(
    plan: Plan, matches: Sequence[Match], ids: Sequence[int], names: Iterable[str]
) -> Pictures:
    """Each line's mean curve and worst matches, and in a tournament a match of each pairing."""
    lines, whose = appearances(plan, matches, names), "of each player"
    worst_first = zip_longest(*(sorted(line) for line in lines.values()))
    numbers = [each.number for each in chain(*worst_first) if each]
    chosen = list(dict.fromkeys(numbers))[:WORST_MATCHES]
    if plan.kind == "evaluation":
        whose = "against each opponent"
    if plan.kind == "tournament":
        crossed = set(islice(lines, MOST_CROSSED))
        pairs = {frozenset(matches[number].players): number for number in numbers[::-1]}
        chosen += sorted({number for pair, number in pairs.items() if pair <= crossed} - {*chosen})
    sizes = accumulate(matches[number].rounds for number in chosen)
    chosen = chosen[: max(1, len(list(takewhile(lambda size: size <= MOST_ROUNDS, sizes))))]

    def viewed(number: int) -> Playback:
        match, game = matches[number], number // len(plan.pairings) + 1
        result = "forfeit" if match.forfeits else f"{match.margin:+}"
        origin = f"match {ids[number]}" if ids else f"game {game}"
        title = f"{match.players[0]} v {match.players[1]}: {result} ({origin})"
        return replace(playback(match, points=200), title=title, outcome=outcome(match))

    which = "hardest" if plan.kind == "evaluation" else "best"
    cut = f" These are the {which} {MOST_CURVES} of {len(lines):,}." * (len(lines) > MOST_CURVES)
    return Pictures(
        mean_curves(matches, lines, MOST_CURVES, points=80),
        f"The mean {whose}, in colour, over a few single matches. Each has its own scale.{cut}",
        [viewed(number) for number in chosen],
        f"{len(chosen):,} of the {len(matches):,} matches, the worst {whose} first.",
    )


def mean_curves(matches: Sequence[Match], lines: Lines, most: int, points: int) -> dict[str, Curve]:
    """The mean margin over time of the first lines."""
    rounds, curves = spread(matches[0].rules.rounds, points), {}
    for name, line in islice(lines.items(), most):
        each = [margins(seen_from(matches[number], seat), rounds) for *_, number, seat in line]
        examples = [one.tolist() for one in each[:EXAMPLES]]
        curves[name] = Curve(rounds.tolist(), np.mean(each, axis=0).tolist(), examples)
    return curves


def appearances(plan: Plan, matches: Sequence[Match], names: Iterable[str]) -> Lines:
    """The matches of each of those players, or in an evaluation against each of those opponents."""
    lines: Lines = {name: [] for name in names}
    for seat in (0, 1) if plan.kind == "tournament" else (0,):
        results = outcomes(matches, seat)[["score", "margin"]].tolist()
        for number, (match, (score, margin)) in enumerate(zip(matches, results, strict=True)):
            name = match.players[1 if plan.kind == "evaluation" else seat]
            lines[name].append(Appearance(score, margin, number, seat))
    return lines
