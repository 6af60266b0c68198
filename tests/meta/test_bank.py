import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meta.bank.bank import Bank
from meta.ensemble import Ensemble
from meta.selectors import TopRows
from policies.catalogue import POLICIES
from policies.rules import Rules

histories = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=2, max_size=70)


def rows_after(history, signs=3, **settings):
    bank = Bank(**settings)
    bank.start(Rules(signs), np.random.default_rng(0))
    for mine, theirs in history:
        bank.update(mine, theirs)
    return dict(zip((label.name for label in bank.labels), bank.predict(), strict=True))


def follower(stream, limit, window):
    """The round after the latest longest match, by plain search."""
    for length in range(min(limit, len(stream) - 1), 0, -1):
        for end in range(len(stream) - 1, max(length, len(stream) - window) - 1, -1):
            if stream[end - length : end] == stream[-length:]:
                return end
    return len(stream) - 1


@settings(derandomize=True, deadline=None, max_examples=60)
@given(histories, st.sampled_from([(20, 1000), (3, 1000), (1, 9)]))
def test_matches_agree_with_a_plain_search(history, setting):
    limit, window = setting
    rows = rows_after(history, window=window)
    mine, theirs = (list(moves) for moves in zip(*history, strict=True))
    after = follower(history, limit, window)
    assert rows[f"joint match {limit}: theirs"].argmax() == (theirs[after] + 1) % 3
    assert rows[f"joint match {limit}: mine"].argmax() == (mine[after] + 2) % 3
    changes = (np.diff(theirs, prepend=0) % 3).tolist()
    expected = theirs[-1] + changes[follower(changes, limit, window)] + 1
    assert rows[f"their change match {limit}: theirs"].argmax() == expected % 3


@settings(derandomize=True, deadline=None, max_examples=40)
@given(histories)
def test_counts_agree_with_plain_counting(history):
    counts = np.full(3, 1 / 3)
    for index in range(1, len(history)):
        counts[history[index][1]] += history[index - 1][0] == history[-1][0]
    counts[history[0][1]] += history[-1][0] == 0  # Every stream starts as if from symbol 0.
    row = rows_after(history)["mine order 1 at 1.0: theirs"]
    np.testing.assert_allclose(row, np.roll(counts / counts.sum(), 1), rtol=1e-5)


@pytest.mark.parametrize("signs", [3, 4, 5])
def test_every_row_is_a_distribution_with_its_own_name(signs):
    history = np.random.default_rng(0).integers(signs, size=(50, 2)).tolist()
    rows = np.array(list(rows_after(history, signs, incremented=True).values()))
    assert len(rows) == signs * len(rows_after([], signs))
    assert rows.min() >= 0
    np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("name", ["beat_last", "weighted_frequency", "last_match"])
def test_the_bank_holds_a_row_that_beats_a_simple_learner(name, duel):
    ensemble = Ensemble([Bank(incremented=True)], TopRows(0.99, weights=[1]))
    assert duel(ensemble, POLICIES[name].policy)[0][100:].mean() > 0.7
