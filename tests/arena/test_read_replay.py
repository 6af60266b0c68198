import copy
import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.errors import ArenaError
from arena.studying.readers import read_games
from arena.studying.readers.replay import read_replay
from tests.arena.reading import read_one

quick = settings(derandomize=True, deadline=None, max_examples=40)


def played_out(first, second, **configuration):
    from kaggle_environments import make

    def scripted(moves):
        return lambda observation, _: moves[observation.step]

    environment = make("rps", configuration={"episodeSteps": len(first) + 1, **configuration})
    environment.run([scripted(first), scripted(second)])
    return environment


def episode(first, second, **configuration):
    return json.loads(played_out(first, second, **configuration).render(mode="json"))


@pytest.fixture(scope="module")
def replay():
    played = episode([1, 1, 2, 0, 1], [0, 0, 2, 1, 0])
    return played | {"info": {"TeamNames": ["Équipe", "B"]}, "specification": {}}


def test_a_drawn_replay_keeps_its_margin(replay):
    match = read_replay(replay).match
    assert replay["rewards"] == [0, 0]
    assert (match.moves, match.margin, match.score) == ((b"\1\1\2\0\1", b"\0\0\2\1\0"), 2, 0.5)


@pytest.mark.parametrize("signs", [4, 5])
def test_a_decided_replay_with_more_signs(signs):
    played = episode([3, 3, signs - 1, 0], [0, 2, 1, 0], signs=signs, tieRewardThreshold=1)
    match = read_replay(played).match
    assert (match.rules.signs, match.margin, match.score) == (signs, played["rewards"][0], 1)


@pytest.mark.parametrize(
    ("first", "second", "seats", "step"),
    [
        ([1, 1, 7, 1], [0] * 4, [0], 2),
        ([1] * 4, [0], [1], 1),
        ([-1, 1], ["rock", 0], [0, 1], 0),
    ],
)
def test_a_forfeit_ends_the_rounds_completed(first, second, seats, step):
    match = read_replay(episode(first, second)).match
    assert [(f.seat, f.step) for f in match.forfeits] == [(seat, step) for seat in seats]
    assert match.rounds == match.margin == step


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_saved_by_windows_or_gzipped(tmp_path, replay, encoding, pack):
    text = json.dumps(replay, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (path := tmp_path / "episode").write_bytes(pack(text.encode(encoding)))
    match = read_one(path).match
    assert (match.players, match.margin) == (("Équipe", "B"), 2)


@pytest.mark.parametrize(("rewards", "score"), [([2, -2], 1), ([0, 0], 0.5), (None, 0.5)])
def test_without_a_threshold_the_rewards_say_who_won(replay, rewards, score):
    old = replay | {"configuration": {"episodeSteps": 6}, "rewards": rewards}
    assert read_replay(old).match.score == score
    with pytest.raises(ArenaError, match="different winners"):
        read_replay(old | {"rewards": [-2, 2]})


def test_replays_in_pages_notebooks_and_lists(tmp_path, monkeypatch):
    won, lost = played_out([1] * 3, [0] * 3), played_out([0] * 4, [1] * 4)
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda frame: shown.append(frame.data))
    for environment in (won, lost):
        environment.render(mode="ipython")
    outputs = [{"data": {"text/html": frame.splitlines(True)}} for frame in shown]
    texts = [each.render(mode="json") for each in (won, lost)]
    for text, margins in [
        (won.render(mode="html"), [3]),
        (json.dumps(texts[0]), [3]),
        (json.dumps({"cells": [{"source": []}, {"outputs": outputs}]}), [3, -4]),
        (f"<html><body>{''.join(shown)}", [3, -4]),
        ("\n".join(texts * 2), [3, -4]),
        (f"[{','.join(texts)}]", [3, -4]),
    ]:
        (path := tmp_path / "saved").write_text(text)
        assert [game.match.margin for game in read_games(path).games] == margins


def test_a_replay_that_stops_early_says_so(tmp_path, replay):
    (path := tmp_path / "cut.json").write_text(json.dumps(replay | {"steps": replay["steps"][:3]}))
    assert read_one(path).notes == ("The match stops after 2 of its 5 rounds.",)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda r: r["steps"][3][1].update(action=3), r"steps\[3\]\[1\] has the action 3"),
        (lambda r: r["steps"][3][1].update(action=0), r"steps\[3\] records the reward"),
        (lambda r: r["steps"].pop(3), r"steps\[3\] records the step"),
        (lambda r: r["steps"][2].pop(), r"steps\[2\] does not hold two seats"),
        (lambda r: r["configuration"].update(signs=6), "configuration.signs"),
        (lambda r: r.update(name="connectx"), "connectx"),
        (lambda r: r.pop("steps"), "no 'steps'"),
    ],
)
def test_damage_is_located(replay, damage, message):
    damage(damaged := copy.deepcopy(replay))
    with pytest.raises(ArenaError, match=message):
        read_replay(damaged)


def test_a_broken_file_is_named(tmp_path, replay):
    text = json.dumps(replay, indent=1).encode()
    for data, message in [
        (text[:-200], r"damaged at line \d+, column"),
        (gzip.compress(text)[:-20], "packed data is damaged"),
        (b"<!DOCTYPE html><p>Results", "this page holds no replay"),
        (b'{"cells": [{"outputs": []}]}', "this notebook holds no replay"),
        (str(replay).encode(), "printed Python"),
        (bytes(range(255)), "not text"),
    ]:
        (path := tmp_path / "episode.json").write_bytes(data)
        with pytest.raises(ArenaError, match=f"episode.json: .*{message}"):
            read_one(path)
    with pytest.raises(ArenaError, match=r"absent\.json: No such file"):
        read_one(tmp_path / "absent.json")


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("action"), inner),
    max_leaves=4,
)


@quick
@given(data=st.data())
def test_any_value_anywhere_gives_a_match_or_a_message(replay, data):
    parent = damaged = copy.deepcopy(replay)
    key = data.draw(st.sampled_from(["steps", "steps", "configuration", "info", "name"]))
    while isinstance(child := parent[key], dict | list) and child and data.draw(st.integers(0, 4)):
        keys = list(child) if isinstance(child, dict) else range(len(child))
        parent, key = child, data.draw(st.sampled_from(keys))
    parent[key] = data.draw(junk)
    try:
        match = read_replay(damaged).match
    except ArenaError:
        return
    assert abs(match.margin) <= match.rounds <= 5
    assert all(name.isprintable() for name in match.players)
