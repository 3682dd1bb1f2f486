"""Labels each sentence as claim, evidence or neither."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from claim_localization import segment
from claim_localization.classifier import Classifier
from claim_localization.encoding import Encoded, batches
from claim_localization.labels import index_of
from claim_localization.queries import Query
from claim_localization.records import ROLES, Annotation, Document, Span


def encode(classifier: Classifier, document: Document) -> Encoded:
    apart = classifier.model.config.context != "abstract"
    return classifier.encoder(document.text, sentences=document.sentences, apart=apart)


def role_logits(classifier: Classifier, texts: Sequence[Encoded], budget: int) -> torch.Tensor:
    """[sentences, roles] over texts that each have some words, for training and for inference."""
    counts = [len(text.sentences) for text in texts]
    windows = [window for text in texts for window in text.windows]
    before = np.repeat(np.cumsum([0, *counts[:-1]]), [len(text.windows) for text in texts])
    padded = []
    for batch in batches(windows, budget):
        inputs, owners = classifier.encoder.pad([windows[index] for index in batch], classifier.model.device)
        sentence = np.full(owners.shape, -1)
        for row, index in enumerate(batch):
            window = windows[index]
            sentence[row, : len(window)] = np.append(window.sentence_of + before[index], -1)[window.owners]
        padded.append((inputs, torch.from_numpy(sentence).to(owners.device)))
    return classifier.model.sentence_logits(padded, counts)


def decide(probabilities: np.ndarray, thresholds: Sequence[float]) -> np.ndarray:
    """Each sentence's index in `ROLES`: the likelier of the roles that reach their thresholds, or none."""
    passing = np.where(probabilities[:, 1:] >= np.asarray(thresholds), probabilities[:, 1:], 0)
    return np.where(passing.any(1), passing.argmax(1) + 1, 0)


def _annotations(query: Query, text: Encoded, found: np.ndarray, thresholds: Sequence[float]) -> list[Annotation]:
    sentences = [text.text[sentence.start : sentence.end] for sentence in text.sentences]
    found[[not sentence.strip() or segment.is_boilerplate(sentence) for sentence in sentences]] = 1, 0, 0
    decided, annotations = decide(found, thresholds), []
    wanted: Any = (1, 2) if query.labels is None else [index_of(label, ROLES) for label in query.labels]
    for role in (role for role in (1, 2) if role in wanted):
        chosen = np.flatnonzero(decided == role).tolist()
        if not chosen and query.labels is not None and found[:, role].any():
            chosen = [int(found[:, role].argmax())]
        spans = []
        for index in chosen:
            start = text.sentences[index].end - len(sentences[index].lstrip())
            spans.append(Span(start, start + len(sentences[index].strip()), score=float(found[index, role])))
        if spans:
            best, scores = float(found[chosen, role].max()), tuple(found[text.sentence_of, role].tolist())
            annotations.append(
                Annotation(query.document.id, None, ROLES[role], best, tuple(spans), scores, "sentences")
            )
    return annotations


def identify(
    panel: Mapping[Classifier, float], queries: Sequence[Query], threshold: float | None
) -> list[list[Annotation]]:
    """For each text, at most one annotation a role, whose spans are whole sentences.

    `panel` gives each model's share in the logits and the thresholds.
    """
    thresholds = [
        sum(share * model.thresholds.get(role, 0.5) for model, share in panel.items())
        if threshold is None
        else threshold
        for role in ROLES[1:]
    ]
    texts: dict[int, Encoded] = {}
    logits: dict[int, torch.Tensor] = {}
    for classifier, share in panel.items():
        worded = {at: text for at, query in enumerate(queries) if (text := encode(classifier, query.document)).windows}
        if worded:
            found = role_logits(classifier, list(worded.values()), classifier.forward_budget).cpu()
            for at, part in zip(worded, found.split([len(text.sentences) for text in worded.values()]), strict=True):
                texts[at], logits[at] = worded[at], logits.get(at, 0) + share * part
    return [
        _annotations(query, texts[at], logits[at].softmax(-1).numpy(), thresholds) if at in texts else []
        for at, query in enumerate(queries)
    ]
