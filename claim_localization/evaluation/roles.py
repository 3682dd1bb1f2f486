"""Precision, recall and F1 of claim and evidence sentences, pooled over all sentences."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claim_localization.errors import InputError, reading
from claim_localization.evaluation.counts import check_paired, precision_recall_f1
from claim_localization.records import ROLES

SCORED_ROLES = ("claim", "evidence")


def role_named(label: str | None) -> str:
    """Case is ignored and None is "none", as in the corpora's own files."""
    role = str(label).strip().lower()
    if role not in ROLES:
        raise InputError(f"unknown sentence role {label!r}; expected one of {', '.join(ROLES)}")
    return role


def _covering_role(sentence: Mapping[str, Any], spans: Sequence[Mapping[str, Any]]) -> str:
    start, end = sentence["start"], sentence["end"]
    covered: Counter[str] = Counter()
    for span in spans:
        if (span["start"], span["end"]) == (start, end):  # Even where it has no characters, as one in SciARK.
            return role_named(span["label"])
        covered[role_named(span["label"])] += max(0, min(end, span["end"]) - max(start, span["start"]))
    return next((role for role, length in covered.most_common(1) if 2 * length > end - start), "none")


def gold_roles(row: Mapping[str, Any]) -> list[str]:
    """For each sentence of a corpus row, the role whose spans cover more than half of it."""
    return [_covering_role(sentence, row["evidence"]) for sentence in row["sentences"]]


def confusion(predicted: Sequence[str | None], gold: Sequence[str | None]) -> NDArray[np.float64]:
    """For one abstract: sentences by gold role and predicted role, in the order of `ROLES`, flattened to 9 counts."""
    if len(predicted) != len(gold):
        raise InputError(f"{len(predicted)} predicted roles for {len(gold)} sentences")
    table = np.zeros((len(ROLES), len(ROLES)))
    for guess, truth in zip(predicted, gold, strict=True):
        table[ROLES.index(role_named(truth)), ROLES.index(role_named(guess))] += 1
    return table.ravel()


def from_counts(counts: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """Scores from summed `confusion` counts, shaped [..., 9]. `sentence_roles` is the mean of the two F1s."""
    table, columns = counts.reshape(*counts.shape[:-1], len(ROLES), len(ROLES)), []
    for at in map(ROLES.index, SCORED_ROLES):
        columns += [table[..., at, at], table[..., :, at].sum(-1), table[..., at, :].sum(-1)]
    scores = precision_recall_f1(SCORED_ROLES, np.stack(columns, axis=-1))
    return {"sentence_roles": (scores["claim_f1"] + scores["evidence_f1"]) / 2, **scores}


def role_scores(
    predictions: Sequence[Sequence[str | None]], references: Sequence[Sequence[str | None]]
) -> dict[str, float]:
    """Scores from one list of roles for each abstract."""
    check_paired(predictions, references)
    counts = np.zeros(len(ROLES) ** 2)
    for index, pair in enumerate(zip(predictions, references, strict=True)):
        with reading(f"example {index}"):
            counts += confusion(*pair)
    if not counts.any():
        raise InputError("there is nothing to score: no reference has a sentence")
    return {name: float(value) for name, value in from_counts(counts).items()}
