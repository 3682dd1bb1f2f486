"""Rationale selection and label prediction, by one model or by two.

A reader takes pairs of a claim and a document with sentences. For each it gives an Annotation: the likelier of SUPPORT
and CONTRADICT, its probability, and as `spans` every sentence with its probability of being a rationale.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from claim_localization import segment
from claim_localization.records import NOT_ENOUGH_INFO, Annotation, Document, Span, join_sentences
from claim_localization.spans import sentence_scores

Pair = tuple[str, Document]
Pipe = Callable[..., list[list[dict[str, Any]]]]


def as_input(claim: str, text: str, sentences: Sequence[Span] | None) -> dict[str, Any]:
    return {"claim": claim, "text": text, "sentences": [span.to_json() for span in sentences or ()]}


def rationale(sentences: Sequence[Span], threshold: float) -> list[int]:
    """The indices of the sentences that reach the threshold, best first; or else of the best one alone."""
    ranked = sorted(range(len(sentences)), key=lambda index: -(sentences[index].score or 0))
    return [index for index in ranked if (sentences[index].score or 0) >= threshold] or ranked[:1]


def _verdicts(pipe: Pipe, inputs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    # At a threshold of 0 the pipeline never answers NOT_ENOUGH_INFO, which leaves that decision to the Verifier.
    return [finding for (finding,) in pipe(inputs, method="fast", threshold=0.0)]


def _scored(document: Document, scores: Sequence[float]) -> tuple[Span, ...]:
    return tuple(replace(span, score=score) for span, score in zip(document.sentences or (), scores, strict=True))


@dataclass(frozen=True)
class JointReader:
    """One pass over the claim and the whole abstract gives both the label and the sentences.

    On a CPU, padding abstracts to one length costs more than a batch saves, so there they are read `one_by_one`.
    """

    pipe: Pipe
    one_by_one: bool

    def __call__(self, pairs: Sequence[Pair], sentence_threshold: float, labels_all: bool) -> list[Annotation]:
        inputs = [as_input(claim, doc.text, doc.sentences) for claim, doc in pairs]
        groups = [[given] for given in inputs] if self.one_by_one else [inputs]
        findings = [finding for group in groups for finding in _verdicts(self.pipe, group)]
        return [
            Annotation(
                doc.id, claim, found["label"], found["score"], _scored(doc, sentence_scores(found, doc.sentences or ()))
            )
            for (claim, doc), found in zip(pairs, findings, strict=True)
        ]


@dataclass(frozen=True)
class TwoStageReader:
    """VeriSci's arrangement: a selector reads each sentence alone, and a labeller reads those that it selected.

    Where none is selected the label is NOT_ENOUGH_INFO, unless `labels_all` has the labeller read the best one.
    """

    selector: Pipe
    labeller: Pipe

    def _select(self, pairs: Sequence[Pair]) -> list[tuple[Span, ...]]:
        texts = [[doc.text[span.start : span.end] for span in doc.sentences or ()] for _, doc in pairs]
        asked = [
            (claim, sentence)
            for (claim, _), sentences in zip(pairs, texts, strict=True)
            for sentence in sentences
            if not segment.is_boilerplate(sentence)
        ]
        inputs = [as_input(claim, sentence, [Span(0, len(sentence))]) for claim, sentence in asked]
        results = self.selector(inputs, method="fast", labels=[NOT_ENOUGH_INFO])
        bears = {key: 1 - finding["score"] for key, (finding,) in zip(asked, results, strict=True)}
        return [
            _scored(doc, [bears.get((claim, sentence), 0.0) for sentence in sentences])
            for (claim, doc), sentences in zip(pairs, texts, strict=True)
        ]

    def __call__(self, pairs: Sequence[Pair], sentence_threshold: float, labels_all: bool) -> list[Annotation]:
        annotations, inputs = [], {}
        for at, ((claim, doc), spans) in enumerate(zip(pairs, self._select(pairs), strict=True)):
            annotations.append(Annotation(doc.id, claim, NOT_ENOUGH_INFO, None, spans))
            if labels_all or any((span.score or 0) >= sentence_threshold for span in spans):
                chosen = (spans[index] for index in sorted(rationale(spans, sentence_threshold)))
                inputs[at] = as_input(claim, *join_sentences(doc.text[span.start : span.end] for span in chosen))
        for at, finding in zip(inputs, _verdicts(self.labeller, list(inputs.values())), strict=True):
            annotations[at] = replace(annotations[at], label=finding["label"], confidence=finding["score"])
        return annotations
