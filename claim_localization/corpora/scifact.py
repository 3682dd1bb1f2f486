"""SciFact: scientific claims, and abstracts whose rationale sentences support or contradict them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from datasets import List, Value

from claim_localization.corpora._builder import INTEGER, STRING, CorpusBuilder, configs
from claim_localization.corpora._download import Origin
from claim_localization.corpora._rows import Row, make_row
from claim_localization.errors import InputError, reading
from claim_localization.evaluation.scifact import verdict_named
from claim_localization.files import read_jsonl
from claim_localization.records import NOT_ENOUGH_INFO, Span, join_sentences

SPLIT_FILES = {"train": "claims_train.jsonl", "validation": "claims_dev.jsonl", "test": "claims_test.jsonl"}


def _documents(corpus_rows: Iterable[Mapping[str, Any]]) -> dict[str, Row]:
    documents = {}
    for number, paper in enumerate(corpus_rows, 1):
        with reading(f"abstract {paper.get('doc_id', f'number {number}')}"):
            if isinstance(paper["abstract"], str):
                raise InputError("`abstract` must be a list of sentences")
            if str(paper["doc_id"]) in documents:
                raise InputError("this doc_id occurs twice")
            text, sentences = join_sentences(paper["abstract"])
            own = {"doc_id": paper["doc_id"], "structured": paper.get("structured")}
            documents[str(paper["doc_id"])] = make_row(
                paper["doc_id"], paper.get("title") or "", text, sentences, **own
            )
    return documents


def _pair(claim: Mapping[str, Any], document: Row) -> Row:
    sentences = [Span.from_json(span) for span in document["sentences"]]
    labels, evidence = None, None
    if claim.get("evidence") is not None:
        evidence = []
        for group, rationale in enumerate(claim["evidence"].get(document["id"], [])):
            for index in rationale["sentences"]:
                if not 0 <= index < len(sentences):
                    raise InputError(f"abstract {document['id']} has no sentence {index}")
                evidence.append(replace(sentences[index], label=verdict_named(rationale["label"]), group=group))
        labels = [str(evidence[0].label) if evidence else NOT_ENOUGH_INFO]
    head = (f"{claim['id']}-{document['id']}", document["title"], document["text"], sentences)
    own = {"claim_id": claim["id"], "doc_id": document["doc_id"]}
    return make_row(*head, claim=claim["claim"], labels=labels, evidence=evidence, **own)


def _pairs(claim: Mapping[str, Any], documents: dict[str, Row]) -> list[Row]:
    with reading(f"claim {claim.get('id')}"):
        cited = dict.fromkeys(map(str, [*(claim.get("cited_doc_ids") or ()), *(claim.get("evidence") or ())]))
        if missing := [doc_id for doc_id in cited if doc_id not in documents]:
            raise InputError(f"abstract {missing[0]} is not in the corpus")
        return [_pair(claim, documents[doc_id]) for doc_id in cited]


def pair_rows(corpus_rows: Iterable[Mapping[str, Any]], claim_rows: Iterable[Mapping[str, Any]]) -> list[Row]:
    """One row for each claim and each abstract that it cites or has evidence in, from any data in SciFact's format.

    A cited abstract without evidence is NOT_ENOUGH_INFO. A claim without an `evidence` key stays unlabelled.
    """
    documents = _documents(corpus_rows)
    return [pair for claim in claim_rows for pair in _pairs(claim, documents)]


def _claim_row(claim: Mapping[str, Any], documents: dict[str, Row]) -> Row:
    """The claim's text is its cited abstracts, one a line, so that its evidence has offsets like any other row's."""
    pairs, sentences, at, groups = _pairs(claim, documents), [], 0, 0
    evidence: list[Span] = []
    for pair in pairs:
        sentences += [Span(at + span["start"], at + span["end"]) for span in pair["sentences"]]
        for span in pair["evidence"] or ():
            evidence.append(Span(at + span["start"], at + span["end"], span["label"], group=groups + span["group"]))
        at, groups = at + len(pair["text"]) + 1, len({span.group for span in evidence})
    with reading(f"claim {claim.get('id')}"):
        head = (claim["id"], "", "\n".join(pair["text"] for pair in pairs), sentences)
        row = make_row(*head, claim=claim["claim"], cited_doc_ids=claim.get("cited_doc_ids"), rationales=None)
        if claim.get("evidence") is None:
            return row
        rationales = [
            {"doc_id": int(doc_id), "label": verdict_named(found["label"]), "sentences": found["sentences"]}
            for doc_id, rationales in claim["evidence"].items()
            for found in rationales
        ]
        labels = sorted({str(span.label) for span in evidence}) or [NOT_ENOUGH_INFO]
        return row | make_row(*head, claim=claim["claim"], labels=labels, evidence=evidence, rationales=rationales)


class Builder(CorpusBuilder):
    TITLE = "SciFact"
    DESCRIPTION = (
        "Expert-written scientific claims, and abstracts whose rationale sentences support or contradict them. "
        "Evidence spans of one `group` make one rationale. The test claims are unlabelled."
    )
    HOMEPAGE = "https://github.com/allenai/scifact"
    CITATION = """@inproceedings{wadden-etal-2020-fact,
  title = {Fact or Fiction: Verifying Scientific Claims},
  author = {Wadden, David and Lin, Shanchuan and Lo, Kyle and Wang, Lucy Lu and van Zuylen, Madeleine and
            Cohan, Arman and Hajishirzi, Hannaneh},
  booktitle = {Proceedings of the 2020 Conference on Empirical Methods in Natural Language Processing (EMNLP)},
  year = {2020}
}"""
    SHAREABLE = "all"
    LICENSE = ("cc-by-4.0", "odc-by")
    TERMS = "The claims and their evidence are under CC BY 4.0, and the abstracts under ODC-By 1.0."
    ORIGIN = Origin(
        "https://scifact.s3-us-west-2.amazonaws.com/release/latest/data.tar.gz",
        "",
        ("corpus.jsonl", *SPLIT_FILES.values()),
    )
    FOLDERS = ("scifact", "data", "scifact/data")
    MARKERS = ("corpus.jsonl",)
    BUILDER_CONFIGS = configs(
        {
            "claims": "One row for each claim; `text` is its cited abstracts, one a line",
            "corpus": "One row for each abstract",
            "pairs": "One row for each claim and cited abstract; those without evidence are NOT_ENOUGH_INFO",
        }
    )

    def own_features(self) -> dict[str, Any]:
        rationale = {"doc_id": INTEGER, "label": STRING, "sentences": List(INTEGER)}
        return {
            "claims": {"cited_doc_ids": List(INTEGER), "rationales": List(rationale)},
            "corpus": {"doc_id": INTEGER, "structured": Value("bool")},
            "pairs": {"claim_id": INTEGER, "doc_id": INTEGER},
        }[self.config.name]

    def read_splits(self) -> dict[str, list[Row]]:
        path = self.source() / "corpus.jsonl"
        papers = list(read_jsonl(path))
        with reading(path):
            documents = _documents(papers)
        if self.config.name == "corpus":
            return {"train": list(documents.values())}
        splits = {}
        for split, file in SPLIT_FILES.items():
            if (self.config.name, split) == ("pairs", "test"):  # Test claims cite no abstracts.
                continue
            claims = list(read_jsonl(self.source() / file))
            with reading(self.source() / file):
                if self.config.name == "claims":
                    splits[split] = [_claim_row(claim, documents) for claim in claims]
                else:
                    splits[split] = [pair for claim in claims for pair in _pairs(claim, documents)]
        return splits
