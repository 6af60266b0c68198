import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from policies.famous.decision_tree import DecisionTree
from policies.policy import started
from policies.rules import Rules

RECORDED = Path(__file__).parents[1] / "data" / "decision_tree_games.jsonl"
GAMES = [
    [("RPS".index(a), "RPS".index(b)) for a, b in zip(game["moves"], game["opponent"], strict=True)]
    for game in map(json.loads, RECORDED.read_text().splitlines())
]


def predictions(policy, game, steps):
    """Its distribution at each of these steps. It is asked at no others."""
    tree, asked = started(policy, Rules(), np.random.default_rng(0)), {}
    for step, (mine, theirs) in enumerate(game[: max(steps) + 1]):
        if step in steps:
            asked[step] = tree.predict().tolist()
        tree.update(mine, theirs)
    return asked


@pytest.mark.parametrize("game", GAMES, ids=["first", "second"])
def test_it_plays_the_recorded_moves(game):
    steps = {*range(31, 70), *range(70, len(game), 151)}
    recorded = {step: Rules().pure[game[step][0]].tolist() for step in steps}
    assert predictions(DecisionTree(), game, steps) == recorded


@pytest.mark.parametrize("chances", [(1, 0, 0), (0.9, 0, 0.1), (0.4, 0.3, 0.3)])
def test_it_guesses_as_scikit_learn_does(chances):
    game = np.random.default_rng(0).choice(3, size=(60, 2), p=chances).tolist()
    tree, features, guesses = started(DecisionTree(), Rules(), np.random.default_rng(0)), [], []
    for mine, theirs in game:
        tree.update(mine, theirs)
        features.append(tree._features() if len(features) >= 4 else None)
        guesses.append((tree.predict().argmax() - 1) % 3)
    for rounds in range(31, 60, 2):
        labels = [theirs for _, theirs in game[5:rounds]]
        model = DecisionTreeClassifier(random_state=42).fit(features[4 : rounds - 1], labels)
        assert model.predict([features[rounds - 1]]) == guesses[rounds - 1]


def test_it_opens_at_random():
    assert predictions(DecisionTree(), GAMES[0], {30}) == {30: [1 / 3] * 3}


def test_a_tree_that_refits_less_often_plays_the_same_whenever_it_is_asked():
    always = predictions(DecisionTree(refit=10), GAMES[0], range(100))
    assert all(always[step].index(1) == GAMES[0][step][0] for step in range(31, 100, 10))
    assert any(always[step].index(1) != GAMES[0][step][0] for step in range(31, 100))
    steps = range(35, 100, 9)
    sometimes = predictions(DecisionTree(refit=10), GAMES[0], steps)
    assert sometimes == {step: always[step] for step in steps}
