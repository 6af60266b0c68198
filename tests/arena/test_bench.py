import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from bench.__main__ import RESULTS, TABLES, publish
from bench.adversaries import UntilBeaten
from bench.figure import Figure
from bench.layers import without
from bench.publish import markdown_table
from meta import Mixer, PlayForResult, SteerLearners, champion_margin
from policies import Constant, ContestScript, Pi, Rules
from policies.seat import Seat

ROOT = Path(__file__).parents[2]


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    shutil.copy(ROOT / "README.md", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_docs_show_what_the_benchmark_measured(project):
    tables = json.loads(RESULTS.read_text())["tables"]
    page = RESULTS.with_suffix(".md").read_text(encoding="utf-8")
    assert set(tables) == set(TABLES)
    assert all(f"<!-- {name} -->" in page for name in TABLES)
    for rows in tables.values():
        assert markdown_table([Figure(**row) for row in rows]) in page
    publish("league", [Figure(**row) for row in tables["league"]])
    assert (project / "README.md").read_bytes() == (ROOT / "README.md").read_bytes()


def test_a_missed_target_is_published_as_missed(project):
    publish("endurance", [Figure("forfeits", np.float64(3), ".0f", at_most=0)])
    assert "| forfeits | 3 | ≤ 0, **missed** |" in RESULTS.with_suffix(".md").read_text("utf-8")


@pytest.mark.parametrize("name", ["endurance", "other_rules"])
def test_a_table_is_measured_at_a_small_scale(name, project):
    figures = TABLES[name](0.005)
    assert figures
    assert all(figure.matches and not figure.missed for figure in figures)


def test_endurance_counts_the_faults_that_an_export_survives():
    (faults,) = TABLES["endurance"](0.001, ContestScript("output = 1 / 0"))
    assert faults.value == 2


def test_a_part_is_left_out_and_the_rest_stays():
    text = repr(without(champion_margin(), Pi, Mixer, SteerLearners))
    assert not any(name in text for name in ("Pi(", "Mixer(", "SteerLearners("))
    assert all(name in text for name in ("E(", "TrainedSelector(", "TrustCounters("))


def test_an_opponent_is_stopped_in_the_very_round_that_the_champion_rests():
    ours, theirs = (
        Seat(each, Rules(rounds=300), 0)
        for each in (PlayForResult(Constant(1)), UntilBeaten(Constant(0)))
    )
    states = set()
    for _ in range(100):
        ours.update(1, 0)
        theirs.update(0, 1)
        states.add((ours.policy.resting, theirs.policy.predict()[0] < 1))
    assert states == {(False, False), (True, True)}
