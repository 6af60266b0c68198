import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meta.bank.bank import Bank
from meta.bank.layout import LEADER_GROUPS
from meta.bank.leaders import Leaders, decayed_scorings
from meta.bank.rows import LeaderRow, PatternRow, Scoring
from meta.ensemble import Ensemble
from meta.selectors import TopRows
from policies.catalogue import POLICIES
from policies.rules import Rules

histories = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=2, max_size=70)


def bank_after(history, signs=3, **settings):
    bank = Bank(**settings)
    bank.start(Rules(signs), np.random.default_rng(0))
    for mine, theirs in history:
        bank.update(mine, theirs)
    return bank


def rows_after(history, **settings):
    bank = bank_after(history, **settings)
    return dict(zip(bank.descriptions, bank.predict(), strict=True))


def follower(stream, limit, window):
    """The round after the latest longest match, by plain search."""
    for length in range(min(limit, len(stream) - 1), 0, -1):
        for end in range(len(stream) - 1, max(length, len(stream) - window) - 1, -1):
            if stream[end - length : end] == stream[-length:]:
                return end
    return len(stream) - 1


@settings(derandomize=True, deadline=None, max_examples=25)
@given(histories, st.sampled_from([(20, 1000), (3, 1000), (1, 9)]))
def test_matches_agree_with_a_plain_search(history, setting):
    limit, window = setting
    rows = rows_after(history, window=window)
    mine, theirs = (list(moves) for moves in zip(*history, strict=True))
    after = follower(history, limit, window)
    assert rows[PatternRow("match", "joint", limit)].argmax() == (theirs[after] + 1) % 3
    assert (
        rows[PatternRow("match", "joint", limit, player="mine")].argmax() == (mine[after] + 2) % 3
    )
    changes = (np.diff(theirs, prepend=0) % 3).tolist()
    expected = theirs[-1] + changes[follower(changes, limit, window)] + 1
    assert rows[PatternRow("match", "their change", limit)].argmax() == expected % 3


@settings(derandomize=True, deadline=None, max_examples=15)
@given(histories)
def test_counts_agree_with_plain_counting(history):
    counts = np.full(3, 1 / 3)
    for index in range(1, len(history)):
        counts[history[index][1]] += history[index - 1][0] == history[-1][0]
    counts[history[0][1]] += history[-1][0] == 0  # Every stream starts as if from symbol 0.
    row = rows_after(history)[PatternRow("counts", "mine", 1)]
    np.testing.assert_allclose(row, np.roll(counts / counts.sum(), 1), rtol=1e-5)


@pytest.mark.parametrize("signs", [3, 4, 5])
def test_every_row_is_a_distribution_with_its_own_name(signs):
    history = np.random.default_rng(0).integers(signs, size=(50, 2)).tolist()
    bank = bank_after(history, signs, incremented=True)
    rows = bank.predict()
    assert len(rows) == len(set(bank.labels)) == len(bank.descriptions) == signs * 355
    assert rows.min() >= 0
    np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("name", ["beat_last", "weighted_frequency", "last_match"])
def test_the_bank_holds_a_row_that_beats_a_simple_learner(name, duel):
    ensemble = Ensemble([Bank(incremented=True)], TopRows(0.99, weights=[1]))
    assert duel(ensemble, POLICIES[name].policy)[0][100:].mean() > 0.7


def test_picks_are_what_their_descriptions_say():
    rows = rows_after([(0, 2)] * 4 + [(1, 0)] * 3 + [(0, 2)])
    overall = PatternRow("counts", "joint")
    assert rows[overall._replace(pick="commonest")].tolist() == [1, 0, 0]
    assert rows[overall._replace(pick="rarest")].tolist() == [0, 0, 1]
    # My commonest is rock, which they would answer with paper.
    assert rows[overall._replace(player="mine", pick="commonest")].tolist() == [0, 0, 1]
    assert rows[PatternRow("recent", "joint", 2)].argmax() == 1


def test_the_groups_have_their_sizes():
    patterns = bank_after([], leaders=False).descriptions
    sizes = [sum(map(holds, patterns)) for holds in LEADER_GROUPS.values()]
    assert sizes == [2, 6, 12, 12, 36, 18, 6, 10, 244]


def test_labels_change_no_row(monkeypatch):
    history = np.random.default_rng(0).integers(3, size=(40, 2)).tolist()
    expected = bank_after(history).predict()
    for kind in (PatternRow, LeaderRow):
        monkeypatch.setattr(kind, "label", lambda self: "")
    np.testing.assert_array_equal(bank_after(history).predict(), expected)


def leader_moves(scoring, rounds):
    """The moves of one leader. Each round is the two rows' moves, then mine and theirs."""
    rules = Rules()
    leaders = Leaders(rules, "ab", {"both": lambda row: True}, [scoring])
    moves = []
    for *rows, mine, theirs in rounds:
        moves.append(int(leaders.select(rules.pure[rows].astype(np.float32)).argmax()))
        leaders.update(mine, theirs)
    return moves


def test_my_leader_is_the_shifted_row_that_has_beaten_them():
    # Both rows play rock and lose. In the second round only the second row, shifted by 2, wins
    # again, so the leader turns its paper into rock.
    rounds = [(0, 0, 0, 1), (0, 1, 0, 2), (0, 1, 0, 0), (2, 2, 0, 0)]
    assert leader_moves(decayed_scorings(False, 1.0)[0], rounds) == [0, 2, 0, 1]


def test_their_leader_is_scored_against_my_moves_and_answered():
    # Paper has beaten my rock, so they would follow the row that plays it: answer with scissors.
    rounds = [(0, 0, 0, 2), (0, 0, 0, 2), (1, 1, 0, 2)]
    assert leader_moves(decayed_scorings(True, 1.0)[0], rounds) == [1, 2, 0]


@pytest.mark.parametrize(
    ("scoring", "moves"),
    [
        (decayed_scorings(False, 1.0)[0], [0, 1, 1, 1, 1, 0]),
        (decayed_scorings(False, 0.5)[0], [0, 1, 1, 1, 0, 0]),
        (Scoring("winning streak", False, keep=(1, 0, 0), gain=(1, 0, 0)), [0, 1, 1, 1, 0, 0]),
    ],
)
def test_a_scoring_decides_how_soon_the_lead_changes(scoring, moves):
    rounds = [(0, 0, 0, theirs) for theirs in (0, 0, 0, 2, 2, 2)]
    assert leader_moves(scoring, rounds) == moves


def test_each_group_chooses_among_its_own_rows():
    groups = {"first": "a".__eq__, "nobody": "z".__eq__, "second": "b".__eq__}
    scoring = decayed_scorings(False, 1.0)[0]
    leaders = Leaders(Rules(), "ab", groups, [scoring])
    assert leaders.descriptions == [LeaderRow("first", scoring), LeaderRow("second", scoring)]
    assert leaders.select(np.eye(3, dtype=np.float32)[[2, 1]]).argmax(axis=1).tolist() == [2, 1]
