import json

import pytest
import toys
from toy_library import PAPERS, paper, write

from claim_localization import InputError, Verifier, cli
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


def test_two_merged_corpora_train_models_that_verify_a_third(toy_nli, tmp_path, capsys):
    """The verdicts are the reverse of those that the encoder knows, so only training can give them."""
    for name, phrase, label, first in (("a", toys.PLANTED, "CONTRADICT", 100), ("b", toys.OPPOSITE, "SUPPORT", 200)):
        ids = range(first, first + 60)
        evidence = {str(doc_id): [{"label": label, "sentences": [doc_id % 4]}] for doc_id in ids}
        (tmp_path / name).mkdir()
        write(tmp_path / name / "corpus.jsonl", [paper(doc_id, phrase, at=doc_id % 4) for doc_id in ids])
        write(tmp_path / name / "claims_train.jsonl", [{"id": 1, "claim": toys.CLAIM, "evidence": evidence}])
    flags = ["--encoder", toy_nli, "--epochs", 4, "--adapter-rank", 0, "--learning-rate", 5e-3]
    command = ["train", "verisci", "--corpus", tmp_path / "a", tmp_path / "b", "--output", tmp_path / "model", *flags]
    assert cli.main(list(map(str, command))) == 0
    assert {"selector_macro_f1", "labeller_macro_f1"} <= json.loads(capsys.readouterr().out).keys()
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
