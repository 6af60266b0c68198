"""Draw the manual's pictures from real matches: python docs/pictures.py [cascade] [result]"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from arena import Trace, evaluate, list_pools, plots, trace
from arena.plots.style import FAINT, GOOD, LINE
from meta import (
    Ensemble,
    PlayForResult,
    RowLabel,
    Selector,
    SelectorOfSelectors,
    TopRows,
    Variants,
    chance_of_winning,
)
from policies import Dllu1, Frequency, NGram
from policies.rules import SIGN_NAMES, Distribution

# Small enough to show every row.
POOL = [Variants([Frequency(), NGram(), Dllu1()], strict=False, incremented=False)]
SELECTORS = [TopRows(decay=0.8), TopRows(decay=0.98)]
OPPONENT, ROUND = "dllu1", 30

LEFT, RIGHT, CARD_HEIGHT = 2.45, 9.95, 1.05
MIDDLE, COLUMN = (LEFT + RIGHT) / 2, (RIGHT - LEFT) / 6


def result() -> Figure:
    """The champion against the first three of the league's test opponents."""
    played = evaluate("champion", list_pools()["league"][:3], games=6, seed=0)
    figure = plots.margin_curves(played)
    figure.set_figheight(2.6)
    return figure


def cascade() -> Figure:
    """One round, from the moves so far to the move played."""
    agent = PlayForResult(Ensemble(POOL, SelectorOfSelectors(SELECTORS)))
    traced = trace(agent, OPPONENT, seed=0, progress=False)
    figure = Figure(figsize=(10, 8.7))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 10), ylim=(8.7, 0))
    axes.set_axis_off()
    draw_history(axes, traced)
    draw_rows(axes, traced)
    draw_selectors(axes, traced)
    draw_ending(axes, traced)
    return figure


def draw_history(axes: Axes, traced: Trace) -> None:
    past = traced.rounds.loc[ROUND - 10 : ROUND - 1]
    lines = [
        f"{who:>5}  … " + " ".join("RPS"[move] for move in past[column])
        for who, column in (("we", "mine"), (OPPONENT, "theirs"))
    ]
    text = f"The opponent is {OPPONENT}.\nOur margin is {past['margin'].iloc[-1]:+}."
    caption(axes, 0.15, f"Before round {ROUND}", text)
    box(axes, MIDDLE, 0.15, 3.4, 0.65)
    write(axes, MIDDLE, 0.48, "\n".join(lines), family="monospace")


def draw_rows(axes: Axes, traced: Trace) -> None:
    caption(
        axes,
        1.3,
        "1. Rows",
        "Each proposes our next move.\nCounter(x) assumes that they\nrun x, and beats its move.",
    )
    caption(axes, 2.5, "2. Credit", "What each row would have won,\nwith old rounds fading.")
    scores = traced.selector_scores.loc[ROUND]
    for number, row in enumerate(traced.scores.columns):
        x = LEFT + (number + 0.5) * COLUMN
        arrow(axes, (MIDDLE + (number - 2.5) * 0.5, 0.8), (x, 1.3))
        leads = any(scores[each.label()].idxmax() == row for each in SELECTORS)
        card(axes, x, 1.3, row, traced.plays.loc[ROUND, row].to_numpy(), COLUMN - 0.06, leads)
        quick, slow = (scores[each.label(), row] for each in SELECTORS)
        write(axes, x, 2.72, f"lately {quick:+z.1f}\nlonger {slow:+z.1f}", color=ink(leads))


def draw_selectors(axes: Axes, traced: Trace) -> None:
    caption(
        axes,
        3.8,
        "3. Selectors",
        "Each mixes its three best rows,\n70%, 20% and 10%. The left goes\n"
        'by "lately", the right by "longer".',
    )
    now = traced.rounds.loc[ROUND]
    for selector, x in zip(SELECTORS, (MIDDLE - 1.7, MIDDLE + 1.7), strict=True):
        scores = traced.selector_scores.loc[ROUND, selector.label()]
        for row, share in zip(scores.nlargest(3).index, selector.weights, strict=True):
            start = LEFT + (scores.index.get_loc(row) + 0.5) * COLUMN
            arrow(axes, (start, 2.95), (x + (start - x) / 8, 3.8), width=0.5 + 3 * share)
        followed, play = selector.label() == now["selector"], play_of(selector, traced)
        card(axes, x, 3.8, selector.label(), play, 1.7, followed)
        arrow(axes, (x, 3.8 + CARD_HEIGHT), ((x + MIDDLE) / 2, 5.3), width=2.6 if followed else 0.8)
        assert not followed or np.allclose(play, final_play(traced)), "the trace played otherwise"


