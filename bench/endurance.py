"""The exported champion, over many settings and odd opponents."""

import tempfile
from pathlib import Path

import numpy as np

from arena import load_player, play_match
from arena.players import Player
from bench.figure import SEED, Figure
from meta import champion
from policies import POLICIES, Policy, Rules
from policies.catalogue import QUICK_POLICIES

LENGTHS = {1: 0.1, 2: 0.1, 9: 0.3, 35: 0.3, 120: 0.18, 999: 0.018, 2500: 0.002}
# An export survives its faults and only prints them. This makes each one a forfeit.
NO_SECOND_CHANCE = "def print(message, file):\n    raise RuntimeError(message)\n"


def endurance(scale: float, policy: Policy | None = None) -> list[Figure]:
    """The referee loads the file afresh for each match, in either seat by turns."""
    from agent import export_source

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "submission.py")
        file.write_text(NO_SECOND_CHANCE + export_source(policy or champion()), encoding="utf-8")
        player = load_player(file)
    rng = np.random.default_rng(SEED)
    matches = max(round(500 * scale), 2)
    forfeits = sum(_forfeits(player, match % 2, rng) for match in range(matches))
    return [Figure("forfeits and survived faults", forfeits, ".0f", matches=matches, at_most=0)]


def _forfeits(player: Player, seat: int, rng: np.random.Generator) -> bool:
    rounds = rng.choice(list(LENGTHS), p=list(LENGTHS.values()))
    rules = Rules(int(rng.integers(3, 6)), int(rounds), int(rng.choice([0, 1, 20, 1000])))
    names = [name for name in QUICK_POLICIES if POLICIES[name].policy.supports(rules.signs)]
    opponent = load_player(str(rng.choice(names)))
    first, second = (opponent, player) if seat else (player, opponent)
    return bool(play_match(first, second, rules, int(rng.integers(2**48))).forfeits)
