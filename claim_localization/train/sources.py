"""Training data by name or by path."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from claim_localization import queries, registry, segment
from claim_localization.corpora import load_corpus
from claim_localization.corpora._open import file_rows, open_corpus, own_row
from claim_localization.errors import InputError
from claim_localization.files import read_jsonl
from claim_localization.records import Document, join_sentences
from claim_localization.train.examples import Row, example_of, fingerprint

logger = logging.getLogger(__name__)


@dataclass
class Data:
    """`library` holds abstracts to retrieve hard negatives from; `described` has a line for each source."""

    train: list[Row] = field(default_factory=list)
    validation: list[Row] = field(default_factory=list)
    test: list[Row] = field(default_factory=list)
    library: list[Document] = field(default_factory=list)
    described: list[str] = field(default_factory=list)


def _library(papers: Any) -> list[Document]:
    return [queries.document_of(paper) for paper in papers]


def _from_splits(splits: Any, about: str) -> Data:
    rows = (list(splits.get(name, ())) for name in ("train", "validation", "test"))
    return Data(next(rows), next(rows), next(rows), described=[about])


def _named(name: str, config: str | None, data_dir: str | Path | None) -> Data:
    builder = registry.module("corpora", name, "corpus").Builder
    about = f"[{builder.TITLE}]({builder.HOMEPAGE}). {builder.TERMS}"
    if name != "scifact":
        data = _from_splits(load_corpus(name, config, data_dir), about)
        if not any(row["sentences"] for row in data.train):
            raise InputError(f"the texts of {name} are not distributed; give the folder that holds them as --data-dir")
        return data
    # SciFact's dev claims are what results are reported on, so they choose nothing.
    pairs, library = list(load_corpus(name, "pairs", data_dir)["train"]), load_corpus(name, "corpus", data_dir)["train"]
    return Data(pairs, library=_library(library), described=[about])


def _scifact_folder(folder: Path) -> Data:
    from claim_localization.corpora.scifact import pair_rows

    papers = list(read_jsonl(folder / "corpus.jsonl"))
    rows = pair_rows(papers, read_jsonl(folder / "claims_train.jsonl"))
    joined = (join_sentences(paper["abstract"]) for paper in papers)
    library = [
        Document(p["doc_id"], text, p.get("title") or "", spans)
        for p, (text, spans) in zip(papers, joined, strict=True)
    ]
    return Data(list(rows), library=library, described=[f"`{folder.name}`, in SciFact's format"])


def _one(source: str, data_dir: str | Path | None) -> Data:
    name, _, config = source.partition(":")
    if name in registry.names("corpora"):
        return _named(name, config or None, data_dir)
    path = Path(source)
    if path.is_file():
        rows: list[Row] = [{"id": number} | row for number, row in enumerate(file_rows(path), 1)]
        return Data(rows, described=[f"`{path.name}`"])
    if (path / "corpus.jsonl").exists():
        return _scifact_folder(path)
    return _from_splits(open_corpus(name, config or None), f"`{Path(name).name}`")


def _signs(row: Row) -> set[str]:
    """What identifies a paper across corpora, which differ in their headings: its text, and a title of some length."""
    paper = own_row(row)
    title = paper["title"].removeprefix("Title:")
    return {fingerprint(paper["text"])} | ({fingerprint(title)} if len(segment.words(title)) > 6 else set())


def load(sources: Sequence[str], kind: str, data_dir: str | Path | None = None, validation: Sequence[str] = ()) -> Data:
    """Merge sources: `NAME[:CONFIG]`, a table, a folder in SciFact's format, or an exported `FOLDER[:CONFIG]`."""
    merged = Data()
    for source in sources:
        data = _one(source, data_dir)
        try:
            for row in data.train + data.validation:
                example_of(row, kind)
        except InputError as error:
            raise InputError(f"{source}, {error}") from None
        for name, values in vars(data).items():
            getattr(merged, name).extend(values)
    if validation:
        merged.validation = load(validation, kind, data_dir).train
    return merged if kind == "pairs" or not merged.test else without(merged, merged.test)


def without(data: Data, test: Sequence[Row]) -> Data:
    """Leave out of training and validation the papers that also occur in `test`."""
    tested = {sign for row in test for sign in _signs(row)}
    train, validation = ([row for row in rows if not _signs(row) & tested] for rows in (data.train, data.validation))
    if removed := len(data.train) + len(data.validation) - len(train) - len(validation):
        logger.warning("Left out %d record(s) that also occur in a test split.", removed)
    return replace(data, train=train, validation=validation)
