"""Results and matches read back from a store, without the players that made them."""

import os

from arena.errors import ArenaError
from arena.measuring.comparison import Comparison
from arena.measuring.evaluation import Evaluation
from arena.measuring.tournament import Tournament
from arena.running.match import Match
from arena.running.store import Store

RESULTS: dict[str, type[Evaluation | Comparison | Tournament]] = {
    "evaluation": Evaluation,
    "comparison": Comparison,
    "tournament": Tournament,
}


def load_result(
    path: str | os.PathLike[str], run: int | None = None
) -> Evaluation | Comparison | Tournament:
    """The result of a stored run. One that was cut short gives the games that it completed.

    Args:
        path: The store, as it was given to `store=` or `--store`.
        run: The run's number, from 1. By default the latest.
    """
    with Store(path) as store:
        plans = store.plans()
        if not plans:
            raise ArenaError(f"the store {path} holds no run yet; play one with --store")
        run = list(plans)[-1] if run is None else run
        if run not in plans:
            raise ArenaError(f"the store {path} has no run {run}; it has 1 to {max(plans)}")
        plan = plans[run]
        matches: list[Match] = []
        ids: list[int] = []
        for slot in plan.slots(range(plan.games)):
            if (match := store.find(plan, slot)) is None:
                break
            matches.append(match)
            ids.append(store.id_of(plan, slot))
    whole = len(matches) - len(matches) % len(plan.pairings)
    if not whole:
        raise ArenaError(f"run {run} in {path} has no complete game; run its command to go on")
    result = RESULTS[plan.kind](plan, matches[:whole], ids[:whole])
    return result.as_stopped() if isinstance(result, Comparison) else result


def load_match(path: str | os.PathLike[str], match_id: int) -> Match:
    """One stored match, with its moves.

    Args:
        path: The store.
        match_id: The match's `match_id` in a result's frame or CSV.
    """
    with Store(path) as store:
        return store.match(match_id)
