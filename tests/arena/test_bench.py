import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from bench.__main__ import RESULTS, TABLES, main, publish
from bench.adversaries import Luring
from bench.figure import Figure
from bench.layers import without
from bench.publish import markdown_table
from meta import Bank, PlayForResult
from policies import Constant, ContestScript, Rules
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
    publish("real", [Figure(**row) for row in tables["real"]])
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


def test_the_real_table_takes_a_folder_and_is_skipped_without_one(project):
    before = RESULTS.read_bytes()
    assert "skipped" in CliRunner().invoke(main, ["real"]).output
    assert RESULTS.read_bytes() == before
    (field := project / "real" / "mine").mkdir(parents=True)
    (field / "rocks.py").write_text("output = 'R'")
    result = CliRunner().invoke(main, ["real", "--real", "real", "--scale", "0.015"])
    assert result.exit_code == 0
    (row,) = json.loads(RESULTS.read_text())["tables"]["real"]
    assert (row["measure"], row["matches"]) == ("`mine`", 2)
    assert row["value"] > 0.9


def test_a_part_is_left_out_and_the_rest_stays():
    text = repr(without(Bank))
    assert "Bank(" not in text
    assert all(name in text for name in ("Pi(", "TrainedSelector(", "SteerLearners("))


def test_the_lure_loses_to_what_a_retreating_policy_would_have_played():
    policy = PlayForResult(Constant(1))
    ours, theirs, seen = Seat(policy, Rules(), 0), Seat(Luring(policy), Rules(), 1), set()
    for _ in range(60):
        mine, reply = ours.move(), theirs.move()
        seen.add((ours.policy.explain().get("fallback"), reply))
        ours.update(mine, reply)
        theirs.update(reply, mine)
    assert seen == {(None, 2), ("retreating", 0)}
