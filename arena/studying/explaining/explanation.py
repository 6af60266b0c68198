"""The findings about one match."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arena.measuring.course import Phase, lead_taken, outcome, phases, playback, seen_from
from arena.measuring.tabular import Figures
from arena.running.match import Match
from arena.showing.display import Paragraph, Section, Table, conclusion, headline, note
from arena.showing.text import listed
from arena.studying.explaining import luck
from arena.studying.explaining.candidates import PolicySpec, Study
from arena.studying.explaining.leaders import LAYERS, find_leaders
from arena.studying.explaining.predictors import LOOKALIKE_SHARE, MAX_STUDIED
from arena.studying.explaining.profile import Profile, profiles
from arena.studying.explaining.suspects import NEAR_COPY, Lineup, line_up
from arena.studying.habits import habits
from arena.studying.readers import Recording, Skipped, skipped_lines
from policies.rules import SIGN_NAMES

LEGEND = (
    "A predictor is a policy that plays against this player, or Counter(policy), which takes the "
    "player to be running it; +1 shifts its move. Its margin is what it would have scored on "
    "these moves, and p is the chance that any of those tried does as well against random play."
)


@dataclass(frozen=True, repr=False)
class Explanation(Figures):
    """One match explained, as `explain` gives it. Print it, or let a notebook display it.

    Args:
        match: The match.
        phases: Its stretches between turning points.
        players: What it shows of each seat: `predictability`, `habits`, `leaders`, `suspects`.
        notes: What the reader left out or had to assume.
        skipped: The suspects that could not be tried, with the reasons.
        seat: The seat whose side the words and the chart take. By default it is the loser's.
    """

    match: Match
    phases: tuple[Phase, ...]
    players: tuple[Profile, ...]
    notes: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    seat: int

    @property
    def rounds(self) -> int:
        """The number of rounds completed."""
        return self.match.rounds

    @property
    def margin(self) -> int:
        """Seat 0's raw margin over those rounds."""
        return self.match.margin

    @property
    def conclusion(self) -> list[str]:
        """The result, whether it was luck, and what would have done better."""
        match = seen_from(self.match, self.seat)
        ours, theirs = self.players[self.seat], self.players[1 - self.seat]
        sentences = []
        if any(forfeit.seat == 0 for forfeit in match.forfeits):
            mend = f"A forfeit loses whatever the margin, so that is what {ours.name} has to mend."
            sentences = [mend, _culprits(ours, theirs)]
        elif match.rounds:
            verdict = _luck(match, theirs if match.margin > 0 else ours)
            sentences = [verdict, _culprits(ours, theirs), _lesson(match, ours, theirs)]
        return [outcome(match), *filter(None, sentences)]

    def _figures(self) -> dict[str, Any]:
        return {
            "conclusion": " ".join(self.conclusion),
            "rounds": self.rounds,
            "margin": self.margin,
            "score": self.match.score,
            "deviations": luck.deviations(self.margin, self.rounds, self.match.rules),
            "beyond_luck": luck.is_beyond_luck(self.match),
            "signs": self.match.rules.signs,
            "forfeits": self.match.forfeits,
            "lead_taken": lead_taken(self.match.payoffs),
            "phases": self.phases,
            "players": [player.figures() for player in self.players],
            "notes": self.notes,
            "skipped": self.skipped,
            "margins": self.match.payoffs.cumsum(),
        }

    def sections(self) -> list[Section]:
        """The conclusion, the course of the match, and each player's findings."""
        sections = conclusion(*self.conclusion) + [Paragraph(self.notes, "dim")] * bool(self.notes)
        if self.rounds:
            ours = seen_from(self.match, self.seat)
            leads = [
                {layer: player.leaders.spans(layer) for layer in LAYERS} if player.leaders else {}
                for player in (self.players[self.seat], self.players[1 - self.seat])
            ]
            sections += [headline("Round by round"), replace(playback(ours), leads=leads)]
            sections += _course(ours)
            sections += self.players[0].sections(0) + self.players[1].sections(1)
            sections.append(note(LEGEND))
        return sections + [Paragraph(skipped_lines(self.skipped), "dim")] * bool(self.skipped)