def draw_ending(axes: Axes, traced: Trace) -> None:
    now, rules = traced.rounds.loc[ROUND], traced.match.rules
    assert not now["fallback"], "choose a round in which the fallback lets the ensemble play"
    chance = chance_of_winning(now["margin"] - now["payoff"], rules.rounds - ROUND + 1, rules)
    caption(axes, 5.3, "4. Selector of selectors", "Credits the selectors like rows.")
    box(axes, MIDDLE, 5.3, 5, 0.5)
    write(axes, MIDDLE, 5.55, f"This round it follows {now['selector']}.")
    arrow(axes, (MIDDLE, 5.8), (MIDDLE, 6.2), width=2.6)

    caption(axes, 6.2, "5. Fallback", "Plays at random to protect a\nwin, or to stop a loss.")
    box(axes, MIDDLE, 6.2, 5, 0.75)
    text = f"Random play from here would win only {chance:.0%} of the time,\n"
    write(axes, MIDDLE, 6.58, text + "and nothing suggests that we are being read: play on.")
    arrow(axes, (MIDDLE, 6.95), (MIDDLE, 7.4), width=2.6)

    caption(axes, 7.4, "The move", "Drawn from these chances.")
    card(axes, MIDDLE, 7.4, "our play", final_play(traced), 1.7, True)
    ending = ("A draw", "We win the round", "We lose the round")[now["payoff"]]
    text = f"We play {SIGN_NAMES[now['mine']]}.\n{OPPONENT} plays {SIGN_NAMES[now['theirs']]}."
    write(axes, MIDDLE + 1.05, 7.92, f"{text}\n{ending}.", ha="left")


def play_of(selector: Selector, traced: Trace) -> Distribution:
    """What the selector made of the traced rows. A trace keeps only the followed one's play."""
    names, running = traced.scores.columns, selector.clone()
    rows = traced.plays.to_numpy().reshape(-1, len(names), 3)
    running.start(traced.match.rules, np.random.default_rng(0), list(map(RowLabel, names)))
    for step, (mine, theirs) in enumerate(
        traced.rounds[["mine", "theirs"]].to_numpy()[: ROUND - 1]
    ):
        running.update(rows[step], mine, theirs)
    return running.select(rows[ROUND - 1])


def final_play(traced: Trace) -> Distribution:
    return traced.rounds.filter(like="play.").loc[ROUND].to_numpy()


def ink(chosen: bool) -> str:
    return GOOD if chosen else FAINT


def write(axes: Axes, x: float, y: float, text: str, **style: object) -> None:
    axes.text(x, y, text, {"ha": "center", "va": "center", "size": 10} | style)


def caption(axes: Axes, top: float, title: str, text: str) -> None:
    write(axes, 0.1, top, title, ha="left", va="top", size=11, weight="bold")
    write(axes, 0.1, top + 0.24, text, ha="left", va="top", size=9.5, color=FAINT)


def box(axes: Axes, x: float, top: float, width: float, height: float, edge: str = LINE) -> None:
    axes.add_patch(Rectangle((x - width / 2, top), width, height, fc="#f6f7f9", ec=edge))


def card(
    axes: Axes, x: float, top: float, name: str, play: Distribution, width: float, chosen: bool
) -> None:
    """A name above its chances of rock, paper and scissors."""
    box(axes, x, top, width, CARD_HEIGHT, GOOD if chosen else LINE)
    write(axes, x, top + 0.14, name, size=8.5)
    floor = top + CARD_HEIGHT - 0.2
    for place, letter, chance in zip((x - 0.35, x, x + 0.35), "RPS", play, strict=True):
        axes.add_patch(Rectangle((place - 0.13, floor), 0.26, -0.42 * chance, color=ink(chosen)))
        write(axes, place, floor - 0.42 * chance - 0.08, f"{chance:.0%}", size=8)
        write(axes, place, floor + 0.11, letter, size=8, color=FAINT)


def arrow(
    axes: Axes, start: tuple[float, float], end: tuple[float, float], width: float = 0.8
) -> None:
    style = {"arrowstyle": "-|>", "linewidth": width, "color": ink(width > 2)}
    axes.annotate("", end, start, arrowprops=style)


PICTURES = {"cascade": cascade, "result": result}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=PICTURES, help="default: all")
    for name in parser.parse_args().names:
        if name not in PICTURES:
            parser.error(f"there is no picture {name!r}; choose from {', '.join(PICTURES)}")
        PICTURES[name]().savefig(Path(__file__).with_name(f"{name}.png"), dpi=100)
