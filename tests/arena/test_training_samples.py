import tracemalloc

import numpy as np
import pytest

from arena import play_match
from arena.studying.lab.rows import RowCache, RowFile
from arena.studying.lab.sides import Sides
from arena.training.comparison import forecast_scores
from arena.training.samples import BATCH, batches, samples
from arena.training.trainee import Recorder, Trainee, finish_draft
from meta import Bank, Ensemble, RowLabel, TrainedSelector, Variants, champion_margin
from meta.shipped_weights import SHIPPED_WEIGHTS
from meta.track_records import RECORD_FEATURES, TrackRecords
from policies import BeatLast, Copy, Rules
from policies.policy import started

POOL = [Bank(), Variants([BeatLast(), Copy()], strict=False, incremented=False)]


def rng(seed=0):
    return np.random.default_rng(seed)


def written(path, rows, moves):
    """The log of a game with these rows and these pairs of moves in its rounds."""
    labels = [RowLabel("", row == 1) for row in range(len(rows[0]))]
    return RowFile.write(path, labels, 3, [*zip(*moves, strict=True)], np.array(rows))


def finished(draft):
    finish_draft(draft, draft.with_suffix(".rows"))
    return RowFile(draft.with_suffix(".rows"))


@pytest.mark.parametrize("source", ["played", "recorded", "played by the champion"])
def test_training_sees_the_features_that_play_saw(source, tmp_path, monkeypatch):
    in_play, read = [], TrackRecords.read

    def noted(self, votes):
        in_play.append((read(self, votes), votes.copy(), self.last_moves.copy()))
        return in_play[-1][0].copy()

    plain = Ensemble(POOL, TrainedSelector())
    trainee = Trainee("", champion_margin() if "champion" in source else plain)
    rules = Rules(rounds=80)
    with monkeypatch.context() as patch:
        patch.setattr(TrackRecords, "read", noted)
        match = play_match(trainee.policy, "random", rules)
    if source == "recorded":
        log = RowCache(POOL, 0, tmp_path).of_side(Sides(match, (0,), ""), 0)
    else:
        logger = trainee.playing(SHIPPED_WEIGHTS)(str(tmp_path / "draft"))
        assert play_match(logger, "random", rules).moves == match.moves
        log = finished(tmp_path / "draft")
    drawn = list(samples(log, 1000, rng()))[:79]
    assert bytes(sample.theirs for sample in drawn) == match.moves[1][:79]
    for sample, inputs in zip(drawn, in_play[:79], strict=True):
        for in_training, expected in zip(sample[:3], inputs, strict=True):
            np.testing.assert_allclose(in_training, expected, atol=2e-5)


def test_a_sample_holds_what_was_known_before_its_round(tmp_path):
    rock, paper, even = [1, 0, 0], [0, 1, 0], [1 / 3] * 3
    log = written(tmp_path / "log", [[rock, paper], [paper, even]], [(1, 2), (0, 1)])
    first, second = samples(log, 5, rng())
    assert (log.rows, log.rounds, first.theirs, second.theirs) == (2, 2, 2, 1)
    assert first.votes.tolist() == [[0, -1, 1], [1, 0, -1]]
    assert second.votes.tolist() == [[1, 0, -1], [0, 0, 0]]
    assert not first.last_moves.any()
    assert second.last_moves.tolist() == [[0, 0, 1], [0, 1, 0]]
    before, after = (dict(zip(RECORD_FEATURES, s.records, strict=True)) for s in (first, second))
    assert before["is_counter"].tolist() == [0, 1]
    assert before["payoff_vs_theirs_at_1.0"].tolist() == [0, 0]
    assert np.sign(after["payoff_vs_theirs_at_1.0"]).tolist() == [1, -1]


def test_a_few_samples_are_different_rounds_with_the_whole_past_behind_them(tmp_path):
    log = written(tmp_path / "log", rng().dirichlet([1] * 3, (12, 2)), [(0, 1)] * 12)
    every = [sample.records.tobytes() for sample in samples(log, 12, rng())]
    draws = [
        {every.index(sample.records.tobytes()) for sample in samples(log, 3, rng(seed))}
        for seed in range(30)
    ]
    assert {len(rounds) for rounds in draws} == {3}
    assert set().union(*draws) == set(range(12))


def test_a_policy_run_from_both_seats_writes_one_log(tmp_path):
    inner = Ensemble([Copy()], Recorder(TrainedSelector(), str(tmp_path / "log")))
    policy = started(Ensemble([Variants([inner])], lambda rows, scores: 0), Rules(), rng())
    for _ in range(3):
        policy.update(0, 1)
    drawn = samples(finished(tmp_path / "log"), 9, rng())
    assert [sample.theirs for sample in drawn] == [1, 1, 1]


def test_batches_mix_games_and_keep_each_sample_whole(tmp_path):
    # In each game every row plays the move that they play, which a sample's votes so give away.
    logs = [written(tmp_path / str(m), [np.eye(3)[[m] * 50]] * 20, [(0, m)] * 20) for m in range(3)]
    drawn = list(batches(logs, 60, rng()))
    assert len(drawn) == 60
    assert {votes.shape[1] for _, votes, _, _ in drawn} == {6, 40, 50}
    for records, votes, _, theirs in drawn:
        assert records.shape == (BATCH, len(RECORD_FEATURES), votes.shape[1])
        assert (np.abs(votes).argmin(axis=2) == theirs[:, None]).all()
        assert set(theirs) == {0, 1, 2}


@pytest.mark.parametrize(("rows", "games"), [(50, 2), (400, 500)])
def test_memory_grows_with_neither_rows_nor_games(rows, games, tmp_path, monkeypatch):
    monkeypatch.setattr("arena.training.samples.BUFFER_BYTES", 6_000_000)
    log = written(tmp_path / "log", rng().dirichlet([1] * 3, (30, rows)), [(0, 1)] * 30)
    tracemalloc.start()
    try:
        assert sum(1 for _ in batches([log] * games, 30, rng())) == 30
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2.2 * 6_000_000


def test_validation_scores_the_forecasts_of_play(tmp_path):
    rows, moves = rng().dirichlet([1] * 3, (9, 2)), rng().integers(3, size=(9, 2)).tolist()
    selector = TrainedSelector()
    selector.start(Rules(), rng(), [RowLabel(""), RowLabel("", True)])
    scores = []
    for now, (mine, theirs) in zip(rows, moves, strict=True):
        forecast = selector.forecast(now)
        scores.append((-np.log(forecast[theirs]), forecast.argmax() == theirs))
        selector.update(now, mine, theirs)
    found = forecast_scores(SHIPPED_WEIGHTS, [written(tmp_path / "log", rows, moves)])
    np.testing.assert_allclose(found, [np.mean(scores, axis=0)], atol=1e-4)
