import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claim_localization import InputError, retrieval
from claim_localization.records import Document
from claim_localization.retrieval import _store, bm25, hybrid
from claim_localization.retrieval._terms import terms

TEXTS = ["Statins reduce stroke.", "Weevils eat thistles and weevils spread.", "Stroke is common.", ""]
DOCUMENTS = [Document(number, text) for number, text in enumerate(TEXTS)]
LEXICAL = ["bm25", "tfidf"]


def ids(index, query, k=10):
    return [document.id for document in index.search([query], k)[0]]


def test_terms():
    assert terms("The IL-6 levels") == terms("il6 Level") == ["il", "6", "level"]
    assert terms("Vitamin D and T cells") == ["vitamin", "d", "t", "cell"]
    assert terms("naïve ﬁbres") == terms("nai\u0308ve fibre")


def test_bm25_by_hand():
    # "weevil" is twice in one text of four, whose 5 terms are twice the mean of 2.5.
    idf, saturation = math.log(1 + 3.5 / 1.5), 2 / (2 + bm25.K1 * (1 - bm25.B + bm25.B * 2))
    (scores,) = retrieval.build(DOCUMENTS, "bm25").ranker.scores(["a weevil"])
    assert scores.tolist() == pytest.approx([0, idf * saturation, 0, 0])


@pytest.mark.parametrize("name", LEXICAL)
def test_only_matching_documents_best_first(name):
    index = retrieval.build([*DOCUMENTS, Document("t", "Nothing here.", "Bees")], name)
    assert ids(index, "statins and stroke") == [0, 2]
    assert ids(index, "statins and stroke", k=1) == [0]
    assert ids(index, "bees") == ["t"]
    assert ids(index, "it is of the") == ids(index, "") == ids(index, "zebras") == []


@pytest.mark.parametrize("name", LEXICAL)
@pytest.mark.parametrize(("texts", "message"), [([], "empty"), (["", "of the"], "no word to search for")])
def test_nothing_to_index(name, texts, message):
    with pytest.raises(InputError, match=message):
        retrieval.build([Document(0, text) for text in texts], name)


@given(
    st.lists(st.lists(st.sampled_from(["ant", "bee", "cat"]), min_size=1, max_size=3), min_size=1), st.integers(1, 9)
)
def test_the_top_k_is_the_start_of_a_stable_sort(texts, k):
    index = retrieval.build([Document(number, " ".join(words)) for number, words in enumerate(texts)])
    (scores,) = index.ranker.scores(["ant bee"])
    matching = [number for number, words in enumerate(texts) if set(words) != {"cat"}]
    assert ids(index, "ant bee", k) == sorted(matching, key=lambda number: -scores[number])[:k]


@pytest.mark.parametrize("name", LEXICAL)
def test_a_saved_index_is_reused_until_the_corpus_changes(name, tmp_path, monkeypatch, caplog):
    (tmp_path / "notes.txt").write_text("mine")
    documents = [*DOCUMENTS, Document("t", "Of bees.", "Stroke in α-bees")]
    built = retrieval.build(documents, name, folder=tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(type(built.ranker), "build", lambda *_: pytest.fail("indexed again"))
        loaded = retrieval.build(documents, name, folder=tmp_path)
    first, second = (next(index.ranker.scores(["stroke α weevils"])).tolist() for index in (built, loaded))
    assert first == second and "again" not in caplog.text

    changed = [Document(0, "Statins reduce gout."), *documents[1:]]
    assert ids(retrieval.build(changed, name, folder=tmp_path), "gout") == [0]
    assert "the corpus has changed" in caplog.text and (tmp_path / "notes.txt").exists()
    assert {path.suffix for path in (tmp_path / f"{name}.index").rglob("*.*")} <= {".json", ".npy", ".npz"}


def test_damaged_newer_and_foreign_indexes(tmp_path, caplog):
    retrieval.build(DOCUMENTS, folder=tmp_path)
    next(tmp_path.rglob("*.npy")).write_bytes(b"cut short")
    assert ids(retrieval.build(DOCUMENTS, folder=tmp_path), "statins") == [0]
    assert "the index is damaged" in caplog.text

    manifest = tmp_path / "bm25.index" / "index.json"
    manifest.write_text(json.dumps({"format_version": _store.FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match="upgrade claim-localization"):
        retrieval.build(DOCUMENTS, folder=tmp_path)
    with pytest.raises(InputError, match="this is a file"):
        retrieval.build(DOCUMENTS, folder=manifest)
    manifest.unlink()
    with pytest.raises(InputError, match="not an index"):
        retrieval.build(DOCUMENTS, folder=tmp_path)


@pytest.fixture
def encoded(toy_encoder, monkeypatch):
    """Puts a toy encoder in the hybrid, and lists the texts that it is given."""
    texts, embed = [], hybrid._embed
    monkeypatch.setattr(hybrid, "MINILM", toy_encoder)
    monkeypatch.setattr(hybrid, "_embed", lambda batch, device: texts.extend(batch) or embed(batch, device))
    return texts


def test_the_hybrid_reorders_its_candidates_by_meaning(monkeypatch):
    meaning = {"ant": [1, 0], "ant ant ant": [-1, 0], "ant ant bee": [0.6, 0.8], "ant bee bee": [1, 0]}
    monkeypatch.setattr(hybrid, "_embed", lambda texts, device: np.array([meaning[text] for text in texts]))
    documents = [Document(number, text) for number, text in enumerate([*list(meaning)[1:], "bee"])]
    assert ids(retrieval.build(documents, "bm25"), "ant") == [0, 1, 2]
    assert ids(retrieval.build(documents, "hybrid"), "ant") == [2, 1, 0]
    monkeypatch.setattr(hybrid, "CANDIDATES", 2)
    assert ids(retrieval.build(documents, "hybrid"), "ant") == [1, 0, 2]


def test_the_hybrid_encodes_each_candidate_once_and_nothing_from_a_saved_index(encoded, tmp_path):
    fresh = list(retrieval.build(DOCUMENTS, "hybrid").ranker.scores(["stroke", "of the", "statins"]))
    assert sorted(encoded) == sorted([TEXTS[0], TEXTS[2], "stroke", "statins"])
    retrieval.build(DOCUMENTS, "hybrid", folder=tmp_path)
    encoded.clear()
    saved = list(retrieval.build(DOCUMENTS, "hybrid", folder=tmp_path).ranker.scores(["stroke", "of the", "statins"]))
    assert encoded == ["stroke", "statins"]
    np.testing.assert_allclose(saved, fresh, atol=2e-3)


def test_the_hybrid_without_its_encoder_names_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setattr(hybrid, "MINILM", str(tmp_path))
    with pytest.raises(InputError, match="bm25 needs none"):
        ids(retrieval.build(DOCUMENTS, "hybrid"), "stroke")
