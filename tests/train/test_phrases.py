import json
import random

import numpy as np
import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from claim_localization import load
from claim_localization.models.phrases import phrases_of
from claim_localization.train import phrases, recipes
from claim_localization.train.examples import example_of
from claim_localization.train.recipes import Recipe, train
from claim_localization.train.task import own_thresholds

# The toy tokenizer knows none of these words, so only a phrase model can tell them apart.
TOPICS = {"bees": "pollen foragers", "fish": "spawning trout", "owls": "barn roosts"}


def labelled(count, seed=0):
    rng = random.Random(seed)
    names = [[[], ["bees"], ["fish"]][n % 3] for n in range(count)]
    return [{"text": toys.text(rng, 3, TOPICS[(labels or ["owls"])[0]]), "labels": labels} for labels in names]


def pairs(count, seed=0):
    rng, rows = random.Random(seed), []
    for _ in range(count):
        topics = rng.sample(list(TOPICS.values()), 3)
        text = toys.text(rng, 4, *topics)
        evidence = [{"start": text.index(topics[0]), "end": text.index(topics[0]) + 4}]
        rows.append({"text": text, "claim": f"We saw {topics[0]}.", "labels": ["SUPPORT"], "evidence": evidence})
    return rows


@pytest.fixture(scope="module")
def for_evidence():
    return phrases.for_evidence([example_of(row, "pairs") for row in pairs(100)])


def test_tfidf_is_that_of_scikit_learn():
    rows = labelled(120)
    model = phrases.for_labels([example_of(row, "labels") for row in rows], ["bees", "fish"])
    peer = TfidfVectorizer(analyzer=phrases_of, min_df=3, sublinear_tf=True).fit([row["text"] for row in rows])
    texts = [rows[0]["text"], "Unheard-of pollen foragers, pollen foragers", ""]
    np.testing.assert_allclose(model.tfidf(texts).toarray(), peer.transform(texts).toarray(), atol=1e-6)


def test_each_label_has_its_own_threshold():
    # Taking the first text of the first column expects 0.8 hits, of 1 taken and 1 true: an F1 of 0.8.
    assert own_thresholds(np.array([[0.8, 0.01], [0.2, 0.01]])).tolist() == pytest.approx([0.4, 0.1])


def test_labels_that_the_encoder_cannot_see_survive_saving(toy_encoder, tmp_path):
    train(Recipe("labels", toy_encoder, epochs=1, head=False), labelled(150), None, tmp_path / "model")
    load(tmp_path / "model").save_pretrained(tmp_path / "again")
    rows = labelled(9, seed=1)
    rows.append({"text": toys.text(random.Random(0), 40, TOPICS["fish"], at=39), "labels": ["fish"]})
    results = load(tmp_path / "again")([row["text"] for row in rows], method="fast")
    assert [[found["label"] for found in findings] for findings in results[:9]] == [row["labels"] for row in rows[:9]]
    scores = {f["label"]: f["score"] for f in load(tmp_path / "model")(rows[9]["text"], threshold=0, method="fast")}
    assert scores["fish"] > scores["bees"]  # From the last of several windows.


def test_the_sentence_that_repeats_the_claim_comes_first(toy_nli, tmp_path):
    train(Recipe("pairs", toy_nli, epochs=1, learning_rate=1e-9), pairs(100), [], tmp_path / "model")
    rows = pairs(8, seed=1)
    for row, (found,) in zip(rows, load(tmp_path / "model")(rows, method="fast"), strict=True):
        best, evidence = max(found["words"], key=lambda word: word["score"]), row["evidence"][0]
        assert row["text"][: best["start"]].count(".") == row["text"][: evidence["start"]].count(".")


@pytest.mark.parametrize(("count", "settings"), [(150, {"phrases": False}), (60, {})], ids=["unwanted", "too few"])
def test_no_phrase_model(toy_encoder, tmp_path, count, settings):
    train(Recipe("labels", toy_encoder, epochs=1, head=False, **settings), labelled(count), [], tmp_path / "model")
    assert json.loads((tmp_path / "model/config.json").read_text())["phrases"] == 0


def test_a_phrase_model_that_harms_validation_is_dropped(toy_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(recipes.Classification, "validate", lambda task, _: 0.5 if task.model.phrases else 0.6)
    train(Recipe("labels", toy_encoder, epochs=1, head=False), labelled(150), None, tmp_path / "model")
    assert load(tmp_path / "model").model.phrases is None


@pytest.mark.parametrize(
    "labels_of", [lambda n: ["a"], lambda n: ["a"] * (n % 2), lambda n: ["a", "b"][: 1 + (n == 7)]], ids=range(3)
)
def test_labels_that_are_always_or_hardly_ever_given(labels_of):
    rows = [row | {"labels": labels_of(n)} for n, row in enumerate(labelled(100))]
    model = phrases.for_labels([example_of(row, "labels") for row in rows], ["a", "b"])
    assert model([rows[0]["text"], "?"]).isfinite().all()


@given(st.text(), st.lists(st.text(st.characters(codec=None)), min_size=1, max_size=4))
def test_any_claim_and_sentences_get_a_finite_vote(for_evidence, claim, sentences):
    votes = for_evidence(claim, sentences)
    assert votes.shape == (len(sentences),) and votes.isfinite().all()
