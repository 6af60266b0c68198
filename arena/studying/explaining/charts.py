"""A match's margin over time, for a terminal and for a notebook."""

import base64
from collections.abc import Sequence

import numpy as np

from arena.running.match import Match
from arena.showing.display import Paragraph
from arena.studying.explaining.phases import Phase

CHART_WIDTH, CHART_HEIGHT = 60, 9
IMAGE_WIDTH, IMAGE_HEIGHT, IMAGE_POINTS = 640, 180, 400
# These show on a notebook's light and dark themes alike.
AHEAD, BEHIND, GREY = "#2f80d6", "#d2601a", "#888"


def as_ascii(match: Match) -> Paragraph:
    """The margin over time, in ASCII so that any terminal or log can hold it."""
    margins = np.concatenate([[0], match.payoffs.cumsum()])
    low, high = int(margins.min()), int(margins.max())
    top = min(CHART_HEIGHT - 1, high - low)
    levels = np.rint((margins - low) / max(high - low, 1) * top).astype(int)
    columns = levels[np.rint(np.linspace(0, match.rounds, CHART_WIDTH)).astype(int)]
    labels = {levels[0]: 0, 0: low, top: high}
    lines = [f"Margin of {match.players[0]}"]
    for level in range(top, -1, -1):
        blank = "-" if level == levels[0] else " "
        marks = "".join("*" if column == level else blank for column in columns)
        lines.append(f"{labels.get(level, ''):>6} |{marks}")
    return Paragraph([*lines, f"{'':8}0{f'round {match.rounds:,}':>{CHART_WIDTH - 1}}"])


def as_image(match: Match, phases: Sequence[Phase]) -> str:
    """The same as an HTML image, with the band that ends in a draw and the turning points."""
    margins = np.concatenate([[0], match.payoffs.cumsum()])
    band = match.rules.threshold if match.rules.threshold > 1 else 0
    low, high = min(int(margins.min()), -band, -1), max(int(margins.max()), band, 1)

    def x(played: int) -> int:
        return round(IMAGE_WIDTH * played / match.rounds)

    def y(margin: int) -> int:
        return round(IMAGE_HEIGHT * (high - margin) / (high - low))

    def label(left: int, top: int, text: str) -> str:
        return f'<text x="{left}" y="{top + 4}" text-anchor="end" stroke="none">{text}</text>'

    rounds = np.unique(np.linspace(0, match.rounds, IMAGE_POINTS).astype(int))
    points = " ".join(f"{x(played)},{y(margins[played])}" for played in rounds)
    turns = "".join(f"M{x(phase.last)} 0V{IMAGE_HEIGHT}" for phase in phases[:-1])
    parts = [
        f'<rect y="{y(band)}" width="{IMAGE_WIDTH}" height="{y(-band) - y(band)}" opacity=".15"/>',
        f'<path d="M0 {y(0)}H{IMAGE_WIDTH}{turns}" stroke="{GREY}" stroke-dasharray="2 3"/>',
        f'<polyline points="{points}" fill="none" stroke-width="1.8" '
        f'stroke="{BEHIND if match.margin < 0 else AHEAD}"/>',
        *(label(-6, y(m), f"{m:+}") for m in (low, high) if abs(y(m) - y(0)) > 14),
        label(-6, y(0), "0"),
        label(IMAGE_WIDTH, IMAGE_HEIGHT + 14, f"seat 0's margin, to round {match.rounds:,}"),
    ]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-56 -10 {IMAGE_WIDTH + 64} '
        f'{IMAGE_HEIGHT + 36}" width="{IMAGE_WIDTH + 64}" fill="{GREY}" font-size="12" '
        f'font-family="sans-serif">{"".join(parts)}</svg>'
    )
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    return f'<img src="{source}" alt="The margin over time" style="max-width: 100%">'
