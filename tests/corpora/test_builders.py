import json
import shutil
import subprocess
import sys

import pytest
from corpus_sources import ABSTRACT, CLAIMS, PAPERS, TITLE, marked, write

from claim_localization import InputError, load_corpus, registry
from claim_localization.corpora import abstrct
from claim_localization.corpora._builder import SHARED_FEATURES
from claim_localization.corpora.scifact import pair_rows
from claim_localization.files import write_jsonl


@pytest.mark.parametrize("name", registry.names("corpora"))
def test_every_corpus_has_the_shared_features_from_its_folder_or_the_one_above(name, data):
    own = data / ("sciark/AbstRCT" if name == "abstrct" else name)
    above, inside = load_corpus(name, data_dir=data), load_corpus(name, data_dir=str(own))
    assert list(above) == ["train", "validation", "test"]
    for split, rows in above.items():
        assert {key: rows.features[key] for key in SHARED_FEATURES} == SHARED_FEATURES
        assert rows.to_list() == inside[split].to_list()


def test_pairs_have_grouped_rationales_and_cited_abstracts_without_evidence(data):
    first, second, third = load_corpus("scifact", "pairs", data)["validation"]
    assert (first["id"], first["claim_id"], first["doc_id"], first["labels"]) == ("1-10", 1, 10, ["SUPPORT"])
    assert first["text"] == "We poured 🍵 tea. Tea woke mice. Mice stayed awake."
    assert [text for text, _ in marked(first)] == ["Tea woke mice.", "We poured 🍵 tea.", "Mice stayed awake."]
    assert [span["group"] for span in first["evidence"]] == [0, 1, 1]
    assert marked(second) == [("Tea made moles sleep.", "CONTRADICT")]
    assert (third["id"], third["labels"], third["evidence"]) == ("2-20", ["NOT_ENOUGH_INFO"], [])


def test_claims_tell_unlabelled_from_no_evidence(data):
    claims = load_corpus("scifact", data_dir=data)
    (mixed, empty), (unlabelled,) = claims["train"], claims["test"]
    assert mixed["labels"] == ["CONTRADICT", "SUPPORT"]
    assert marked(mixed)[-1] == ("Tea made moles sleep.", "CONTRADICT")
    assert [span["group"] for span in mixed["evidence"]] == [0, 1, 1, 2]
    assert (empty["labels"], empty["evidence"], empty["rationales"]) == (["NOT_ENOUGH_INFO"], [], [])
    assert (unlabelled["labels"], unlabelled["evidence"], unlabelled["rationales"]) == (None, None, None)


def test_pair_rows_takes_any_data_in_the_format():
    papers = [{"doc_id": "a", "abstract": ["One.", "Two."]}]
    claims = [
        {"id": "x", "claim": "Two.", "evidence": {"a": [{"sentences": [1], "label": "REFUTE"}]}},
        {"id": "y", "claim": "Three.", "cited_doc_ids": ["a", "a"]},
    ]
    labelled, unlabelled = pair_rows(iter(papers), iter(claims))
    assert (labelled["id"], marked(labelled)) == ("x-a", [("Two.", "CONTRADICT")])
    assert (unlabelled["labels"], unlabelled["evidence"]) == (None, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cited_doc_ids": [99]}, "claims_dev.jsonl: claim 1: abstract 99 is not in the corpus"),
        ({"evidence": {"20": [{"sentences": [-1], "label": "SUPPORT"}]}}, "claim 1: abstract 20 has no sentence -1"),
        ({"evidence": {"20": [{"sentences": [0], "label": "MAYBE"}]}}, "claim 1: unknown label 'MAYBE'"),
        ({"evidence": {"20": [{"label": "SUPPORT"}]}}, "claim 1: no field 'sentences'"),
        ({"id": "first"}, "config pairs"),
    ],
)
def test_a_bad_claim_is_named(data, change, message):
    write_jsonl(data / "scifact/claims_dev.jsonl", [CLAIMS[0] | change])
    with pytest.raises(InputError, match=message):
        load_corpus("scifact", "pairs", data)


def test_a_repeated_abstract_is_refused():
    with pytest.raises(InputError, match="abstract 10: this doc_id occurs twice"):
        pair_rows(PAPERS * 2, CLAIMS)


def test_roles_keep_every_sentence_and_tell_empty_from_unannotated(data):
    labelled, empty = load_corpus("abstrct", data_dir=data)["test"]
    assert len(labelled["sentences"]) == 4
    assert (labelled["title"], labelled["domain"]) == ("Paper 2", "rct")
    assert marked(labelled) == [("Yields rose 9%.", "evidence"), ("Mulch helps.", "claim")]
    assert (empty["evidence"], empty["labels"]) == ([], None)


