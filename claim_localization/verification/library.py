"""The abstracts to verify against, from files, rows or Documents, each under an id of its own."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from claim_localization import formats, queries
from claim_localization.encoding import check_size
from claim_localization.errors import InputError
from claim_localization.records import Document

logger = logging.getLogger(__name__)
MAX_DOCUMENTS = 1_000_000  # The library and its index are held in memory.


def _from_row(row: Any, number: int) -> Document:
    if not isinstance(row, Mapping):
        raise InputError(f"corpus record {number}: expected a dict or a file's path, found {type(row).__name__}")
    own = next((row[key] for key in ("doc_id", "id", "_id") if row.get(key) is not None), number)
    if not isinstance(row.get("abstract"), str) and isinstance(row.get("abstract"), Iterable):
        row = {**row, "abstract": None, "sentences": list(row["abstract"])}  # SciFact's format.
    try:
        return replace(queries.document_of(row), id=own, meta={"doi": formats.find_doi(row.get("doi"))})
    except InputError as error:
        raise InputError(f"corpus record {own}: {error}") from None


def _documents(corpus: Any) -> Iterator[Document]:
    if isinstance(corpus, str | os.PathLike):
        corpus = [corpus]
    elif hasattr(corpus, "itertuples"):
        corpus = queries.table_rows(corpus)
    elif isinstance(corpus, Mapping):
        if not all(hasattr(split, "features") for split in corpus.values()):
            raise InputError("the corpus is a single dict; give a list of them, a Dataset or a file")
        corpus = (row for split in corpus.values() for row in split)  # A DatasetDict.
    paths = []
    for number, item in enumerate(corpus, 1):
        if isinstance(item, str | os.PathLike):
            paths.append(item)
        else:
            yield item if isinstance(item, Document) else _from_row(item, number)
    yield from formats.read_documents(paths)


def _some(ids: list[str]) -> str:
    return ", ".join(ids[:5]) + (f" and {len(ids) - 5:,} more" if len(ids) > 5 else "")


def read_library(corpus: Any) -> dict[str, Document]:
    """The documents by id, as a string.

    Exports overlap, and each numbers its records from 1. So a record that comes again is kept once, and another text
    under a taken id is kept as "ID (2)". Both are logged.
    """
    library: dict[str, Document] = {}
    texts_of: dict[str, set[tuple[str, str]]] = {}
    repeated, renamed = [], []
    for document in _documents(corpus):
        try:
            check_size(document.text)
        except InputError as error:
            raise InputError(f"{formats.place(document)}: {error}") from None
        given, new_id = str(document.id), document.id
        texts = texts_of.setdefault(given, set())
        if (document.title, document.text) in texts:
            repeated.append(given)
            continue
        texts.add((document.title, document.text))
        if given in library:
            new_id = next(name for n in count(max(len(texts), 2)) if (name := f"{given} ({n})") not in library)
            renamed.append(new_id)
        # An export's other fields can outweigh its text, and no verdict needs them.
        library[str(new_id)] = replace(document, id=new_id, meta={"doi": document.meta.get("doi") or ""})
        if len(library) > MAX_DOCUMENTS:
            raise InputError(f"the corpus has more than the limit of {MAX_DOCUMENTS:,} records")
    if not library:
        raise InputError("the corpus is empty")
    if repeated:
        logger.warning("Records that occur again with the same id and text are kept once: %s", _some(repeated))
    if renamed:
        logger.warning("Different records have the same id, so the later ones are called %s", _some(renamed))
    return library
