import corpus_sources
import pytest


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    corpus_sources.isolate_cache(monkeypatch, tmp_path / "cache")


@pytest.fixture
def data(tmp_path):
    return corpus_sources.all_corpora(tmp_path / "data")
