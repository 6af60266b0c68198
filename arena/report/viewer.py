"""The matches that a page's viewer holds."""

from itertools import accumulate, takewhile
from typing import Any, NamedTuple

from arena.measuring import series
from arena.measuring.result import Result
from arena.measuring.stats.record import outcomes
from arena.report.curve import Curve
from arena.running.match import Match
from arena.showing.text import printable
from arena.studying.explaining import Explanation, story
from arena.studying.explaining.phases import phases

MAX_MATCHES = 60
MAX_ROUNDS = 200_000
DIGITS = bytes.maketrans(bytes(range(5)), b"01234")


class Viewed(NamedTuple):
    """One match: its line in the list, its result in words, its curve, and the script's data."""

    title: str
    outcome: str
    curve: Curve
    data: dict[str, Any]


def from_result(result: Result) -> list[Viewed]:
    """Each line's worst match, then each one's second worst, and so on, while there is room."""
    keys = []
    for seat in (0, 1):
        table = outcomes(result.matches, seat)
        keys.append(table[["score", "margin"]].tolist())
    lines: dict[str, list[tuple[Any, int]]] = {name: [] for name in series.records(result)}
    for name, index, seat in series.appearances(result):
        lines[name].append((keys[seat][index], index))
    worst_first = [sorted(line)[:MAX_MATCHES] for line in lines.values()]
    indices = list(
        dict.fromkeys(index for rank in zip(*worst_first, strict=True) for _, index in rank)
    )
    sizes = accumulate(result.matches[index].rounds for index in indices[:MAX_MATCHES])
    room = len(list(takewhile(lambda size: size <= MAX_ROUNDS, sizes)))

    def origin(index: int) -> str:
        game = index // len(result.plan.pairings) + 1
        return f"match {result.match_ids[index]}" if result.match_ids else f"game {game}"

    return [_viewed(result.matches[index], f" ({origin(index)})") for index in indices[:room]]


def from_explanation(explanation: Explanation) -> list[Viewed]:
    """The one match, with what led each seat in each round."""
    viewed = _viewed(explanation.match)
    for seat, player in enumerate(explanation.players):
        if player.leaders:
            viewed.data["leads"][seat] = {
                layer: player.leaders.spans(layer) for layer in ("row", "selector", "fallback")
            }
    return [viewed]


def _viewed(match: Match, origin: str = "") -> Viewed:
    rounds = series.spread(match.rounds, points=400)
    turns = [phase.last for phase in phases(match.payoffs)[:-1]]
    band = match.rules.threshold if match.rules.threshold > 1 else 0
    names = [printable(name) for name in match.players]
    data = {
        "players": names,
        "moves": [moves.translate(DIGITS).decode() for moves in match.moves],
        "payoff": match.rules.payoff.astype(int).tolist(),
        "leads": [{}, {}],
    }
    result = "forfeit" if match.forfeits else f"{match.margin:+}"
    curve = Curve(rounds, series.margins(match, rounds), band=band, turns=turns)
    return Viewed(f"{names[0]} v {names[1]}: {result}{origin}", story.outcome(match), curve, data)
