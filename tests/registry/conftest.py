import pytest

from cladesite.registry import starters


@pytest.fixture
def no_starters(tmp_path, monkeypatch):
    monkeypatch.setattr(starters, "STARTER_FILES", tmp_path)
