import ast
import builtins
import sys
from dataclasses import replace

import pytest

from agent import ExportError, export, export_source
from agent.bundle import module_paths, read_module, refuse_collisions, with_needs
from meta import Ensemble, KnownBots, TopRows
from meta.presets import PRESETS
from policies import ContestScript, KaggleBot
from policies.catalogue import POLICIES
from policies.forest import RandomForest
from policies.python2.script import Python2Script
from policies.simple import Copy


def imported(source):
    nodes = list(ast.walk(ast.parse(source)))
    paths = [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
    paths += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {path.partition(".")[0] for path in paths} - sys.stdlib_module_names


def test_top_level_names_never_collide():
    modules = with_needs(module_paths())
    refuse_collisions(modules)
    assert not {name for module in modules for name in module.names} & set(vars(builtins))


@pytest.mark.parametrize("change", [{"names": {"Rules"}}, {"imports": [("typing", "Rules")]}])
def test_a_collision_is_refused(change):
    rules = read_module("policies.rules")
    other = replace(replace(rules, name="other", names=set(), imports=[]), **change)
    with pytest.raises(ExportError, match="the name Rules"):
        refuse_collisions([rules, other])


def test_only_the_needed_modules_are_exported():
    source = export_source(Copy())
    assert "class Copy(" in source
    assert "class Ensemble(" not in source
    assert "class UserCode" not in source


def test_an_export_needs_nothing_newer_than_python_3_10():
    newer = {"Self", "Never", "StrEnum", "assert_never", "tomllib", "file_digest", "add_note"}
    for name, path in module_paths().items():
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 10)))
        assert not {getattr(n, "name", getattr(n, "attr", "")) for n in nodes} & newer, name


def test_nothing_exportable_imports_more_than_numpy():
    for name, path in module_paths().items():
        assert imported(path.read_text()) <= {"numpy", "policies", "meta"}, name
    assert imported(export_source(RandomForest())) == {"numpy"}


@pytest.mark.parametrize(("name", "signs"), [*((name, 3) for name in PRESETS), ("classic", 5)])
def test_a_preset_plays_the_same_exported(name, signs, tmp_path, packaged_moves, exported_moves):
    policy = PRESETS[name].policy
    (path := tmp_path / "submission.py").write_text(export_source(policy), encoding="utf-8")
    assert exported_moves(path, signs) == packaged_moves(policy, signs)


def test_hosted_bots_play_the_same_exported(tmp_path, packaged_moves, exported_moves):
    script = Python2Script("import random\noutput = random.choice('RPS') if input else 'R'")
    bot = KaggleBot("def agent(observation): return observation.step % 3")
    policy = KnownBots(Ensemble([script, bot], TopRows()), [ContestScript("output = 'S'")])
    (path := tmp_path / "submission.py").write_text(export_source(policy), encoding="utf-8")
    assert exported_moves(path) == packaged_moves(policy)


@pytest.mark.parametrize("name", POLICIES)
def test_every_policy_exports_with_agent_last(name, capsys):
    names = {}
    exec(export_source(POLICIES[name].policy), names)
    assert [key for key, value in names.items() if callable(value)][-1] == "agent"
    for step in range(5):
        assert names["agent"]({"step": step, "lastOpponentAction": 1}, {}) in range(3)
    assert not capsys.readouterr().err


def test_a_failed_export_leaves_the_old_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "submission.py"
    path.write_text("old")

    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        export(Copy(), path)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("submission.py", "old")]
