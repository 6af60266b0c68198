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


def as_replay(match, names, episode):
    """The match with all the fields that Kaggle keeps of each step."""
    steps, margins = [], [0, *match.payoffs.cumsum().tolist()]
    for step, margin in enumerate(margins):
        moves = [side[step - 1] if step else 0 for side in match.moves]
        seats = []
        for seat, own in enumerate((margin, -margin)):
            seen = {"remainingOverageTime": 60, "reward": own}
            seen |= {"lastOpponentAction": moves[1 - seat]} if step else {}
            seen |= {} if seat else {"step": step}
            state = {"action": moves[seat], "info": {}, "observation": seen, "reward": float(own)}
            seats.append(state | {"status": "ACTIVE" if step < match.rounds else "DONE"})
        steps.append(seats)
    return {
        "name": "rps",
        "configuration": {"episodeSteps": len(steps), "signs": 3, "tieRewardThreshold": 20},
        "info": {"EpisodeId": episode, "TeamNames": names},
        "steps": steps,
    }
