"""Results and explanations as one self-contained HTML page."""

from arena.report.page import write_report

__all__ = ["write_report"]