def explain_one(
    game: Recording, study: Study, played_by: Mapping[int, PolicySpec], seat: int | None
) -> Explanation:
    """The explanation of a game from that seat, or else from the loser's."""
    match, leaders = game.match, find_leaders(game.match, played_by)
    lineups: tuple[Lineup, Lineup] = {}, {}
    tasks = [(match, suspect.name) for suspect in study.suspects]
    for first, second in study.each(_in_both_seats, tasks, "suspects"):
        lineups[0].update(first)
        lineups[1].update(second)
    found = profiles(match, study.predictors, lineups if tasks else (None, None))
    players = tuple(
        replace(player, missed=game.missed[s], habits=habits(match, s), leaders=leaders.get(s))
        for s, (player, _) in enumerate(found)
    )
    # One that fails only on a history that it would never make may still fit the other seat.
    trials = [*lineups[1].items(), *lineups[0].items()]
    fitting = {name for name, trial in trials if trial.plays is not None}
    failed = {name: t.failure for name, t in trials if t.failure and name not in fitting}
    cut = f"The predictors were tried on the first {MAX_STUDIED:,} rounds."
    notes = game.notes + (cut,) * (match.rounds > MAX_STUDIED)
    if seat is None:
        seat = match.forfeits[0].seat if match.forfeits else int(match.margin > 0)
    return Explanation(match, phases(match.payoffs), players, notes, study.left_out(failed), seat)


def _in_both_seats(study: Study, task: tuple[Match, str]) -> list[Lineup]:
    match, name = task
    return [line_up((s for s in study.suspects if s.name == name), match, seat) for seat in (0, 1)]


def _luck(match: Match, behind: Profile) -> str:
    if match.forfeits or not match.margin:
        return ""
    lead = abs(match.margin)
    size = f"({luck.deviations(lead, match.rounds, match.rules):.1f} standard deviations)"
    if not luck.is_beyond_luck(match):
        return f"A margin of {lead:,} is within luck {size}."
    verdict = f"A margin of {lead:,} is beyond luck {size}"
    if not behind.predictability.significant:
        return f"{verdict}."
    best = behind.predictability.predictors[0]
    return f"{verdict}: {best.row} foresaw {best.hit_rate:.0%} of the moves of {behind.name}."


def _culprits(*players: Profile) -> str:
    """Which suspects played, where some were given."""
    if players[0].suspects is None:
        return ""
    named = (
        f"The suspect {listed(p.fits[0], word='or')} played as {p.name}."
        for p in players
        if p.suspect
    )
    return " ".join(named) or "None of the suspects played."


def _lesson(match: Match, ours: Profile, theirs: Profile) -> str:
    """The simplest play that would have taken most of what the opponent gave away."""
    found, name = theirs.predictability, theirs.name
    if not found.significant:
        if theirs.habits:
            return f"{name} {theirs.habits[0]}."
        tried = found.predictors and not found.too_short
        unread = f"No policy that was tried foresaw {name} beyond luck." if tried else ""
        return f"{unread} {ours.name} {ours.habits[0]}.".lstrip() if ours.habits else unread
    best, (fits, same_move) = found.predictors[0], theirs.fits
    counts = np.bincount(np.frombuffer(match.moves[1], np.uint8), minlength=match.rules.signs)
    margins = match.rules.payoff @ counts
    favourite, reply = int(counts.argmax()), int(margins.argmax())
    is_simple = margins[reply] >= LOOKALIKE_SHARE * best.margin and not theirs.suspect
    play, margin = f"the row {best.row}", best.margin
    if is_simple and match.rules.payoff[reply, favourite] > 0:
        share = counts[favourite] / match.rounds
        finding = f"{name} played {SIGN_NAMES[favourite]} {share:.0%} of the time"
        play, margin = f"always playing {SIGN_NAMES[reply]}", margins[reply]
    elif found.resembles and (same_move or 0) >= NEAR_COPY and not theirs.suspect:
        finding = f"{name} played like {fits[0]}"
        if len(fits) > 1:
            finding = f"The moves of {name} fit {len(fits)} policies equally ({listed(fits)})"
        play, margin = f"the row {found.resembles.row}", found.resembles.margin
    else:
        finding = f"The best predictor foresaw {best.hit_rate:.0%} of the moves of {name}"
    if round(margin) <= match.margin:
        return f"{finding}, but {play} would have scored no more than {ours.name} did."
    return f"{finding}, so {play} would have scored {margin:+,.0f} on those moves."


def _course(match: Match) -> list[Section]:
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
