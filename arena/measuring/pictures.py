"""The curves and the matches that a run's page and plots show."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice, takewhile, zip_longest
from statistics import fmean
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


def run_pictures(plan: Plan, matches: Sequence[Match], ids: Sequence[int]) -> Pictures:
    """Each line's mean curve and worst matches, and in a tournament a match of each pairing."""
    lines, whose = _lines(plan, matches), "of each player"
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
        mean_curves(plan, matches, MOST_CURVES, points=80),
        f"The mean {whose}, in colour, over a few single matches. Each has its own scale.{cut}",
        [viewed(number) for number in chosen],
        f"{len(chosen):,} of the {len(matches):,} matches, the worst {whose} first.",
    )


def mean_curves(plan: Plan, matches: Sequence[Match], most: int, points: int) -> dict[str, Curve]:
    """The mean margin over time of the best players, or against the hardest opponents."""
    rounds, curves = spread(plan.rules.rounds, points), {}
    for name, line in islice(_lines(plan, matches).items(), most):
        each = [margins(seen_from(matches[number], seat), rounds) for *_, number, seat in line]
        examples = [one.tolist() for one in each[:EXAMPLES]]
        curves[name] = Curve(rounds.tolist(), np.mean(each, axis=0).tolist(), examples)
    return curves


def _lines(plan: Plan, matches: Sequence[Match]) -> dict[str, list[Appearance]]:
    """The matches of each player, the best first, or against each opponent, the hardest first."""
    lines: dict[str, list[Appearance]] = {}
    by_opponent = plan.kind == "evaluation"
    for seat in (0, 1) if plan.kind == "tournament" else (0,):
        results = outcomes(matches, seat)[["score", "margin"]].tolist()
        for number, (match, (score, margin)) in enumerate(zip(matches, results, strict=True)):
            name = match.players[1 if by_opponent else seat]
            lines.setdefault(name, []).append(Appearance(score, margin, number, seat))

    def place(name: str) -> tuple[float, float, str]:
        sign, line = 1 if by_opponent else -1, lines[name]
        return sign * fmean(a.score for a in line), sign * fmean(a.margin for a in line), name

    return {name: lines[name] for name in sorted(lines, key=place)}
