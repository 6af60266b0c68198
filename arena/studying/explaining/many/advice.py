"""Which rows would have gained most: chosen on half of the episodes, and confirmed on the rest.

A row is judged as an ensemble would use it. It takes over from the recorded play only while it
is clearly ahead of that play, which it learns from earlier rounds alone. Against random play
such a row gains nothing on average, however it was chosen.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.measuring.stats.intervals import Interval
from arena.running.match import Match
from arena.showing.display import Paragraph, Section, Table, headline, note
from arena.showing.text import counted
from arena.studying.explaining.luck import Z_95
from arena.studying.explaining.predictors import Forecasts, row_name
from policies.catalogue import POLICIES

MAX_ADVICE = 3
# In standard deviations: what a row must score to be chosen, and then to be confirmed.
# The second allows 1% for all three rows together.
TO_CHOOSE, TO_CONFIRM = 3.0, 2.72
# Kaggle counts only the result, so margin beyond a safe win, or a sure loss, counts for little.
SAFE_MARGIN, WEIGHT_BEYOND = 100, 0.1
# A chosen row settles the episodes in which it scores this share of the best row's score.
SETTLED_SHARE = 0.8
SAME_ROW = 0.9
GAIN, GAIN_SQUARES, SCORED, SCORED_SQUARES = range(4)

Row = tuple[str, int, int]
"""A policy, a shift, and whether it is countered."""
Takeovers = dict[str, NDArray[np.float32]]
"""What each policy's rows would have done in an episode, by `[shift, counter]`: over the rounds
that a row took, its gain on the recorded play and its own margin, each with its sum of squares."""
Episodes = Sequence[tuple[Match, Takeovers]]


@dataclass(frozen=True)
class Advice:
    """A row to add, and what it would have gained in an episode, on average.

    The gains are measured on the `episodes` that had no part in choosing it, of which it
    would have ended `results_improved` better. `code` makes a row of the catalogue in Python.
    """

    row: str
    margin_gain: float
    margin_interval: Interval
    score_gain: float
    episodes: int
    results_improved: int
    code: str | None


def takeovers(found: Forecasts, match: Match, left_out: Collection[str]) -> Takeovers:
    """Let each row of the forecasts of seat 1 take over from the play of seat 0."""
    own = found.payoffs
    recorded = match.payoffs[: own.shape[-1]]
    lead = (own.cumsum(-1) - own) - np.maximum(recorded.cumsum() - recorded, 0)
    taken = lead > np.sqrt(np.arange(len(recorded))) + 1
    gain, scored = (own - recorded) * taken, own * taken
    sums = np.stack([each.sum(-1) for each in (gain, gain**2, scored, scored**2)], axis=-1)
    sums[[name in left_out for name in found.names]] = 0
    return dict(zip(found.names, sums.astype(np.float32), strict=True))


def advise(episodes: Episodes) -> tuple[Advice, ...]:
    """The rows that the even episodes choose and the odd ones confirm, the best first."""
    episodes = [(m, rows) for m, rows in episodes if rows and m.rounds and not m.forfeits]
    if len(episodes) < 2:
        return ()
    confirmed = (_confirm(row, episodes[1::2]) for row in _choose(episodes[::2]))
    return tuple(sorted(filter(None, confirmed), key=lambda a: (-a.score_gain, -a.margin_gain)))


def advice_sections(found: Sequence[Advice], episodes: int) -> list[Section]:
    """The rows to add, and how."""
    if not found:
        text = "Nothing: no row that was chosen on half of the episodes held up on the other half."
        return [headline("What to add"), Paragraph([text if episodes > 1 else "Too few episodes."])]
    rows = [
        (a.row, f"{a.results_improved:,}", f"{a.score_gain:+z.3f}", f"{a.margin_gain:+.1f}", spread)
        for a in found
        for spread in [a.margin_interval.text("+.0f")]
    ]
    header = "row", "results improved", "score gained", "margin gained", "95% interval"
    return [
        headline("What to add"),
        Table(header, rows),
        *_how_to_add(found[0]),
        note(
            f"The gains are of each row alone, in the {counted(found[0].episodes, 'episode')} that "
            "had no part in choosing it. An interval allows for luck against these opponents, not "
            "for meeting others. Counter(x) takes the opponent to be running x, and +1 shifts a "
            "row's move. Recorded opponents cannot react, so try a change with rps compare."
        ),
    ]


def remedy(found: Sequence[Advice]) -> str:
    """What the best row would have changed."""
    if not found:
        return "No row was shown to gain."
    best = found[0]
    checked = f"in the {counted(best.episodes, 'episode')} that checked it"
    margin = f"the mean margin by {best.margin_gain:,.0f}"
    if best.score_gain > 0:
        return (
            f"The best row to add is {best.row}: {checked}, it would have improved "
            f"{counted(best.results_improved, 'result')}, and {margin}."
        )
    effect = "gained no score" if best.results_improved else "changed no result"
    if best.score_gain < 0:
        effect = "lowered the score"
    return f"The best row, {best.row}, would have {effect} {checked}, only raised {margin}."


def _how_to_add(best: Advice) -> list[Section]:
    if not best.code:
        words = "For a suspect, give its file to rps build --counter. Add any other policy's row"
        return [Paragraph([f"{words} to your ensemble's pool, or to champion(pool=[...])."])]
    lines = [
        "from arena import load_policy",
        "from meta import champion",
        "from policies import Counter, Incremented",
        f"mine = champion(pool=[{best.code}])",
    ]
    words = f"To add {best.row} to the champion, save this as my.py, and run the command in it."
    return [Paragraph([words]), Paragraph([*lines, "# rps build my.py:mine"], "code")]


def _choose(episodes: Episodes) -> list[Row]:
    """The best row, then the best for the episodes that it leaves unsettled, and so on."""
    policies = dict.fromkeys(name for _, rows in episodes for name in rows)
    shifts = range(max(match.rules.signs for match, _ in episodes))
    # The simplest name comes first, since it wins a tie between rows that play alike.
    rows = [(name, shift, counter) for shift in shifts for counter in (1, 0) for name in policies]
    sums = _table(episodes, rows)
    margins = np.array([match.margin for match, _ in episodes])[:, None]
    worth = _worth(margins + sums[..., GAIN]) - _worth(margins)
    scored = sums[..., SCORED]
    unsettled, is_new = np.ones(len(episodes), bool), np.ones(len(rows), bool)
    chosen: list[Row] = []
    while len(chosen) < MAX_ADVICE:
        totals = sums[unsettled].sum(axis=0)
        is_real = totals[:, SCORED] > TO_CHOOSE * np.sqrt(totals[:, SCORED_SQUARES])
        merits = np.where(is_real & is_new, worth[unsettled].sum(axis=0), 0).round(3)
        if merits[best := int(merits.argmax())] <= 0:
            break
        chosen.append(rows[best])
        unsettled &= scored[:, best] < SETTLED_SHARE * scored.max(axis=1)
        lengths = np.linalg.norm(scored, axis=0)
        is_alike = scored[:, best] @ scored >= SAME_ROW * lengths * lengths[best]
        is_new &= ~(is_alike & (lengths >= SETTLED_SHARE * lengths[best]))
    return chosen


def _confirm(row: Row, episodes: Episodes) -> Advice | None:
    sums, count = _table(episodes, [row])[:, 0].astype(float), len(episodes)
    totals = sums.sum(axis=0).tolist()
    gain, half_width = totals[GAIN] / count, Z_95 * math.sqrt(totals[GAIN_SQUARES]) / count
    if gain <= half_width or totals[SCORED] <= TO_CONFIRM * math.sqrt(totals[SCORED_SQUARES]):
        return None
    changes = [
        _score(match.margin + more, match.rules.threshold) - match.score
        for (match, _), more in zip(episodes, sums[:, GAIN].tolist(), strict=True)
    ]
    interval, improved = Interval(gain - half_width, gain + half_width), sum(c > 0 for c in changes)
    name = row_name(row[0], bool(row[2]), row[1])
    return Advice(name, gain, interval, sum(changes) / count, count, improved, _code(*row))


def _code(policy: str, shift: int, counter: int) -> str | None:
    code = f'Counter(load_policy("{policy}"))' if counter else f'load_policy("{policy}")'
    return (f"Incremented({code}, {shift})" if shift else code) if policy in POLICIES else None


def _table(episodes: Episodes, rows: list[Row]) -> NDArray[np.float32]:
    """`[episode, row, sum]`, with zeros where a row was not tried."""
    table = np.zeros((len(episodes), len(rows), 4), np.float32)
    for line, (_, sums) in zip(table, episodes, strict=True):
        for cell, (policy, shift, counter) in zip(line, rows, strict=True):
            if shift < len(sums.get(policy, ())):
                cell[:] = sums[policy][shift, counter]
    return table


def _worth(margins: NDArray[np.number]) -> NDArray[np.floating]:
    return np.clip(margins, -SAFE_MARGIN, SAFE_MARGIN) + WEIGHT_BEYOND * margins


def _score(margin: float, threshold: int) -> float:
    return 0.5 if abs(margin) < max(threshold, 1) else float(margin > 0)
