import doctest
import json
import socket
from pathlib import Path

import corpus_sources
import evaluate
import numpy as np
import pytest

from claim_localization import InputError, load_corpus, load_metric, metric_path, registry
from claim_localization.files import read_jsonl
from claim_localization.hub_metrics import _folder

FOLDER = Path(__file__).parents[2] / "metrics"
NAMES = registry.names("hub_metrics")


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **options: pytest.fail("used the network"))


@pytest.mark.parametrize("name", NAMES)
def test_each_card_s_example_holds_for_the_folder_and_for_the_package(name):
    card = (FOLDER / name / "README.md").read_text("utf-8").replace("```", "")
    for path in (str(FOLDER / name), metric_path(name)):
        metric = evaluate.load(path)
        example = doctest.DocTestParser().get_doctest(card, {"metric": metric}, name, None, 0)
        failed, attempted = doctest.DocTestRunner().run(example)
        assert (metric.name, failed) == (name, 0) and attempted


@pytest.mark.parametrize("name", NAMES)
def test_the_folders_are_what_the_package_would_write(name):
    assert (FOLDER / name / "README.md").read_text("utf-8") == _folder.card(name, f"metrics/{name}")
    assert (FOLDER / name / f"{name}.py").read_text("utf-8") == _folder.script(name)


def test_word_metrics_combine_and_take_arrays_in_batches():
    names = ["auprc", "iou_f1", "precision_at_k", "token_f1"]
    combined = evaluate.combine([metric_path(name) for name in names])
    combined.add_batch(predictions=np.array([[0.99999999, 1.0]]), references=np.array([[False, True]]))
    combined.add_batch(predictions=[[0.3, 0.1]], references=[[0, 1]])
    result = combined.compute()
    assert [result.get(name, result.get(f"{name}_{name}")) for name in ("auprc", "precision_at_k")] == [0.75, 0.5]


@pytest.mark.parametrize(
    ("name", "predictions", "references", "message"),
    [
        ("iou_f1", [[0.5, None]], [[1, 0]], "without NaN or None"),
        ("auprc", [[0.5, 0.1]], [[0.7, 1]], "must be 0 or 1"),
        ("token_f1", [[0.5]], [[1, 0]], "1 word scores for 2 references"),
        ("token_f1", [[0.5]], [[1], [1]], "Mismatch in the number"),
        ("precision_at_k", [], [], "nothing to score"),
        ("faithfulness", [[0.5]], [["a"]], "needs classifier="),
        ("scifact", [{"id": 1, "evidence": {}}], [{"id": 2, "evidence": {}}], "is for claim 1, not for 2"),
        ("scifact", [{"id": 1, "evidence": {}}], [{"id": 1, "claim": "A."}], "unlabelled"),
    ],
)
def test_bad_input_is_an_error_and_not_a_number(name, predictions, references, message):
    with pytest.raises(ValueError, match=message):
        load_metric(name).compute(predictions=predictions, references=references)


def test_an_unknown_metric_lists_the_known():
    with pytest.raises(InputError, match="unknown metric 'bleu'; choose from .*auprc"):
        load_metric("bleu")


def test_scifact_takes_the_corpus_s_rows_one_at_a_time(tmp_path, monkeypatch):
    corpus_sources.isolate_cache(monkeypatch, tmp_path / "cache")
    corpus_sources.scifact(tmp_path)
    metric = load_metric("scifact")
    for row in load_corpus("scifact", data_dir=tmp_path)["validation"]:
        found = {20: {"label": "CONTRADICT", "sentences": np.array([1])}}
        metric.add(prediction={"id": int(row["id"]), "evidence": found}, reference=row)
    result = metric.compute()
    assert (result["scifact"], result["sentence_label_recall"]) == (0.5, 0.25)


def test_scifact_reproduces_the_twelve_official_values(real_data):
    folder = real_data / "scifact-scoring"
    predictions, references = (list(read_jsonl(folder / f"{name}_small.jsonl")) for name in ("predictions", "gold"))
    expected = json.loads((folder / "expected_metrics_small.json").read_text())
    result = load_metric("scifact").compute(predictions=predictions, references=references)
    assert len(expected) == 12
    assert result == pytest.approx(expected | {"scifact": expected["abstract_rationalized_f1"]}, abs=1e-12)
