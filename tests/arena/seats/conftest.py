import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).parents[2] / "data" / "bots" / "cases"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(CASES, tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"
