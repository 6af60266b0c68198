"""An explanation in words and tables, which the terminal, the notebook and the page all show."""

from typing import TYPE_CHECKING

import numpy as np

from arena.display import Paragraph, Section, Table, headline
from arena.explaining.leaders import Leaders
from arena.explaining.phases import Phase, lead_taken
from arena.explaining.predictors import Predictability
from arena.matches.match import Match
from arena.text import counted, plain

if TYPE_CHECKING:
    from arena.explaining.explanation import Profile

SHOWN = 5
NEAR_COPY = 0.85
CHART_WIDTH, CHART_HEIGHT = 60, 9


def outcome(match: Match) -> str:
    """The result in one sentence."""
    rounds = counted(match.rounds, "round")
    if match.forfeits:
        failures = [
            f"{match.players[f.seat == 1]} forfeited at step {f.step}: {plain(str(f.reason), 300)}."
            for f in match.forfeits
        ]
        return " ".join([*failures, f"The margin was {match.margin:+} after {rounds}."])
    lead = abs(match.margin)
    leader, other = match.players[:: -1 if match.margin < 0 else 1]
    if not lead:
        return f"{leader} and {other} were level after {rounds}."
    if match.score == 0.5:
        short = f"short of the {match.rules.threshold} that wins"
        return f"{leader} drew with {other}, {lead} ahead after {rounds}: {short}."
    return f"{leader} beat {other} by {lead:,} in {rounds}."


def chart(match: Match) -> Paragraph:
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


def course(match: Match, phases: tuple[Phase, ...]) -> list[Section]:
    """Who led when, and where the match turned."""
    lines = []
    if taken := lead_taken(match.payoffs):
        lines.append(f"{match.players[match.margin < 0]} stayed ahead from round {taken:,}.")
    if len(phases) < 2:
        return [Paragraph([*lines, "There was no turning point beyond what luck gives."])]
    turns = ", ".join(str(phase.last) for phase in phases[:-1])
    lines.append(f"The match turned near round{'s' * (len(phases) > 2)} {turns}.")
    rows = [
        (f"{p.first} to {p.last}", f"{p.margin:+}", f"{p.margin / (p.last - p.first + 1):+z.2f}")
        for p in phases
    ]
    return [Paragraph(lines), Table(("rounds", f"gain of {match.players[0]}", "a round"), rows)]


def profile(player: "Profile", seat: int) -> list[Section]:
    """One player's name, predictors, habits and leaders."""
    found = player.predictability
    shown = [] if _too_short(found) else found.predictors[:SHOWN]
    lines = [prediction(found)]
    if like := found.resembles:
        verb = "Plays like" if like.hit_rate >= NEAR_COPY else "Partly resembles"
        lines.append(f"{verb} {like.policy}: the same move in {like.hit_rate:.1%} of rounds.")
        if others := found.also_fit:
            more = f" and {len(others) - SHOWN} more" if len(others) > SHOWN else ""
            lines[-1] += f" This match cannot tell that from {', '.join(others[:SHOWN])}{more}."
    elif shown:
        lines.append("Resembles none of the policies tried.")
    lines += [f"Habit: {habit}." for habit in player.habits]
    if player.missed:
        lines.append(f"Missed {counted(player.missed, 'move')}.")
    title = player.name if player.name == f"seat {seat}" else f"{player.name} (seat {seat})"
    sections: list[Section] = [headline(title), Paragraph(lines)]
    if rows := [
        (p.row, f"{p.hit_rate:.1%}", "<0.001" if p.p_value < 0.001 else f"{p.p_value:.3f}")
        for p in shown
    ]:
        sections.append(Table(("predictor", "foresaw", f"p ({found.rows_tried} tried)"), rows))
    return sections + (_leaders(player.leaders) if player.leaders else [])


def prediction(found: Predictability) -> str:
    """How well the best policy foresaw a player."""
    if not found.predictors:
        return "No policy could be tried."
    if _too_short(found):
        return "Too few rounds to tell prediction from luck."
    best = found.predictors[0]
    if not best.significant:
        return (
            f"Not predictable beyond luck: the best of {found.rows_tried} predictors foresaw "
            f"{best.hit_rate:.1%} of the moves, where chance is {found.chance:.1%}."
        )
    return (
        f"Predictable: {best.row} foresaw {best.hit_rate:.1%} of the moves, where chance is "
        f"{found.chance:.1%}. The first half's best predictor foresaw {found.holdout_rate:.1%} "
        "of the second half."
    )


def _too_short(found: Predictability) -> bool:
    """Whether even foreseeing every move was within luck."""
    return any(best.hit_rate == 1 and not best.significant for best in found.predictors[:1])


def _leaders(leaders: Leaders) -> list[Section]:
    verdict = (
        "every move again, so its account is exact."
        if leaders.exact
        else f"{leaders.agreed:,} of the {len(leaders.decisions):,} moves again, so its account "
        "is approximate: its code or its random draws differ from the match's."
    )
    sections: list[Section] = [Paragraph([f"In this seat, {leaders.policy} made {verdict}"])]
    for layer in ("row", "selector"):
        if leads := leaders.totals(layer)[:SHOWN]:
            rows = [(lead.name, str(lead.rounds), f"{lead.margin:+}") for lead in leads]
            sections.append(Table((f"leading {layer}", "rounds", "gain"), rows))
    spans, fallbacks = leaders.spans("fallback"), []
    for reason, rounds, margin in leaders.totals("fallback")[:SHOWN]:
        own = [span for span in spans if span[0] == reason]
        fallbacks.append((reason, f"{own[0][1]} to {own[-1][2]}", str(rounds), f"{margin:+}"))
    if fallbacks:
        sections.append(Table(("random fallback", "within", "rounds", "gain"), fallbacks))
    return sections
