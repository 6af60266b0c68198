"""The sections of an explanation, below its conclusion."""

from collections.abc import Sequence

from arena.measuring.course import lead_taken, phases
from arena.running.match import Match
from arena.showing.display import Paragraph, Section, Table, headline
from arena.showing.text import counted, listed
from arena.studying.explaining.leaders import Leadership
from arena.studying.explaining.luck import SIGNIFICANCE, chance_of_hits
from arena.studying.explaining.predictors import Predictability
from arena.studying.explaining.profile import Profile
from arena.studying.explaining.suspects import NEAR_COPY
from arena.studying.habits import Habit

SHOWN = 5
LEGEND = (
    "A predictor is a policy that plays against this player, or Counter(policy), which takes the "
    "player to be running it; +1 shifts its move. Its margin is what it would have scored on "
    "these moves, and p is the chance that any of those tried does as well against random play."
)


def course(match: Match) -> list[Section]:
    """Who led when, and where the match turned."""
    lines, spans = [], phases(match.payoffs)
    if taken := lead_taken(match.payoffs):
        lines.append(f"{match.players[match.margin < 0]} stayed ahead from round {taken:,}.")
    if len(spans) < 2:
        return [Paragraph([*lines, "There was no turning point beyond what luck gives."])]
    turns = ", ".join(str(phase.last) for phase in spans[:-1])
    lines.append(f"The match turned near round{'s' * (len(spans) > 2)} {turns}.")
    rows = [
        (f"{p.first} to {p.last}", f"{p.margin:+}", f"{p.margin / (p.last - p.first + 1):+z.2f}")
        for p in spans
    ]
    return [Paragraph(lines), Table(("rounds", f"gain of {match.players[0]}", "a round"), rows)]


def profile(player: Profile, seat: int) -> list[Section]:
    """One player's name, predictors, habits and leaders."""
    found = player.predictability
    shown = [] if found.too_short else found.predictors[:SHOWN]
    lines = [_prediction(found, player.habits)]
    if player.suspects is not None and not player.suspect:
        lines.append("None of the suspects played this seat.")
        lines += [f"The nearest, {s.name}, fits {s.hit_rate:.1%}." for s in player.suspects[:1]]
    if player.fits[0]:
        lines.append(_resemblance(player))
    elif found.significant:
        lines.append("Its own moves resemble those of no policy that was tried.")
    lines += [f"Habit: {habit}." for habit in player.habits]
    if player.missed:
        lines.append(f"Missed {counted(player.missed, 'move')}.")
    title = player.name if player.name == f"seat {seat}" else f"{player.name} (seat {seat})"
    sections: list[Section] = [headline(title), Paragraph(lines)]
    if rows := [(p.row, f"{p.hit_rate:.1%}", f"{p.margin:+z.0f}", _odds(p.p_value)) for p in shown]:
        header = "predictor", "foresaw", "margin", f"p ({found.rows_tried} tried)"
        sections.append(Table(header, rows))
    return sections + (_leaders(player.leaders) if player.leaders else [])


def _prediction(found: Predictability, habits: Sequence[Habit] = ()) -> str:
    """One verdict on whether a player could be foreseen, from all the evidence."""
    if not found.predictors:
        return "No policy could be tried."
    best = found.predictors[0]
    rates = f"foresaw {best.hit_rate:.1%} of the moves, where chance is {found.chance:.1%}"
    if not best.significant:
        if habits:
            return f"Predictable by habit alone: the best of {found.rows_tried} predictors {rates}."
        if found.too_short:
            return "Too few rounds to tell prediction from luck."
        return f"Not predictable beyond luck: the best of {found.rows_tried} predictors {rates}."
    rate, rounds = found.holdout_rate or 0, found.holdout_rounds
    holdout = f"The first half's best predictor foresaw {rate:.1%} of the second half"
    if chance_of_hits(rate * rounds, rounds, found.chance) < SIGNIFICANCE:
        return f"Predictable: {best.row} {rates}. {holdout}."
    return f"Predictable only with hindsight: {best.row} {rates}. {holdout}, which is within luck."


def _odds(p_value: float) -> str:
    """A p-value, as a table's cell."""
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _resemblance(player: Profile) -> str:
    (best, *others), same_move = player.fits
    verb = "Plays like" if (same_move or 0) >= NEAR_COPY else "Partly resembles"
    verb = "Played by the suspect" if player.suspect else verb
    ties = f" This match cannot tell that from {listed(others, most=SHOWN)}." if others else ""
    return f"{verb} {best}: the same move in {same_move:.1%} of rounds.{ties}"


def _leaders(leaders: Leadership) -> list[Section]:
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
