import pytest

from arena.errors import ArenaError, import_extra, pip_command


def test_a_missing_extra_is_installed_by_its_own_packages():
    with pytest.raises(ArenaError, match=r'pip install "dask\[distributed\]>=[\d.]+"$'):
        import_extra("no_such_module", "cluster")


def test_a_checkout_that_was_never_installed_is_told_to_install_itself(monkeypatch):
    monkeypatch.setattr("importlib.metadata.requires", lambda name: None)
    assert pip_command("tune").startswith('pip install ".[tune]"')
