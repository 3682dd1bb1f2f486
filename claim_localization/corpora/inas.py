"""INAS: invasion biology papers, the hypotheses that they address, and where fifty of them say so."""

import json
import logging
from pathlib import Path
from typing import Any

from datasets import List

from claim_localization import segment
from claim_localization.corpora._builder import STRING, CorpusBuilder, configs
from claim_localization.corpora._download import Origin
from claim_localization.corpora._rows import Row, make_row, read_keyed_json, read_text
from claim_localization.errors import InputError, reading
from claim_localization.files import read_jsonl
from claim_localization.records import Span, join_title

logger = logging.getLogger(__name__)

SPLIT_FILES = {"train": "train_set_indices.txt", "validation": "val_set_indices.txt", "test": "test_set_indices.txt"}
HOW_TO_GET_TEXTS = (
    "Give as data_dir (--data-dir) a folder that holds abstracts_new/NNN.txt, or make one by DOI: "
    "`claim-localization corpus inas --output inas`, then "
    "`claim-localization fetch inas/papers.jsonl --output texts/abstracts.jsonl`, and give texts."
)


def _is_word(text: str, start: int, end: int) -> bool:
    """Whether the offsets hold no white space and cut no word in two."""
    word = text[start:end]
    cuts = any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end))
    return end <= len(text) and word.split() == [word] and not cuts


def _spans(annotation: dict[str, Any], title: str, abstract: str) -> list[Span] | None:
    """The annotated spans, or None if this copy of the text differs from the one that was annotated."""
    spans = []
    for part, text, shift in (("title", title, 0), ("abstract", abstract, len(title) + 1)):
        for marked in annotation[f"{part} annotations"].values():
            if not all(_is_word(text, *map(int, word["char_index"].split("-"))) for word in marked["words"]):
                return None
            start, end = marked["char_span"]
            spans.append(Span(shift + start, shift + end, marked["type"]))
    return spans


def _read_hypotheses(path: Path) -> dict[str, tuple[str, str]]:
    """Each hypothesis's name and definition, by the digit that starts its sub-labels."""
    lines = [line.split("\t") for line in read_text(path).split("\n") if line.strip()]
    with reading(path):
        return {digit.strip(): (name, definition) for name, definition, digit in lines}


def _read_abstracts(folder: Path) -> dict[int, str]:
    """Abstracts by paper number. The annotated copies in abstracts_new/ win over fetched ones."""
    abstracts, fetched = {}, folder / "abstracts.jsonl"
    for row in read_jsonl(fetched) if fetched.exists() else ():
        with reading(f"{fetched}, record {row.get('id')}"):
            abstracts[int(row["id"])] = row["abstract"] or ""
    for path in folder.glob("abstracts_new/[0-9]*.txt"):
        lines = read_text(path).split("\n")
        with reading(path):
            if len(lines) < 2:
                raise InputError("expected the title and the abstract on a line each")
            abstracts[int(path.stem)] = lines[1]
    return abstracts


