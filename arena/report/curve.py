"""The geometry of a margin curve, for an SVG that stretches to any width."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SIZE = 1000


@dataclass(frozen=True)
class Curve:
    """Margins after some `rounds`: a `main` line over faint `others`.

    `band` is the margin within which a match is drawn, and `turns` are rounds to mark.
    """

    rounds: NDArray[np.int64]
    main: NDArray[np.number]
    others: Sequence[NDArray[np.int64]] = ()
    band: int = 0
    turns: Sequence[int] = ()

    @property
    def ends(self) -> tuple[int, int]:
        """The lowest and highest margin on the scale, with room around a draw's band."""
        values, least = np.concatenate([self.main, *self.others]), max(self.band * 3 // 2, 1)
        return min(round(values.min()), -least), max(round(values.max()), least)

    def x(self, played: int) -> int:
        """The distance from the left."""
        return round(SIZE * played / max(self.rounds[-1], 1))

    def y(self, margin: float) -> int:
        """The distance from the top."""
        return int(self._heights(np.array(margin)))

    def points(self, margins: NDArray[np.number]) -> str:
        """A polyline's points."""
        pairs = zip(self.rounds.tolist(), self._heights(margins).tolist(), strict=True)
        return " ".join(f"{self.x(played)},{height}" for played, height in pairs)

    def _heights(self, margins: NDArray[np.number]) -> NDArray[np.int64]:
        low, high = self.ends
        return np.rint(SIZE * (high - margins.astype(float)) / (high - low)).astype(np.int64)
