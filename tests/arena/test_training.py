import subprocess
import sys
from pathlib import Path

import numpy as np

from arena import evaluate
from arena.players.named_pools import is_test_opponent
from arena.players.pools import load_opponents
from arena.training.games import training_opponent
from bench.layers import without
from meta import Mixer, champion_margin


def test_training_never_meets_a_held_out_opponent():
    rng = np.random.default_rng(0)
    names = {training_opponent(rng) for _ in range(400)}
    held_out = load_opponents(["league", "league-validation", "roshambo-test"])
    opponents = load_opponents(sorted(names))
    assert sum(name.startswith("roshambo:") for name in names) > 15
    assert not any(map(is_test_opponent, opponents))
    assert not {each.name for each in opponents} & {each.name for each in held_out}


def test_a_short_training_writes_weights_that_learned_something(tmp_path):
    command = [Path(sys.executable).with_name("rps"), "train", "--games", "6", "--steps", "150"]
    subprocess.run([*command, "--jobs", "1"], cwd=tmp_path, check=True, capture_output=True)
    trained = without(champion_margin((tmp_path / "weights.json").read_text()), Mixer)
    assert evaluate(trained, "beat_last", games=2, rounds=100, jobs=1).mean_margin > 50
