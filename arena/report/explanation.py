"""What the page of one explained match holds."""

from typing import Any

from arena.report import viewer
from arena.studying.explaining import Explanation, story
from arena.studying.readers import skipped_lines


def explanation_values(explanation: Explanation) -> dict[str, Any]:
    """The values of `explanation.html`."""
    return {
        "title": explanation.conclusion[0],
        "opening": " ".join(explanation.conclusion[1:]),
        "skipped": skipped_lines(explanation.skipped),
        "notes": explanation.notes,
        "course": story.course(explanation.match, explanation.phases),
        "profiles": [story.profile(p, seat) for seat, p in enumerate(explanation.players)],
        "legend": story.LEGEND,
        "viewed": viewer.from_explanation(explanation),
    }
