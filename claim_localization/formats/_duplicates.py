"""Merges the records that several databases give for one paper."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple

from claim_localization.formats._fields import DESCRIBING, place
from claim_localization.formats._spool import spooled
from claim_localization.records import Document, join_title

logger = logging.getLogger(__name__)


class _Keys(NamedTuple):
    """Digests, so that memory does not grow with the texts. Empty where a record has no such field."""

    doi: bytes
    title: bytes
    details: tuple[bytes, ...]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold())


def _keys(document: Document) -> _Keys:
    meta = document.meta

    def digest(value: object) -> bytes:  # One paper asked about two claims is two records.
        return blake2b(ascii((str(value), meta.get("claim"))).encode(), digest_size=12).digest() if value else b""

    details = [meta.get("pmid")]
    if len(document.title.split()) < 4:  # Many papers are called "Editorial" or "Reply".
        details += [
            meta.get("year"),
            _letters(meta.get("abstract", ""))[:60],
            _letters(str(meta.get("authors", "")))[:3],
        ]
    return _Keys(digest(meta.get("doi", "").lower()), digest(_letters(document.title)), tuple(map(digest, details)))


def _groups(keys: list[_Keys]) -> dict[int, list[int]]:
    """The positions of each paper's records, under the first of them. Two different DOIs are two papers."""
    by_doi: dict[bytes, list[int]] = {}
    by_title: dict[bytes, list[list[int]]] = {}
    groups = []
    for position in sorted(range(len(keys)), key=lambda position: not keys[position].doi):
        doi, title, details = keys[position]
        if doi:
            group = by_doi.setdefault(doi, [])
        else:
            alike = by_title.get(title, [])[-50:]  # Bounded, so that a thousand "Editorial"s stay quick.
            group = next((group for group in alike if all(_agree(details, keys[at].details) for at in group[:50])), [])
        if not group:
            groups.append(group)
        if title and (doi or not group):
            by_title.setdefault(title, []).append(group)
        group.append(position)
    return {min(group): sorted(group) for group in groups}


def _agree(ours: tuple[bytes, ...], theirs: tuple[bytes, ...]) -> bool:
    return all(one == other or not one or not other for one, other in zip(ours, theirs, strict=False))


def _merged(first: Document, others: list[Document]) -> Document:
    meta = dict(first.meta)
    for other in others:
        reason = "DOI" if meta.get("doi") and meta["doi"].lower() == other.meta.get("doi", "").lower() else "title"
        logger.info("Merged %s into %s (same %s): %r", place(other), place(first), reason, first.title[:70])
        meta |= {
            key: other.meta[key]
            for key in ("abstract", "doi", *DESCRIBING)
            if other.meta.get(key) and not meta.get(key)
        }
    meta["duplicates"] = [place(other) for other in others]
    title = first.title or next((other.title for other in others if other.title), "")
    if first.meta.get("abstract"):
        return replace(first, meta=meta)
    return Document(first.id, join_title(title, meta.get("abstract", "")), title, None, meta)


def deduplicated(documents: Iterable[Document]) -> Iterator[Document]:
    """The first record of each paper, with what it lacks filled in from the others."""
    keys = []

    def noted(document: Document) -> object:
        keys.append(_keys(document))
        return document.to_json()

    with spooled(map(noted, documents)) as spool:
        groups = _groups(keys)
        for position in sorted(groups):
            first, *others = (Document.from_json(spool[at]) for at in groups[position])
            yield _merged(first, others) if others else first
        logger.info("Merged %s duplicates; %s records remain.", f"{len(keys) - len(groups):,}", f"{len(groups):,}")
