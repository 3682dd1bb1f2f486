import pytest
import toys
from toy_library import PAPERS, paper

from claim_localization import InputError, Verifier
from claim_localization.corpora.scifact import pair_rows
from claim_localization.train import verisci
from claim_localization.train.examples import example_of
from claim_localization.train.settings import Recipe

SENTENCES = ["Zero.", "One.", "Two.", "Three."]


def examples(evidence):
    claim = {"id": 1, "claim": "A claim.", "cited_doc_ids": [1], "evidence": evidence}
    return [example_of(row, "pairs") for row in pair_rows([{"doc_id": 1, "abstract": SENTENCES}], [claim])]


def seen(rows):
    return [(row["text"], *row["labels"]) for row in rows]


def test_rows_of_the_two_stages():
    pairs = examples({"1": [{"label": "CONTRADICT", "sentences": [0, 3]}, {"label": "CONTRADICT", "sentences": [2]}]})
    labels = ["CONTRADICT", "NOT_ENOUGH_INFO", "CONTRADICT", "CONTRADICT"]
    assert seen(verisci.selector_rows(pairs)) == list(zip(SENTENCES, labels, strict=True))
    assert seen(verisci.labeller_rows(pairs, seed=0)) == [
        ("Zero. Three.", "CONTRADICT"),
        ("Two.", "CONTRADICT"),
        ("Zero. Two. Three.", "CONTRADICT"),
        ("One.", "NOT_ENOUGH_INFO"),
    ]
    assert [label for _, label in seen(verisci.labeller_rows(examples({}), seed=0))] == ["NOT_ENOUGH_INFO"]


def test_a_trained_selector_and_labeller_verify_unseen_abstracts(toy_nli, tmp_path):
    """The verdicts are the reverse of those that the encoder knows, so only training can give them."""
    papers, evidence = [], {}
    for doc_id in range(100, 220):
        phrase, label = [(toys.PLANTED, "CONTRADICT"), (toys.OPPOSITE, "SUPPORT")][doc_id % 2]
        papers.append(paper(doc_id, phrase, at=doc_id // 2 % 4))
        evidence[str(doc_id)] = [{"label": label, "sentences": [doc_id // 2 % 4]}]
    rows = pair_rows(papers, [{"id": 1, "claim": toys.CLAIM, "evidence": evidence}])
    recipe = Recipe("pairs", toy_nli, epochs=4, patience=4, batch_size=8, adapter_rank=0, learning_rate=5e-3)
    scores = verisci.train(recipe, rows, None, tmp_path / "model")
    assert {"selector_macro_f1", "labeller_macro_f1"} <= scores.keys()
    found = Verifier(PAPERS, model=tmp_path / "model", retriever="bm25")(toys.CLAIM)
    assert {f["doc_id"]: (f["label"], f["sentences"]) for f in found} == {11: ("CONTRADICT", [2]), 13: ("SUPPORT", [1])}


def test_refuses_before_training(toy_encoder, tmp_path):
    rows = [{"id": 1, "claim": "A claim.", "text": "A text.", "labels": ["SUPPORT"]}]
    with pytest.raises(InputError, match="no training record has any"):
        verisci.train(Recipe("pairs", toy_encoder), rows, None, tmp_path / "model")
    (tmp_path / "selector").mkdir()
    (tmp_path / "selector" / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="holds other things"):
        verisci.train(Recipe("pairs", toy_encoder), rows, None, tmp_path)
