"""The four scores of the SciFact leaderboard, and recall at k for retrieval."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claim_localization.errors import InputError, reading
from claim_localization.evaluation.counts import check_paired, precision_recall_f1, ratio
from claim_localization.records import CONTRADICT, NOT_ENOUGH_INFO, VERDICTS

SCORES = ("abstract_label_only", "abstract_rationalized", "sentence_selection", "sentence_label")
_SYNONYMS = {"REFUTE": CONTRADICT, "NEI": NOT_ENOUGH_INFO}
_CREDITED_SENTENCES = 3  # An abstract is rationalized by its first three predicted sentences only.

Predicted = Mapping[Any, Mapping[str, Any]]  # {doc_id: {label, sentences}}
Gold = Mapping[Any, Sequence[Mapping[str, Any]]]  # {doc_id: [{label, sentences}, ...]}


def verdict_named(label: str) -> str:
    verdict = _SYNONYMS.get(label, label)
    if verdict not in VERDICTS:
        raise InputError(f"unknown label {label!r}; expected one of {', '.join(VERDICTS)}")
    return verdict


def sentence_indices(rationale: Mapping[str, Any]) -> list[int]:
    if not all(isinstance(index, int | np.integer) and index >= 0 for index in rationale["sentences"]):
        raise InputError("`sentences` must be indices from 0")
    return list(rationale["sentences"])


def gold_evidence(claim: Mapping[str, Any]) -> Gold | None:
    """The evidence of a row of SciFact's claims files, or of our `claims` config. None if it is unlabelled."""
    if claim.get("rationales") is None:
        if not isinstance(claim.get("evidence"), Mapping | None):
            raise InputError("not a SciFact claim, whose `evidence` is keyed by document id")
        return claim.get("evidence")
    evidence: dict[Any, list[Mapping[str, Any]]] = {}
    for rationale in claim["rationales"]:
        evidence.setdefault(rationale["doc_id"], []).append(rationale)
    return evidence


def claim_counts(predicted: Predicted, gold: Gold) -> NDArray[np.float64]:
    """For one claim: hits, predicted and gold items of each of `SCORES`, as 12 numbers that add up over claims."""
    gold = {str(doc_id): rationales for doc_id, rationales in gold.items() if rationales}
    hits, abstracts, sentences = np.zeros(len(SCORES)), 0, 0
    for doc_id, guess in predicted.items():
        if (verdict := verdict_named(guess["label"])) == NOT_ENOUGH_INFO:
            continue
        chosen = sentence_indices(guess)
        abstracts, sentences = abstracts + 1, sentences + len(chosen)
        if rationales := gold.get(str(doc_id)):
            groups = [set(rationale["sentences"]) for rationale in rationales]
            right = verdict == verdict_named(rationales[0]["label"])
            first = set(chosen[: max(_CREDITED_SENTENCES, min(map(len, groups)))])
            found = len({index for group in groups if group <= set(chosen) for index in group})
            hits += (right, right and any(group <= first for group in groups), found, right * found)
    gold_sentences = sum(len(rationale["sentences"]) for rationales in gold.values() for rationale in rationales)
    totals = [(abstracts, len(gold))] * 2 + [(sentences, gold_sentences)] * 2
    return np.column_stack([hits, totals]).ravel()


def from_counts(counts: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """The twelve leaderboard values from summed `claim_counts`, shaped [..., 12]."""
    return precision_recall_f1(SCORES, counts)


def scifact_scores(predictions: Sequence[Predicted], references: Sequence[Gold]) -> dict[str, float]:
    """Precision, recall and F1 of each of `SCORES`, from each claim's predicted and gold `evidence`."""
    check_paired(predictions, references)
    counts = np.zeros(3 * len(SCORES))
    for index, pair in enumerate(zip(predictions, references, strict=True)):
        with reading(f"example {index}"):
            counts += claim_counts(*pair)
    return {name: float(value) for name, value in from_counts(counts).items()}


def retrieval_counts(retrieved: Sequence[Any], gold: Gold, k: int) -> tuple[int, int]:
    """For one claim: how many of its abstracts with evidence are among the first `k`, and how many it has."""
    if k < 1:
        raise InputError(f"k must be at least 1, but is {k}")
    relevant = {str(doc_id) for doc_id, rationales in gold.items() if rationales}
    return len(relevant.intersection(map(str, retrieved[:k]))), len(relevant)


def recall_at_k(retrieved: Sequence[Sequence[Any]], references: Sequence[Gold], k: int) -> float:
    """The share of all abstracts with evidence that are among the first `k` retrieved for their claim."""
    check_paired(retrieved, references)
    counts = [retrieval_counts(ranked, gold, k) for ranked, gold in zip(retrieved, references, strict=True)]
    return float(ratio(*np.sum(counts, axis=0)))
