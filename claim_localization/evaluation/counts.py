"""Precision, recall and F1 from counts, for one table or for many resamples at once."""

from collections.abc import Sequence, Sized

import numpy as np
from numpy.typing import ArrayLike, NDArray

from claim_localization.errors import InputError


def check_paired(predictions: Sized, references: Sized) -> None:
    if len(predictions) != len(references):
        raise InputError(f"{len(predictions)} predictions for {len(references)} references")
    if not len(references):
        raise InputError("there is nothing to score: no references")


def ratio(part: ArrayLike, whole: ArrayLike) -> NDArray[np.float64]:
    """`part / whole`, and 0 where `whole` is 0."""
    part, whole = np.broadcast_arrays(np.asarray(part, float), np.asarray(whole, float))
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole != 0)


def f1(precision: ArrayLike, recall: ArrayLike) -> NDArray[np.float64]:
    return ratio(2 * np.multiply(precision, recall), np.add(precision, recall))


def precision_recall_f1(names: Sequence[str], counts: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """`counts` is [..., 3 * len(names)]: hits, predicted and gold items for each name in turn."""
    scores: dict[str, NDArray[np.float64]] = {}
    for index, name in enumerate(names):
        hits, predicted, gold = (counts[..., 3 * index + column] for column in range(3))
        precision, recall = ratio(hits, predicted), ratio(hits, gold)
        scores |= {f"{name}_precision": precision, f"{name}_recall": recall, f"{name}_f1": f1(precision, recall)}
    return scores
