import gc
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import ArenaError, Match, dataset, play_match, screen
from arena.studying.replaying import replay_seat
from meta import (
    Bank,
    Ensemble,
    FittedModel,
    RowLabel,
    Source,
    TopRows,
    Variants,
    round_features,
    row_features,
)
from meta.models.graph import ModelLayout
from policies import Copy, Frequency, Rules

POOL = [Variants([Frequency(), Copy()], strict=False, incremented=False)]
QUIET = {"jobs": 1, "progress": False}


def game(rounds, seed=0, signs=3):
    moves = np.random.default_rng(seed).integers(signs, size=(2, rounds), dtype=np.uint8)
    return Match(("us", "them"), Rules(signs), None, tuple(map(bytes, moves)))


def all_rows(rows, records, mine, theirs):
    return np.append(rows, len(theirs))


class Spy:
    """A model that notes what it is shown."""

    def __init__(self, window):
        self.layout, self.seen = ModelLayout("Spy", "logits", [0, 1, 2], window, bool(window)), []

    def started(self):
        return lambda x: (self.seen.append(x.copy()), (np.zeros((len(x), 3)), x))[1]


@pytest.mark.parametrize("window", [0, 3])
@pytest.mark.parametrize("features", [row_features, round_features, all_rows])
def test_play_sees_exactly_the_features_that_fitting_saw(features, window):
    pool, spy = [Bank(), *POOL], Spy(window)
    policy = Ensemble(pool, FittedModel(spy, features))
    match = play_match(policy, "frequency", Rules(rounds=70))
    in_play = []

    def look(running):
        in_play.append(running.selector.model.seen[-1])

    assert replay_seat(policy, match, 0, look) == 70
    data = dataset(match, pool, **QUIET)
    np.testing.assert_array_equal(data.flat(features, window=window).X, np.concatenate(in_play))
    if not window:
        np.testing.assert_array_equal(data.sequences(features).X, np.stack(in_play, axis=1))


def test_a_line_holds_what_was_known_before_its_round():
    match = Match(("us", "them"), Rules(), 0, (bytes([0, 0, 2]), bytes([0, 2, 1])))
    data = dataset(match, [lambda mine, theirs: 1], **QUIET)
    rows, rounds = data.flat(), data.flat(round_features)
    assert (rows.y.tolist(), rounds.y.tolist()) == ([1, 2, 0], [0, 2, 1])
    assert rows.next_move.tolist() == data[0].theirs.tolist() == [0, 2, 1]
    assert np.sign(rows.X[:, rows.names.index("payoff_vs_theirs_at_0.0")]).tolist() == [0, 1, -1]
    named = dict(zip(rounds.names, rounds.X.T.tolist(), strict=True))
    assert named["their_move_1_back_was_scissors"] == named["my_move_2_back_was_rock"] == [0, 0, 1]
    assert named["their_move_1_back_was_rock"] == [0, 1, 0]


def test_the_rows_vote_for_the_move_that_they_foretold_at_any_shift():
    for move in range(3):
        match = Match(("us", "them"), Rules(), 0, (bytes(20), bytes([move] * 20)))
        examples = dataset(match, [lambda mine, theirs: 1], **QUIET).flat(round_features)
        first = examples.names.index("vote_for_their_rock_at_0.93")
        assert examples.X[-1, first : first + 3].argmax() == move


@pytest.fixture(scope="module")
def uneven():
    return dataset([game(rounds, rounds) for rounds in (1, 9, 30, 70)], POOL, **QUIET)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(lines=st.integers(1, 1200), seed=st.integers(0, 9))
def test_drawn_lines_are_distinct_and_say_where_they_come_from(uneven, lines, seed):
    examples = uneven.flat(lines=lines, seed=seed)
    assert min(lines, 880) - 4 < len(examples.X) <= lines
    sides = list(uneven)
    for x, y, match, step, row in zip(
        examples.X, examples.y, examples.match, examples.round - 1, examples.row, strict=True
    ):
        assert any(
            (side.records[step, row] == x).all()
            and (side.rows[step, row].argmax() - side.theirs[step]) % 3 == y
            for side in sides
            if side.match == match
        )
    places = np.stack([examples.match, examples.round, examples.row], axis=1)
    assert np.unique(places, axis=0, return_counts=True)[1].max() <= 2  # Once from each seat.


def test_short_sequences_are_padded(uneven):
    examples = uneven.sequences(lines=1)
    assert examples.X.shape == (8, 70, 36)
    assert (examples.y != -100).sum(axis=1).tolist() == [1, 1, 9, 9, 30, 30, 70, 70]
    assert not examples.X[2, 9:].any()
    np.testing.assert_array_equal(examples.X[7], uneven[7].records[:, examples.row[7]])


def test_a_split_cuts_no_match_and_outlives_its_parent():
    games = [game(5, seed) for seed in range(5)]
    swapped = [Match(("them", "us"), Rules(), None, each.moves[::-1]) for each in games]
    kept, held = dataset([*games, *swapped, game(5, signs=5)], POOL, **QUIET).split(0.4)
    gc.collect()
    first, second = ({match % 5 for match in part.flat().match} for part in (kept, held))
    assert (len(first), len(second), len(first | second)) == (3, 2, 5)
    assert "Left out: 1 match with more than three signs." in kept.notes


def test_screen_and_dataset_share_a_cache(tmp_path):
    screen(game(9), TopRows(), POOL, cache=tmp_path, **QUIET)
    before = {path: path.stat().st_ino for path in tmp_path.iterdir()}
    assert len(dataset(game(9), POOL, cache=tmp_path, **QUIET)) == len(before) == 2
    assert {path: path.stat().st_ino for path in tmp_path.iterdir()} == before


class Many(Source):
    def start(self, rules, rng):
        super().start(rules, rng)
        self.labels = [RowLabel(str(row)) for row in range(400)]

    def predict(self):
        return self.rules.pure[self.rng.integers(3, size=400)]


def test_memory_holds_the_lines_and_not_the_rows():
    games = [game(150, seed) for seed in range(5)]
    dataset(game(1), POOL, **QUIET).flat()
    tracemalloc.start()
    dataset(games, [Many()], **QUIET).flat(lines=1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 150 * 400 * 3 * 4 / 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: data.flat("rows"), "features must be a function"),
        (lambda data: data.flat(lambda *seen: np.zeros((2, 2))), "for each of the 4 rows"),
        (lambda data: data.flat(lambda *seen: 1 / 0), "features failed .*ZeroDivision"),
        (lambda data: data.flat(lambda *seen: [0, *seen[3]]), "features failed on match"),
        (lambda data: data.flat(lines=0), "lines must be"),
        (lambda data: data.flat(window=-1), "window must be"),
        (lambda data: data.split(1), "between 0 and 1"),
        (lambda data: dataset(game(2), POOL).split(), "two or more"),
        (lambda data: dataset(game(2, signs=4), POOL), "more than three signs"),
    ],
)
def test_faults_are_named(uneven, call, message):
    with pytest.raises(ArenaError, match=message):
        call(uneven)
