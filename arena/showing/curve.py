"""A margin over time, which terminals, notebooks, pages and plots all draw from here."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLUMNS, LINES = 60, 9
# These show on light and dark backgrounds alike.
AHEAD, BEHIND, GREY = "#2f80d6", "#d2601a", "#858c99"


@dataclass(frozen=True)
class Curve:
    """The margins after some `rounds`, from 0: a `main` line over faint `others`.

    `band` is the margin within which a match is drawn, and `turns` are rounds to mark.
    """

    rounds: Sequence[int]
    main: Sequence[float]
    others: Sequence[Sequence[float]] = ()
    band: int = 0
    turns: Sequence[int] = ()

    @property
    def colour(self) -> str:
        """Blue if it ends ahead, and orange if behind."""
        return BEHIND if self.main[-1] < 0 else AHEAD

    def lines(self) -> list[str]:
        """In ASCII, which any terminal or log can hold."""
        low, high = round(min(self.main)), round(max(self.main))
        top = min(LINES - 1, high - low)
        levels = [round((margin - low) / max(high - low, 1) * top) for margin in self.main]
        columns = [levels[round(n * (len(levels) - 1) / (COLUMNS - 1))] for n in range(COLUMNS)]
        labels, lines = {levels[0]: 0, 0: low, top: high}, []
        for level in range(top, -1, -1):
            blank = "-" if level == levels[0] else " "
            marks = "".join("*" if column == level else blank for column in columns)
            lines.append(f"{labels.get(level, ''):>6} |{marks}")
        return [*lines, f"{'':8}0{f'round {self.rounds[-1]:,}':>{COLUMNS - 1}}"]

    def svg(self, place: str = "") -> str:
        """An SVG that stretches to any size, with labels that do not, left of it and below."""
        values = [margin for line in (self.main, *self.others) for margin in line]
        least, last = max(self.band * 3 // 2, 1), max(self.rounds[-1], 1)
        low, high = min(round(min(values)), -least), max(round(max(values)), least)

        def stroke(path: str, style: str) -> str:
            return f'<path d="{path}" fill="none" vector-effect="non-scaling-stroke" {style}/>'

        def line(margins: Sequence[float], style: str) -> str:
            # Steps, unlike positions, repeat, so that a page of many matches packs small.
            steps = zip(self.rounds, self.rounds[1:], margins, margins[1:], strict=False)
            path = " ".join(f"{b - a} {round(y, 1) - round(z, 1):z.6g}" for a, b, y, z in steps)
            return stroke(f"M0 0l0 0 {path}", f'stroke-linejoin="round" {style}')

        labels = [
            f'<text x="-6" y="{(high - margin) / (high - low):.0%}" dy="4">{text}</text>'
            for margin, text in ((high, f"{high:+}"), (0, "0"), (low, f"{low:+}"))
            if not margin or abs(margin) > 0.14 * (high - low)
        ]
        shapes = [
            f'<rect y="{-self.band}" width="{last}" height="{2 * self.band}" opacity=".2"/>',
            stroke(f"M0 0H{last}", f'stroke="{GREY}" stroke-width=".6"'),
            *(
                stroke(f"M{turn} {-high}V{-low}", f'stroke="{GREY}" stroke-dasharray="2 4"')
                for turn in self.turns
            ),
            *(line(other, f'stroke="{GREY}" opacity=".4"') for other in self.others),
            line(self.main, f'stroke="{self.colour}" stroke-width="1.8"'),
        ]
        return (
            f'<svg {place} overflow="visible" fill="{GREY}" font-size="12" text-anchor="end" '
            f'role="img" aria-label="The margin over time, ending at {self.main[-1]:+z.0f}">'
            f'<svg viewBox="0 {-high} {last} {high - low}" preserveAspectRatio="none" '
            f'overflow="visible">{"".join(shapes)}</svg>{"".join(labels)}'
            f'<text x="100%" y="100%" dy="16">round {self.rounds[-1]:,}</text></svg>'
        )

    def image(self) -> str:
        """The SVG as an image's address, which even a notebook that is not trusted shows."""
        inner = self.svg('x="56" y="10" width="640" height="180"')
        file = (
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 704 216" width="704" '
            f'font-family="sans-serif">{inner}</svg>'
        )
        return f"data:image/svg+xml;base64,{base64.b64encode(file.encode()).decode()}"

    def plot(self, axes: "Axes") -> None:
        """With matplotlib."""
        if self.band:
            axes.axhspan(-self.band, self.band, color=GREY, alpha=0.2, linewidth=0, label="draw")
        axes.axhline(0, color=GREY, linewidth=0.6)
        for other in self.others:
            axes.plot(self.rounds, other, color=GREY, alpha=0.4, linewidth=0.7)
        axes.plot(self.rounds, self.main, color=self.colour, linewidth=1.8)
        for number, turn in enumerate(self.turns):
            axes.axvline(turn, color=GREY, linestyle=":", label=None if number else "turn")
        axes.set_xlim(0, max(self.rounds[-1], 1))
