import json
import runpy
import sys
from pathlib import Path

import pytest
from corpus_sources import CLAIMS, printed, refusal
from datasets import get_dataset_config_names, load_dataset
from huggingface_hub import DatasetCard

from claim_localization import registry
from claim_localization.files import write_jsonl

SCRIPTS = Path(__file__).parents[2] / "dataset_scripts"
SIZES = {
    "scifact": {None: (809, 300, 300), "corpus": (5183,), "pairs": (919, 339)},
    "sciark": {None: (720, 180, 100), "leave_out_sdg3": (560, 140, 300), "leave_out_sdg12": (758, 190, 52)},
    "abstrct": {None: (350, 50, 269)},
    "inas": {None: (721, 92, 141), "2022": (721, 92, 141)},
}


@pytest.mark.parametrize("name", registry.names("corpora"))
def test_each_script_builds_a_repository_that_loads_and_streams(name, data, tmp_path, monkeypatch):
    folder = str(tmp_path / name)
    monkeypatch.setattr(sys, "argv", ["script", "--output", folder, "--data-dir", str(data)])
    with pytest.raises(SystemExit, match="^0$"):
        runpy.run_path(str(SCRIPTS / f"{name}.py"), run_name="__main__")
    rows = load_dataset(folder, split="test").to_list()
    assert rows and rows == list(load_dataset(folder, split="test", streaming=True))
    card, builder = DatasetCard.load(Path(folder, "README.md")), registry.module("corpora", name, "corpus").Builder
    assert card.data.license == list(builder.LICENSE)
    assert builder.CITATION in card.text and f"test {len(rows)}" in card.text


def test_a_partial_copy_exports_what_it_has_and_says_what_it_lacks(data, tmp_path, capsys, caplog):
    printed(capsys, "corpus", "sciark", "--output", tmp_path / "out", "--data-dir", data)
    expected = {"fold1", *(f"leave_out_sdg{goal}" for goal in (3, 5, 7, 10, 12, 13))}
    assert set(get_dataset_config_names(str(tmp_path / "out"))) == expected
    assert "no files for fold2, fold3" in caplog.text


@pytest.mark.parametrize("claims", [[CLAIMS[0] | {"claim": "Changed."}, CLAIMS[1]], CLAIMS[1:]])
def test_an_export_made_again_never_gives_stale_rows(data, tmp_path, capsys, claims):
    for written in (CLAIMS, claims):
        write_jsonl(data / "scifact/claims_train.jsonl", written)
        printed(capsys, "corpus", "scifact", "--output", tmp_path / "out", "--data-dir", data)
        assert list(load_dataset(str(tmp_path / "out"))["train"]["claim"]) == [claim["claim"] for claim in written]


def test_an_export_never_deletes_the_users_files_nor_a_good_export(data, tmp_path, capsys):
    out = tmp_path / "out"
    command = ("corpus", "scifact", "--output", out, "--data-dir", data)
    printed(capsys, *command)
    (out / "notes.txt").write_text("mine")
    assert "holds notes.txt" in refusal(capsys, *command)
    (out / "notes.txt").unlink()
    (data / "scifact/claims_test.jsonl").unlink()
    assert "claims_test.jsonl: No such file" in refusal(capsys, *command)
    assert len(load_dataset(str(out), split="test")) == 1
    assert not list(tmp_path.glob(".draft*"))


def test_an_export_of_a_newer_format_is_refused(tmp_path, capsys):
    write_jsonl(tmp_path / "out/.claim-localization.json", [{"version": 2}])
    assert "format 2 needs a newer" in refusal(capsys, "corpus", "inas", "--output", tmp_path / "out")


@pytest.mark.parametrize("name", SIZES)
def test_the_real_corpora_have_their_sizes_and_every_span_slices_its_text(name, real_data, tmp_path, capsys):
    printed(capsys, "corpus", name, "--output", tmp_path / name, "--data-dir", real_data)
    for config, sizes in SIZES[name].items():
        splits = load_dataset(str(tmp_path / name), config)
        assert tuple(splits.num_rows.values()) == sizes
        rows = [row for split in splits.values() for row in split.to_list()]
        assert len({row["id"] for row in rows}) == sum(sizes)
        for row in rows:
            assert all(0 <= s["start"] <= s["end"] <= len(row["text"]) for s in row["evidence"] or ())
            sentences = [row["text"][span["start"] : span["end"]] for span in row["sentences"]]
            assert "".join("".join(sentences).split()) == "".join(row["text"].split())
        if (name, config) in (("inas", None), ("abstrct", None), ("sciark", None), ("scifact", "pairs")):
            last = list(splits.values())[-1].to_list()
            found = {r["id"]: [r["text"][s["start"] : s["end"]] for s in r["evidence"]] for r in last if r["evidence"]}
            assert found == {key: texts for key, texts in annotated_texts(name, real_data) if texts}


def annotated_texts(name, data):
    """The annotated passages of the last split, read straight from the source files."""
    if name == "inas":
        for key, marked in json.loads((data / "inas/annotations.json").read_text()).items():
            lines = (data / f"inas/abstracts_new/{int(key):03d}.txt").read_text("utf-8").split("\n")
            parts = zip(lines[:2], (marked["title annotations"], marked["abstract annotations"]), strict=True)
            yield key, [line[slice(*span["char_span"])] for line, spans in parts for span in spans.values()]
    elif name == "scifact":
        papers, claims = (
            map(json.loads, (data / f"scifact/{file}.jsonl").read_bytes().splitlines())
            for file in ("corpus", "claims_dev")
        )
        abstracts = {str(paper["doc_id"]): paper["abstract"] for paper in papers}
        for claim in claims:
            for doc, groups in claim["evidence"].items():
                yield f"{claim['id']}-{doc}", [abstracts[doc][at] for group in groups for at in group["sentences"]]
    else:
        file = "folds/fold1/test.json" if name == "sciark" else "AbstRCT/AbstRCT_test.json"
        for key, paper in json.loads((data / "sciark" / file).read_text("utf-8")).items():
            labelled = zip(paper["sentences"], paper["labels"], strict=True)
            yield key, [sentence for sentence, label in labelled if label not in (None, "NONE")]
