"""What a check found."""

from dataclasses import asdict, dataclass, field
from typing import Any

from arena.errors import pip_command
from arena.showing.display import Paragraph, Section, Shown, headline, note
from arena.showing.text import counted

OPENINGS = {
    "passed": "Kaggle would accept {}.",
    "lost": "Kaggle would accept {}, but it loses some of its known bots.",
    "refused": "Kaggle would not accept {}.",
    "random": "{} does not pass: it falls back to random play.",
    "benched": "{} does not pass: a part of it fails, and it plays on without that.",
}


@dataclass(frozen=True)
class Failure:
    """Why the file does not pass. `step` is None if it was never run.

    Its `kind` is "refused" by Kaggle, or for an export of ours "random" or "benched".
    """

    cause: str
    remedy: str
    step: int | None = None
    opponent: str | None = None
    kind: str = "refused"


@dataclass(repr=False)
class Check(Shown):
    """The verdict on a submission. Times are in seconds.

    Args:
        file: The file that was tried.
        failure: Why it does not pass and what to do, or `None`.
        environment: The version of kaggle-environments that played, if it is installed.
        entry_point: The name of the function that Kaggle would call.
        imports: The modules that its own code imports.
        matches: The opponents against which it finished a match.
        slowest_move, slowest_step: The time of its slowest move, and that move's step.
        overage_left: The least that a match left in its bank for slow moves.
        warnings: What would not stop it, but deserves a look.
        stderr: What it wrote there.
        environment_error: Why kaggle-environments did not play, if it is installed but broken.
        lost: The known bots that an export lost, each with the reason.
    """

    file: str
    failure: Failure | None = None
    environment: str | None = None
    entry_point: str | None = None
    imports: list[str] = field(default_factory=list)
    matches: list[str] = field(default_factory=list)
    slowest_move: float | None = None
    slowest_step: int | None = None
    overage_left: float | None = None
    warnings: list[str] = field(default_factory=list)
    stderr: list[str] = field(default_factory=list)
    environment_error: str | None = None
    lost: list[str] = field(default_factory=list)

    @property
    def accepted(self) -> bool:
        """Whether Kaggle would accept the file, and an export would play as it was built."""
        return self.failure is None

    def to_dict(self) -> dict[str, Any]:
        """The findings, as `--json` prints them."""
        return {"accepted": self.accepted, **asdict(self)}

    def sections(self) -> list[Section]:
        opening = OPENINGS[self.failure.kind if self.failure else "lost" if self.lost else "passed"]
        sections: list[Section] = [headline(opening.format(self.file))]
        groups = [
            self._failure_lines(),
            self._fact_lines(),
            [f"Warning: {warning}" for warning in self.warnings],
            ["It wrote to stderr:", *(f"  {line}" for line in self.stderr)] * bool(self.stderr),
        ]
        sections += [Paragraph(lines) for lines in groups if lines]
        if self.environment:
            sections.append(note(f"Played in kaggle-environments {self.environment}."))
        elif self.environment_error:
            sections.append(
                note(
                    f"kaggle-environments is installed but broken ({self.environment_error}), so a "
                    "copy of its rules stood in. Mend that error, or install the package again."
                )
            )
        elif self.failure is None or self.failure.step is not None:
            sections.append(
                note(
                    "kaggle-environments is not installed, so a copy of its rules stood in. "
                    f"To install it: {pip_command('kaggle')}"
                )
            )
        return sections

    def _failure_lines(self) -> list[str]:
        if not (failure := self.failure):
            return []
        when = f"Fails at step {failure.step}, against {failure.opponent}."
        lines = [f"Cause:  {failure.cause}", f"Remedy: {failure.remedy}"]
        return lines if failure.step is None else [when, *lines]

    def _fact_lines(self) -> list[str]:
        if not self.entry_point:
            return []
        facts = {"Entry point": self.entry_point, "Imports": ", ".join(self.imports) or "none"}
        if self.matches:
            played = counted(len(self.matches), "match")
            facts["Finished"] = f"{played}, against {', '.join(self.matches)}"
        if self.accepted and self.slowest_move is not None:
            loading = ", loading included" * (self.slowest_step == 0)
            facts["Slowest move"] = (
                f"{1000 * self.slowest_move:,.1f} ms of 1,000, at step {self.slowest_step}{loading}"
            )
            facts["Time to spare"] = f"{self.overage_left:.1f} s of overage"
        return [f"{label:<14} {fact}" for label, fact in facts.items()]
