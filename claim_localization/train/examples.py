"""Training examples, from rows in the shared features."""

import hashlib
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from claim_localization.corpora._open import own_row
from claim_localization.encoding import check_size
from claim_localization.errors import InputError, reading
from claim_localization.evaluation.roles import role_named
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


def example_of(given: Row, kind: str) -> Example:
    with reading(f"record {given.get('id')}"):
        row = own_row({"id": None, **given})
        check_size(row["text"])
        if not row["text"].strip():
            raise InputError("has no text")
        document = Document(given.get("id"), row["text"], row["title"], spans_from_json(row["sentences"]))
        evidence, labels = spans_from_json(row["evidence"]), row["labels"]
        if kind == "sentences":
            if evidence is None:
                raise InputError(
                    f"needs `evidence` spans, or `labels` out of {', '.join(ROLES)}, one for each sentence"
                )
            return Example(document, None, (), tuple(replace(span, label=role_named(span.label)) for span in evidence))
        if labels is None and not isinstance(given.get("labels", given.get("label")), str):  # A blank cell is no label.
            raise InputError(f"no `labels`; it has {', '.join(key for key in given if given[key] is not None)}")
        if kind == "labels":
            return Example(document, None, tuple(labels or ()), evidence)
        if not isinstance(row["claim"], str) or not row["claim"].strip():
            raise InputError("a pair needs a `claim`")
        if len(labels or ()) != 1 or labels[0] not in VERDICTS:
            raise InputError(f"a pair needs one label out of {', '.join(VERDICTS)}, but has {labels}")
        return Example(document, row["claim"], tuple(labels), evidence)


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
    return list(compress(examples, ~chosen)), list(compress(examples, chosen))


def with_evidence_share(examples: Sequence[Example], share: float, seed: int) -> list[Example]:
    """Forget the evidence of all but a random `share` of the examples."""
    kept = set(random.Random(seed).sample(range(len(examples)), round(share * len(examples))))
    return [example if index in kept else replace(example, evidence=None) for index, example in enumerate(examples)]
