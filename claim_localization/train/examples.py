"""Training examples, from rows in the shared features."""

import hashlib
import json
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from claim_localization import queries, segment
from claim_localization.encoding import check_size
from claim_localization.errors import InputError
from claim_localization.labels import as_verdict
from claim_localization.records import ROLES, VERDICTS, Document, Span, join_sentences, spans_from_json

Row = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Example:
    """`chance` is how likely an epoch is to use it; `teacher` holds logits [words, outputs] for the head to learn."""

    document: Document
    claim: str | None
    labels: tuple[str, ...]
    evidence: tuple[Span, ...] | None
    chance: float = 1.0
    teacher: np.ndarray | None = None

    @property
    def sentences(self) -> tuple[Span, ...]:
        return self.document.sentences or ()

    def evidence_in(self, sentence: Span) -> list[Span]:
        return [span for span in self.evidence or () if span.start < sentence.end and sentence.start < span.end]

    def only(self, kept: Sequence[int]) -> "Example":
        """With these sentences alone, and the evidence moved along."""
        old = [self.sentences[index] for index in kept]
        text, new = join_sentences(self.document.text[sentence.start : sentence.end] for sentence in old)
        moved = tuple(
            replace(
                span, start=max(span.start, a.start) - a.start + b.start, end=min(span.end, a.end) - a.start + b.start
            )
            for a, b in zip(old, new, strict=True)
            for span in self.evidence_in(a)
        )
        document = replace(self.document, text=text, sentences=new)
        return replace(self, document=document, evidence=None if self.evidence is None else moved)


def _listed(value: Any) -> list[Any] | None:
    """A list as it is, or from a table's cell: JSON, or names between semicolons or bars."""
    if isinstance(value, str):
        return json.loads(value) if value.lstrip().startswith("[") else re.findall(r"[^;|\s](?:[^;|]*[^;|\s])?", value)
    return None if value is None else list(value) if isinstance(value, Iterable) else [value]


def _labels(row: Row, kind: str) -> tuple[str, ...]:
    labels = _listed(row.get("labels", row.get("label")))
    if kind == "sentences":
        return ()
    if labels is None:
        raise InputError(f"no `labels`; it has {', '.join(key for key, value in row.items() if value is not None)}")
    if kind == "labels":
        return tuple(map(str, labels))
    if len(labels) != 1 or not (verdict := as_verdict(labels[0])):
        raise InputError(f"a pair needs one label out of {', '.join(VERDICTS)}, but has {labels}")
    return (verdict,)


def _role_spans(row: Row, document: Document, evidence: tuple[Span, ...] | None) -> tuple[Span, ...]:
    """Roles come as evidence spans, or as one label for each sentence."""
    if evidence is None:
        labels, sentences = _listed(row.get("labels")) or [], document.sentences or ()
        if len(labels) != len(sentences):
            raise InputError(f"needs `evidence` spans, or {len(sentences)} `labels`, one for each sentence")
        evidence = tuple(replace(sentence, label=label) for sentence, label in zip(sentences, labels, strict=True))
    evidence = tuple(replace(span, label=str(span.label).lower()) for span in evidence)
    if unknown := {span.label for span in evidence} - set(ROLES):
        raise InputError(f"unknown role {unknown.pop()!r}; choose from {', '.join(ROLES)}")
    return tuple(span for span in evidence if span.label != "none")


def example_of(row: Row, kind: str) -> Example:
    try:
        cells = {
            key: _listed(row[key]) if row[key] else None
            for key in ("sentences", "evidence")
            if isinstance(row.get(key), str)
        }
        row = {**row, **cells}
        document = queries.document_of(row)
        check_size(document.text)
        if not document.text.strip():
            raise InputError("has no text")
        if document.sentences is None:
            document = replace(document, sentences=segment.sentences(document.text))
        evidence = spans_from_json(row.get("evidence"))
        if any(span.end > len(document.text) for span in evidence or ()):
            raise InputError("an evidence span ends beyond the text")
        if kind == "pairs" and not str(row.get("claim") or "").strip():
            raise InputError("a pair needs a `claim`")
        evidence = _role_spans(row, document, evidence) if kind == "sentences" else evidence
        claim = str(row["claim"]) if kind == "pairs" else None
        return Example(document, claim, _labels(row, kind), evidence)
    except (ValueError, KeyError, TypeError) as error:
        cause = error if isinstance(error, InputError) else f"malformed labels or spans ({error!r})"
        raise InputError(f"record {row.get('id')}: {cause}") from None


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in case, spacing or punctuation."""
    return hashlib.sha256(re.sub(r"[\W_]+", "", text.casefold()).encode("utf-8", "replace")).hexdigest()


def held_out(examples: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """Split off about `share` for validation, keeping together examples that share a text or a claim.

    The split does not depend on the run's seed, so that runs can be compared on it.
    """
    ids: dict[Any, int] = {}
    texts = [ids.setdefault(fingerprint(example.document.text), len(ids)) for example in examples]
    claims = [
        ids.setdefault((e.claim,), len(ids)) if e.claim else text for e, text in zip(examples, texts, strict=True)
    ]
    links = coo_array((np.ones(len(texts)), (texts, claims)), shape=(len(ids), len(ids)))
    groups = connected_components(links, directed=False)[1][texts]
    if np.bincount(groups).max() > len(examples) / 2:  # A few claims, asked of every text, link everything.
        groups = np.array(texts)
    order = sorted(set(groups.tolist()))
    random.Random(0).shuffle(order)
    chosen = np.isin(groups, order[: round(share * len(order))])
    return [examples[i] for i in np.flatnonzero(~chosen)], [examples[i] for i in np.flatnonzero(chosen)]


def with_evidence_share(examples: Sequence[Example], share: float, seed: int) -> list[Example]:
    """Forget the evidence of all but a random `share` of the examples."""
    kept = set(random.Random(seed).sample(range(len(examples)), round(share * len(examples))))
    return [example if index in kept else replace(example, evidence=None) for index, example in enumerate(examples)]
