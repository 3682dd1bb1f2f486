"""Merges annotators' labels. The majority wins and a tie keeps the mark, so two annotators give their union."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from claim_localization import segment
from claim_localization.annotate.project import (
    CLAIMS_JOB,
    HYPOTHESES_JOB,
    ROLES_JOB,
    Task,
    marked_words,
    sentence_labels,
    whole_sentences,
)
from claim_localization.records import NOT_ENOUGH_INFO, Annotation, Document, Span

_TIE_ORDER = ("claim", "evidence", "none")


@dataclass(frozen=True)
class Disagreement:
    """`about` is the sentence, hypothesis or claim in question. `merged` is None where the corpus gets nothing."""

    kind: str
    about: str
    votes: Mapping[str, Any]
    merged: Any
    tie: bool
    span: Span | None = None

    def to_json(self) -> dict[str, Any]:
        row = {key: value for key, value in vars(self).items() if key != "span"}
        return row | (self.span.to_json() if self.span else {})


@dataclass
class Merged:
    """One annotation for the roles job; one for each hypothesis addressed, or for each claim written."""

    annotations: list[Annotation] = field(default_factory=list)
    disagreements: list[Disagreement] = field(default_factory=list)


def _leaders(votes: Mapping[str, str]) -> tuple[list[str], bool]:
    """The labels with the most votes, and whether they fall short of a majority."""
    counts = Counter(votes.values())
    most = max(counts.values())
    return [label for label, count in counts.items() if count == most], 2 * most <= len(votes)


def _merge_roles(document: Document, annotations: Mapping[str, Annotation]) -> Merged:
    labels = {name: sentence_labels(document, annotation) for name, annotation in annotations.items()}
    merged, roles = Merged(), []
    for number, sentence in enumerate(document.sentences or ()):
        votes = {name: theirs[number] or "none" for name, theirs in labels.items()}
        leaders, tie = _leaders(votes)
        roles.append(min(leaders, key=_TIE_ORDER.index))
        if len(set(votes.values())) > 1:
            text = document.text[sentence.start : sentence.end]
            merged.disagreements.append(Disagreement("role", text, votes, roles[-1], tie, sentence))
    merged.annotations.append(Annotation(document.id, spans=whole_sentences(document, roles)))
    return merged


def _runs(document: Document, numbers: list[int], label: str) -> Iterator[Span]:
    """A span for each run of neighbouring words."""
    words = segment.words(document.text)
    for _, pairs in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        run = [words[number] for _, number in pairs]
        yield Span(run[0][0], run[-1][1], label)


def _merge_hypotheses(document: Document, annotations: Mapping[str, Annotation]) -> Merged:
    marked = {name: marked_words(document, annotation.spans or ()) for name, annotation in annotations.items()}
    merged = Merged()
    for label in sorted({label for words in marked.values() for label, _ in words}):
        words = {name: frozenset(n for of, n in theirs if of == label) for name, theirs in marked.items()}
        counts = Counter(number for numbers in words.values() for number in numbers)
        spans = tuple(_runs(document, [n for n, count in counts.items() if 2 * count >= len(words)], label))
        backers = sum(map(bool, words.values()))
        if 2 * backers >= len(words):
            merged.annotations.append(Annotation(document.id, label=label, spans=spans))
        if len(set(words.values())) > 1:
            votes = {name: _quotes(document, _runs(document, list(numbers), label)) for name, numbers in words.items()}
            kept = _quotes(document, spans) if 2 * backers >= len(words) else None
            tie = len(words) in (2 * backers, *(2 * count for count in counts.values())) or kept == []
            merged.disagreements.append(Disagreement("hypothesis", label, votes, kept, tie))
    return merged


def _quotes(document: Document, spans: Iterator[Span] | tuple[Span, ...]) -> list[str]:
    return [document.text[span.start : span.end] for span in spans]


def _merge_claim(document: Document, annotations: Mapping[str, Annotation], merged: Merged) -> None:
    """Add one claim, from those who wrote it. Without a winning verdict and its rationale, it is only reported."""
    claim = str(next(iter(annotations.values())).target)
    votes = {name: annotation.label or "no verdict" for name, annotation in annotations.items()}
    leaders, tie = _leaders({name: vote for name, vote in votes.items() if vote != "no verdict"} or votes)
    verdict = leaders[0] if len(leaders) == 1 and leaders != ["no verdict"] else None
    chosen: list[int] = []
    if verdict not in (None, NOT_ENOUGH_INFO):
        marks = {
            name: [number for number, label in enumerate(sentence_labels(document, annotation)) if label]
            for name, annotation in annotations.items()
            if annotation.label == verdict
        }
        counts = Counter(number for numbers in marks.values() for number in numbers)
        chosen = sorted(number for number, count in counts.items() if 2 * count >= len(marks))
        if not chosen or any(numbers != chosen for numbers in marks.values()):
            split = not chosen or any(2 * count == len(marks) for count in counts.values())
            merged.disagreements.append(Disagreement("rationale", claim, marks, chosen or None, split))
    if verdict is None or len(set(votes.values())) > 1:
        merged.disagreements.append(Disagreement("verdict", claim, votes, verdict, tie or verdict is None))
    if chosen or verdict == NOT_ENOUGH_INFO:
        spans = tuple(replace((document.sentences or ())[number], label=verdict) for number in chosen)
        merged.annotations.append(Annotation(document.id, claim, verdict, spans=spans))


def _merge_claims(document: Document, annotations: Mapping[str, Annotation]) -> Merged:
    """Verdicts on differently worded claims cannot be pooled, so each wording is a claim of its own."""
    wordings: dict[str, dict[str, Annotation]] = defaultdict(dict)
    for name, annotation in annotations.items():
        wordings[(annotation.target or "").casefold().rstrip(".")][name] = annotation
    merged = Merged()
    unwritten = wordings.pop("", {})
    for writers in wordings.values():
        _merge_claim(document, writers, merged)
    # A verdict or a rationale without a claim is an unfinished task.
    if unwritten and (wordings or any(annotation.label or annotation.spans for annotation in unwritten.values())):
        votes = {name: annotation.target for name, annotation in annotations.items()}
        kept = [annotation.target for annotation in merged.annotations] or None
        merged.disagreements.append(Disagreement("claim", document.meta["citance"], votes, kept, kept is None))
    return merged


_MERGERS = {ROLES_JOB: _merge_roles, HYPOTHESES_JOB: _merge_hypotheses, CLAIMS_JOB: _merge_claims}


def merge(job: str, task: Task) -> Merged:
    """The merged labels of a task that has at least one annotation."""
    annotations = [task.ruling] if task.ruling else task.annotations
    return _MERGERS[job](task.document, {str(annotation.source): annotation for annotation in annotations})
