"""Fitting the phrase models. It takes seconds, needs no encoder, and draws no random number."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from claim_localization.models.phrases import EvidencePhrases, LabelPhrases, Phrases, log_odds, phrases_of
from claim_localization.train.examples import Example

_FEWEST_EXAMPLES = 100
_FEWEST_TEXTS, _MOST_PHRASES = 3, 30_000  # that a phrase must occur in, and that are kept
_FOLDS = 5
# The inverse strengths of the penalty, chosen by cross-validation on the train splits of INAS and SciFact.
_LABELS_C, _EVIDENCE_C = 3.0, 1.0
_NEVER = -30.0  # the score of a class without examples


def _vocabulary(texts: Sequence[str]) -> dict[str, np.ndarray]:
    distinct = set(texts)
    known, counts = np.unique(np.concatenate([np.unique(phrases_of(text)) for text in distinct]), return_counts=True)
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(_MOST_PHRASES, (counts >= _FEWEST_TEXTS).sum())])
    return {"known": known[kept], "idf": 1 + np.log((1 + len(distinct)) / (1 + counts[kept]))}


def _fill(model: Phrases, **values: np.ndarray) -> None:
    for name, value in values.items():
        model.get_buffer(name).copy_(torch.from_numpy(value))


def _softmax(features: sparse.csr_matrix, gold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights and biases. A text with several labels counts once for each."""
    rows, classes = np.nonzero(np.c_[gold, ~gold.any(1)])
    weight, bias = np.zeros((features.shape[1], gold.shape[1] + 1)), np.full(gold.shape[1] + 1, _NEVER)
    bias[classes] = 0
    if len(set(classes)) > 1:
        fitted = LogisticRegression(C=_LABELS_C, class_weight="balanced", max_iter=500).fit(features[rows], classes)
        columns = fitted.classes_[-len(fitted.coef_) :]  # Of two classes, only the second has weights.
        weight[:, columns], bias[columns] = fitted.coef_.T, fitted.intercept_
    return weight, bias


def for_labels(examples: Sequence[Example], labels: Sequence[str]) -> LabelPhrases | None:
    """None where there is too little to learn from."""
    texts = [example.document.text for example in examples]
    gold = np.array([[label in example.labels for label in labels] for example in examples])
    vocabulary = _vocabulary(texts)
    if len(texts) < _FEWEST_EXAMPLES or not len(vocabulary["known"]):
        return None
    model = LabelPhrases(len(vocabulary["known"]), len(labels))
    _fill(model, **vocabulary)
    features, unseen = model.tfidf(texts), np.zeros(gold.shape)
    for fold in range(_FOLDS):
        out = np.arange(len(texts)) % _FOLDS == fold
        weight, bias = _softmax(features[~out], gold[~out])
        unseen[out] = log_odds(features[out] @ weight + bias)
    curve = np.zeros((2, len(labels)))  # A label that all or none of the texts have gets no vote.
    for column in np.flatnonzero(gold.any(0) & ~gold.all(0)):
        fitted = LogisticRegression(C=100).fit(unseen[:, [column]], gold[:, column])
        curve[:, column] = max(fitted.coef_[0, 0], 0), fitted.intercept_[0]
        if not curve[0, column]:
            curve[1, column] = np.log(gold[:, column].sum() / (~gold[:, column]).sum())
    weight, bias = _softmax(features, gold)
    _fill(model, weight=weight, bias=bias, curve=curve)
    return model


def for_evidence(examples: Sequence[Example]) -> EvidencePhrases | None:
    """From the pairs that have evidence, so it says which sentence counts and not whether any does."""
    examples = [example for example in examples if example.evidence]
    texts = [[e.document.text[sentence.start : sentence.end] for sentence in e.sentences] for e in examples]
    gold = np.array([bool(e.evidence_in(sentence)) for e in examples for sentence in e.sentences])
    if len(examples) < _FEWEST_EXAMPLES or gold.all():
        return None
    vocabulary = _vocabulary([sentence for text in texts for sentence in text])
    if not len(vocabulary["known"]):
        return None
    model = EvidencePhrases(len(vocabulary["known"]))
    _fill(model, **vocabulary)
    features = sparse.vstack([model.features(e.claim or "", text) for e, text in zip(examples, texts, strict=True)])
    fitted = LogisticRegression(C=_EVIDENCE_C, max_iter=500).fit(features, gold)
    _fill(model, weight=fitted.coef_.T, bias=fitted.intercept_)
    return model
