"""What an annotation project is made of, apart from any tool's file format."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from claim_localization import segment
from claim_localization.records import Annotation, Document, Span

logger = logging.getLogger(__name__)

ROLES_JOB, HYPOTHESES_JOB, CLAIMS_JOB = JOBS = ("roles", "hypotheses", "claims")
RATIONALE = "rationale"
# What a task carries in its document's `meta`, to Label Studio and back.
META = ("domain", "hypotheses", "citance", "claim")


@dataclass
class Task:
    """One text and what each annotator (`source`) made of it. `ruling` is an adjudicator's, and overrides them.

    In the claims job, an annotation's `target` is the rewritten claim and its `label` the verdict.
    """

    document: Document
    annotations: list[Annotation] = field(default_factory=list)
    ruling: Annotation | None = None

    @property
    def key(self) -> tuple[Any, ...]:
        """What makes two tasks of different exports the same."""
        return str(self.document.id), self.document.text, *map(self.document.meta.get, ("citance", "claim"))


@dataclass
class Project:
    job: str
    tasks: list[Task]

    @property
    def annotators(self) -> list[str]:
        return sorted({str(annotation.source) for task in self.tasks for annotation in task.annotations})


def distinct_ids(documents: Iterable[Document]) -> Iterator[Document]:
    """The documents, with a number added to an id that an earlier one has."""
    uses: dict[str, int] = {}
    for document in documents:
        old = new = str(document.id)
        while new in uses:
            uses[old] += 1
            new = f"{old}#{uses[old]}"
        uses[new] = 1
        if new != old:
            logger.warning("Two records have the id %r; the later one becomes %r", old, new)
        yield document if new == old else replace(document, id=new)


def _overlap(first: Span, second: Span) -> int:
    return max(min(first.end, second.end) - max(first.start, second.start), 0)


def sentence_labels(document: Document, annotation: Annotation) -> list[str | None]:
    """The label of each sentence. A mark counts where it covers half the sentence, or lies half within it.

    So a drag that spills into the next sentence leaves that alone. Of two labels, the one that covers more wins.
    """
    labels = []
    for sentence in document.sentences or ():
        cover: dict[str, int] = {}
        for mark in annotation.spans or ():
            shared = _overlap(mark, sentence)
            if shared and 2 * shared >= min(mark.end - mark.start, sentence.end - sentence.start):
                cover[str(mark.label)] = cover.get(str(mark.label), 0) + shared
        labels.append(max(sorted(cover), key=cover.__getitem__, default=None))
    return labels


def whole_sentences(document: Document, labels: Iterable[str | None]) -> tuple[Span, ...]:
    """A span for each sentence that has a label."""
    pairs = zip(document.sentences or (), labels, strict=True)
    return tuple(replace(sentence, label=label) for sentence, label in pairs if label not in (None, "none"))


def marked_words(document: Document, spans: Iterable[Span]) -> frozenset[tuple[str, int]]:
    """(label, word number) for each word that a span touches."""
    words = segment.words(document.text)
    return frozenset(
        (str(span.label), number)
        for span in spans
        for number, (start, end) in enumerate(words)
        if start < span.end and span.start < end
    )