def test_a_domain_that_is_left_out_is_only_in_test(data):
    splits = load_corpus("sciark", "leave_out_sdg5", data)
    assert splits.num_rows == {"train": 8, "validation": 2, "test": 2}
    assert set(splits["test"]["domain"]) == {"sdg5"}
    assert "sdg5" not in {*splits["train"]["domain"], *splits["validation"]["domain"]}
    assert len({id for rows in splits.values() for id in rows["id"]}) == 12


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"t": {"sentences": ["A.", "B."], "labels": [None]}}, "record t: 1 labels for 2 sentences"),
        ({"t": {"sentences": ["A."], "labels": ["Aim"]}}, "record t: unknown label 'aim'"),
        ('{"t": ', "line 1: not valid JSON"),
        ({}, "no records for the test split"),
    ],
)
def test_a_bad_role_file_is_named(data, content, message):
    write(data / "sciark/AbstRCT/AbstRCT_test.json", content)
    with pytest.raises(InputError, match=message):
        load_corpus("abstrct", data_dir=data)


def test_inas_labels_and_spans(data):
    spans, empty, unannotated = load_corpus("inas", data_dir=data)["test"]
    assert (spans["id"], spans["text"], spans["doi"]) == ("2", f"{TITLE}\n{ABSTRACT}", "10.1000/2")
    assert (spans["labels"], spans["sub_labels"]) == (["Enemy release", "Resistance"], ["0-1", "1-2"])
    assert spans["definitions"] == ["Enemies stay home.", "Diversity protects."]
    assert marked(spans) == [("escape enemies", "hypothesis name"), ("fewer enemies", "hypothesis statement")]
    assert (empty["evidence"], unannotated["evidence"]) == ([], None)
    (old,) = load_corpus("inas", "2022", data)["train"]
    assert (old["labels"], old["sub_labels"], old["doi"]) == (["Enemy release"], ["0-1"], None)


def test_inas_takes_fetched_texts_and_attaches_spans_only_where_they_fit(data, caplog):
    shutil.rmtree(data / "inas/abstracts_new")
    for abstract, count in ((ABSTRACT, 2), (f"Aim: {ABSTRACT}", None), (ABSTRACT[:45], None)):
        write_jsonl(data / "inas/abstracts.jsonl", [{"id": 2, "abstract": abstract}, {"id": "3", "abstract": None}])
        fetched, missing, _ = load_corpus("inas", data_dir=data)["test"]
        assert fetched["text"] == f"{TITLE}\n{abstract}"
        assert (fetched["evidence"] and len(fetched["evidence"])) == count
        assert (missing["text"], missing["evidence"]) == ("", None)
    assert "4 of 5 INAS papers have labels but no text" in caplog.text
    assert "differs from the annotated one: 2" in caplog.text


@pytest.mark.parametrize("name", registry.names("corpora"))
def test_files_saved_on_windows_give_the_same_rows(name, data):
    clean = load_corpus(name, data_dir=data)["test"].to_list()
    for path in filter(lambda path: path.is_file(), data.rglob("*")):
        path.write_text(path.read_text("utf-8").rstrip("\n") + "\n", "utf-8-sig", newline="\r\n")
    assert load_corpus(name, data_dir=data)["test"].to_list() == clean


def test_edited_sources_never_give_stale_rows(data):
    path = data / "sciark/AbstRCT/AbstRCT_test.json"
    for word in ("Mulch", "Straw"):
        write(path, json.loads(path.read_text().replace("Mulch", word)))
        builder = abstrct.Builder(data_dir=data)
        builder.download_and_prepare()
        assert builder.as_dataset("test")[0]["text"].endswith(f"{word} helps.")
        assert load_corpus("abstrct", data_dir=data)["test"][0]["text"].endswith(f"{word} helps.")


@pytest.mark.parametrize(
    ("name", "config", "folder", "message"),
    [
        ("nope", None, "", "unknown corpus 'nope'; choose from abstrct, inas"),
        ("scifact", "nope", "", "no config 'nope'; choose from claims, corpus, pairs"),
        ("sciark", "fold2", "", "no files for fold2"),
        ("scifact", None, "inas", "no copy of SciFact; expected corpus.jsonl"),
        ("scifact", None, "absent", "no such folder"),
    ],
)
def test_a_wrong_request_says_what_is_there(data, name, config, folder, message):
    with pytest.raises(InputError, match=message):
        load_corpus(name, config, data / folder)


def test_the_package_and_the_metric_functions_import_without_datasets():
    code = (
        "import sys, claim_localization.corpora, claim_localization.evaluation.results, claim_localization.hub_metrics;"
        "print({'datasets', 'evaluate', 'torch'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
