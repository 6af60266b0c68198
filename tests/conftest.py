import os

import pytest

# kaggle-environments imports LiteLLM, which would otherwise go online for a price list.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
# The tests run side by side, one a core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture
def play_here(monkeypatch):
    """Have runs played in this process. Starting a worker costs more than hundreds of matches."""
    from arena.running.referee import referee

    def run_fixtures(fixtures, limits, **_):
        for index, each in enumerate(fixtures):
            players = each.first, each.second
            yield index, referee(players, each.rules, each.seed, limits, each.score_only)[0]

    monkeypatch.setattr("arena.running.run.run_fixtures", run_fixtures)