class Builder(CorpusBuilder):
    TITLE = "INAS"
    DESCRIPTION = (
        "954 invasion biology papers, labelled with the hypotheses that they address. `labels` holds the hypotheses' "
        "names, `definitions` their definitions, and `sub_labels` finer codes whose first digit is the hypothesis. "
        "Fifty test papers have `evidence` spans, labelled by the kind of statement. `text` is the title, a newline "
        f"and the abstract; it is empty where no abstract was supplied. {HOW_TO_GET_TEXTS}"
    )
    HOMEPAGE = "https://github.com/inas-argumentation/inas-abstracts"
    CITATION = """@inproceedings{brinner-etal-2022-linking,
  title = {Linking a Hypothesis Network From the Domain of Invasion Biology to a Corpus of Scientific Abstracts:
           The {INAS} Dataset},
  author = {Brinner, Marc and Heger, Tina and Zarrie{\\ss}, Sina},
  booktitle = {Proceedings of the first Workshop on Information Extraction from Scientific Publications},
  year = {2022}
}"""
    SHAREABLE = "without texts"
    LICENSE = ("other",)
    TERMS = "Publishers hold the copyright of the abstracts: never upload a copy that holds them."
    ORIGIN = Origin.github(
        "inas-argumentation/inas-abstracts",
        "c1a39f0adebd894e7ef9157888c785aabfa0b239",
        "data",
        *("hypotheses.tsv", "annotations.json", "dataset/*.tsv", *SPLIT_FILES.values()),
    )
    REVISED_ORIGIN = Origin.github(
        "inas-argumentation/Ontology_Pretraining",
        "c8b4f41cb0070b1b075525a5edb7aaa00d8a5704",
        "data/datasets/INAS_dataset",
        "dataset_new/*.tsv",
    )
    FOLDERS = ("inas", "data")
    MARKERS = ("hypotheses.tsv", "abstracts_new", "abstracts.jsonl")
    BUILDER_CONFIGS = configs({"revised": "The revised labels, which later papers use", "2022": "The labels of 2022"})

    def own_features(self) -> dict[str, Any]:
        return {"definitions": List(STRING), "sub_labels": List(STRING), "doi": STRING, "url": STRING}

    def read_splits(self) -> dict[str, list[Row]]:
        hypotheses = _read_hypotheses(self._path("hypotheses.tsv"))
        annotations = read_keyed_json(self._path("annotations.json"))
        abstracts = _read_abstracts(self.local) if self.local else {}
        splits = {
            split: [
                self._row(n, abstracts.get(n, ""), hypotheses, annotations.get(str(n))) for n in self._numbers(file)
            ]
            for split, file in SPLIT_FILES.items()
        }
        rows = [row for rows in splits.values() for row in rows]
        if missing := sum(not row["text"] for row in rows):
            logger.warning("%d of %d INAS papers have labels but no text. %s", missing, len(rows), HOW_TO_GET_TEXTS)
        if moved := [row["id"] for row in rows if row["text"] and row["id"] in annotations and row["evidence"] is None]:
            logger.warning("No spans for INAS papers whose text differs from the annotated one: %s", ", ".join(moved))
        return splits

    def extra_files(self) -> dict[str, list[Row]]:
        papers = {n: self._paper(n) for file in SPLIT_FILES.values() for n in self._numbers(file)}
        rows = [{"id": str(n), "title": papers[n]["title"], "doi": papers[n]["doi"]} for n in sorted(papers)]
        return {"papers.jsonl": rows}

    def _path(self, name: str) -> Path:
        """`data_dir` may hold the texts alone, so whatever else it lacks is downloaded."""
        if self.local and (self.local / name).exists():
            return self.local / name
        return self.download(self.REVISED_ORIGIN if name == "dataset_new" else self.ORIGIN) / name

    def _numbers(self, file: str) -> list[int]:
        numbers = read_text(self._path(file)).replace(",", " ").split()
        with reading(self._path(file)):
            return [int(number) for number in numbers]

    def _paper(self, number: int) -> dict[str, Any]:
        path = self._path("dataset_new" if self.config.name == "revised" else "dataset") / f"{number:03d}.tsv"
        fields = read_text(path).rstrip("\n").split("\t")
        with reading(path):
            doi, title, url, codes = fields
            sub_labels = sorted(set(json.loads(codes)))
        return {"title": title, "doi": None if doi in ("", "None") else doi, "url": url, "sub_labels": sub_labels}

    def _row(
        self, number: int, abstract: str, hypotheses: dict[str, tuple[str, str]], annotation: dict[str, Any] | None
    ) -> Row:
        paper = self._paper(number)
        title = paper.pop("title")
        text = join_title(title, abstract) if abstract else ""
        with reading(f"INAS paper {number}"):
            digits = sorted({code[0] for code in paper["sub_labels"]})
            if unknown := set(digits) - set(hypotheses):
                raise InputError(f"hypotheses.tsv has no hypothesis {min(unknown)}")
            labels, definitions = ([hypotheses[digit][part] for digit in digits] for part in (0, 1))
            spans = _spans(annotation, title, abstract) if annotation and abstract else None
        sentences = segment.sentences(text)
        return make_row(number, title, text, sentences, labels=labels, evidence=spans, definitions=definitions, **paper)
