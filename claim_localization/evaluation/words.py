"""How well the word scores of one text find its gold words: AUPRC, precision at k, token F1 and IoU-F1."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from claim_localization import segment
from claim_localization.errors import InputError, reading
from claim_localization.evaluation.counts import check_paired, f1

SCORES = ("auprc", "token_f1", "precision_at_k", "iou_f1", "discrete_iou_f1")
FRACTIONS = tuple(step / 20 for step in range(1, 20))
_SENTENCE_END = re.compile(r"[.?!](\s+[A-Z]|\s*$)")

Mask = NDArray[np.bool_]


def as_scores(scores: ArrayLike) -> NDArray[np.float64]:
    values = np.asarray(scores, dtype=float)
    if values.ndim != 1 or np.isnan(values).any():
        raise InputError("word scores must be a flat list of numbers, without NaN or None")
    return values


def _as_mask(flags: ArrayLike | None, length: int, what: str) -> Mask:
    values = np.zeros(length) if flags is None else np.asarray(flags, dtype=float)
    if values.shape != (length,):
        raise InputError(f"{length} word scores for {values.size} {what}")
    if not np.isin(values, (0, 1)).all():
        raise InputError(f"{what} must be 0 or 1 for each word")
    return values.astype(bool)


def ranks(scores: NDArray[np.float64], breaks: ArrayLike | None = None) -> NDArray[np.intp]:
    """Each word's place in the order of selection. Ties go to the later word, and `breaks` come last."""
    last = _as_mask(breaks, len(scores), "sentence-final marks")
    return np.argsort(np.lexsort((-np.arange(len(scores)), -scores, last)))


def selections(places: NDArray[np.intp]) -> Mask:
    """[len(FRACTIONS), words]: the top 5%, 10%, ... 95% of the words, and never fewer than one."""
    return places < np.array([[max(1, round(fraction * len(places)))] for fraction in FRACTIONS])


def sentence_marks(text: str, words: Sequence[tuple[int, int]]) -> Mask:
    """Which words end a sentence. The rule is part of the metrics' definition, so no splitter is consulted."""
    return np.array([bool(_SENTENCE_END.match(text, start)) for start, _ in words], dtype=bool)


def _average_precision(scores: NDArray[np.float64], gold: Mask) -> float:
    """Words with equal scores enter together, so that their order cannot matter."""
    _, level = np.unique(-scores, return_inverse=True)
    new = np.bincount(level, weights=gold)
    return float((new * new.cumsum() / np.bincount(level).cumsum()).sum() / gold.sum())


def _runs(mask: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The number of the run that each set word is in, and each run's length."""
    number = np.cumsum(mask & ~np.concatenate(([False], mask[:-1]))) - 1
    return number, np.bincount(number[mask])


def _best_overlaps(selected: Mask, gold: Mask) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The best IoU of each selected run with a gold run, and of each gold run with a selected one."""
    (ours, our_lengths), (theirs, their_lengths), both = _runs(selected), _runs(gold), selected & gold
    pairs, shared = np.unique(ours[both] * len(their_lengths) + theirs[both], return_counts=True)
    our_run, their_run = np.divmod(pairs, len(their_lengths))
    iou = shared / (our_lengths[our_run] + their_lengths[their_run] - shared)
    our_best, their_best = np.zeros(len(our_lengths)), np.zeros(len(their_lengths))
    np.maximum.at(our_best, our_run, iou)
    np.maximum.at(their_best, their_run, iou)
    return our_best, their_best


def span_scores(
    scores: ArrayLike, gold: ArrayLike, breaks: ArrayLike | None = None, k: int | None = None
) -> dict[str, float] | None:
    """Each of `SCORES` for one text, or None if it has no gold word, which leaves them undefined.

    `gold` and `breaks` hold 0 or 1 for each word. Breaks are never gold and are selected last, so spans stop at them.
    `k` is how many words precision at k and discrete IoU-F1 select; by default, as many as are gold.
    """
    values = as_scores(scores)
    truth = _as_mask(gold, len(values), "references") & ~_as_mask(breaks, len(values), "sentence-final marks")
    if k is not None and k < 1:
        raise InputError(f"k must be at least 1, but is {k}")
    if not truth.any():
        return None
    places = ranks(values, breaks)
    tops, top = selections(places), places < (k or truth.sum())
    overlaps = np.array([[best.mean() for best in _best_overlaps(selected, truth)] for selected in tops])
    return {
        "auprc": _average_precision(values, truth),
        "token_f1": float(np.mean(2 * (tops & truth).sum(1) / (tops.sum(1) + truth.sum()))),
        "precision_at_k": float(truth[top].mean()),
        "iou_f1": float(f1(*overlaps.T).mean()),
        "discrete_iou_f1": float(f1(*((best > 0.5).mean() for best in _best_overlaps(top, truth)))),
    }


def _gold_words(words: Sequence[tuple[int, int]], spans: Iterable[Mapping[str, Any]]) -> Mask:
    (starts, ends), gold = np.reshape(words, (-1, 2)).T, np.zeros(len(words), dtype=bool)
    for span in spans:
        gold[np.searchsorted(ends, span["start"], side="right") : np.searchsorted(starts, span["end"])] = True
    return gold


def has_gold_word(text: str, gold_spans: Sequence[Mapping[str, Any]]) -> bool:
    """Whether `score_text` is defined for a text."""
    words = segment.words(text) if gold_spans else []
    return bool((_gold_words(words, gold_spans) & ~sentence_marks(text, words)).any())


def score_text(
    text: str, predicted_words: Iterable[Mapping[str, Any]], gold_spans: Iterable[Mapping[str, Any]]
) -> dict[str, float] | None:
    """`span_scores` from offsets: `{start, end, score}` for each predicted word, `{start, end}` for each gold span.

    Any tokenization will do: a word takes the highest score that overlaps it, and ranks last if none does.
    """
    by_character = np.full(len(text), -np.inf)
    for word in predicted_words:
        if not (0 <= word["start"] < word["end"] <= len(text) and np.isfinite(word["score"])):
            raise InputError(f"word {dict(word)} has no finite score, or lies outside the {len(text)} characters")
        covered = by_character[word["start"] : word["end"]]
        np.maximum(covered, word["score"], out=covered)
    words = segment.words(text)
    scores = [by_character[start:end].max() for start, end in words]
    return span_scores(scores, _gold_words(words, gold_spans), sentence_marks(text, words))


def mean_span_scores(
    predictions: Sequence[ArrayLike],
    references: Sequence[ArrayLike],
    texts: Sequence[str] | None = None,
    k: int | None = None,
) -> dict[str, float]:
    """The mean `span_scores` of the texts that have a gold word, with how many were `scored` and `skipped`.

    With `texts`, sentence-final marks are breaks, and the lists must follow `segment.words`.
    """
    check_paired(predictions, references)
    if texts is not None and len(texts) != len(references):
        raise InputError(f"{len(texts)} texts for {len(references)} references")
    results = []
    for index, (scores, gold) in enumerate(zip(predictions, references, strict=True)):
        with reading(f"example {index}"):
            breaks = None if texts is None else sentence_marks(texts[index], segment.words(texts[index]))
            if breaks is not None and len(breaks) != np.size(scores):
                raise InputError(f"{np.size(scores)} word scores for the text's {len(breaks)} words")
            results.append(span_scores(scores, gold, breaks, k))
    if not (scored := [result for result in results if result]):
        raise InputError("there is nothing to score: no reference has a gold word")
    means = {name: float(np.mean([result[name] for result in scored])) for name in SCORES}
    return means | {"scored": len(scored), "skipped": len(results) - len(scored)}
