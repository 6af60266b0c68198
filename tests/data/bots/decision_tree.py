"""Alexander Samarin's decision tree as a Kaggle file, written from a description of it."""
import random

import numpy as np
from sklearn.tree import DecisionTreeClassifier

mine, theirs, samples = [], [], []


def features():
    window = range(len(mine) - 5, len(mine))
    shares = [moves.count(sign) / len(moves) for moves in (mine, theirs) for sign in range(3)]
    remainders = [number % modulus for modulus in (2, 3, 5) for number in window]
    return [*remainders, *window, *mine[-5:], *theirs[-5:], *shares]


def agent(observation, configuration):
    if observation.step:
        theirs.append(observation.lastOpponentAction)
    if observation.step >= 5:
        samples.append(np.array(features()))
    if observation.step <= 30:
        move = random.randrange(3)
    else:
        tree = DecisionTreeClassifier(random_state=42).fit(samples[:-1], theirs[5:])
        move = (int(tree.predict(samples[-1:])[0]) + 1) % 3
    mine.append(move)
    return move
