"""Results whose truth is known, made without playing."""

from arena.measuring.comparison import Comparison
from arena.measuring.evaluation import Evaluation
from arena.measuring.tournament import Tournament
from arena.running.match import Match
from arena.running.plan import Entrant, Plan
from policies.rules import Rules


def constant_players(kind, signs, games=1):
    """A run among players that each repeat one sign. The first one or two are those measured."""
    names = tuple(Entrant(name, name) for name in signs)
    measured = {Evaluation: 1, Comparison: 2, Tournament: len(names)}[kind]
    options = {"metric": "score", "within": 0.05, "alpha": 0.05} if kind is Comparison else {}
    sides = names[:measured], names[measured:]
    plan = Plan(kind.__name__.lower(), *sides, games, 0, Rules(rounds=30), {}, options)
    matches = [
        Match((a, b), plan.rules, seed, (bytes([signs[a]] * 30), bytes([signs[b]] * 30)))
        for (a, _), (b, _), seed in plan.slots(range(games))
    ]
    return kind(plan, matches)
