"""Bootstrap intervals and the paired approximate-randomization test.

Both take one row of numbers for each text, and a `statistic` that maps the columns' means, shaped [..., columns], to
scores, shaped [...]. Ratios of pooled counts, such as F1, fit this, so that thousands of resamples cost one product:

    randomization_test(counts_a, counts_b, lambda means: roles.from_counts(means)["claim_f1"])

With one number for each text and no `statistic`, the score is their mean.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from claim_localization.errors import InputError

Statistic = Callable[[NDArray[np.float64]], NDArray[np.float64]]

MAX_ENUMERATED = 20  # Texts on which the systems differ: about a million swaps.
_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Comparison:
    """`difference` is `a - b`, and `p_value` is two-sided. `exact` says that `trials` counts every possible swap."""

    a: float
    b: float
    difference: float
    p_value: float
    exact: bool
    trials: int


def _only_column(means: NDArray[np.float64]) -> NDArray[np.float64]:
    if means.shape[-1] != 1:
        raise InputError("several numbers for each text need a statistic")
    return means[..., 0]


def _table(values: ArrayLike) -> NDArray[np.float64]:
    table = np.asarray(values, dtype=float)
    if table.ndim not in (1, 2) or not table.size or not np.isfinite(table).all():
        raise InputError("expected a finite number, or a row of them, for each of at least one text")
    return table.reshape(len(table), -1)


def _batches(total: int, width: int) -> Iterator[NDArray[np.intp]]:
    if total < 1:
        raise InputError(f"the number of resamples or trials must be at least 1, but is {total}")
    step = max(1, _CELLS_AT_ONCE // max(1, width))
    return (np.arange(start, min(total, start + step)) for start in range(0, total, step))


def bootstrap_interval(
    values: ArrayLike,
    statistic: Statistic = _only_column,
    *,
    confidence: float = 0.95,
    resamples: int = 2000,
    seed: int = 0,
) -> tuple[float, float]:
    """The percentile interval of the score, over resampling the texts with replacement."""
    if not 0 < confidence < 1:
        raise InputError(f"the confidence must lie between 0 and 1, but is {confidence}")
    table, random = _table(values), np.random.default_rng(seed)
    n = len(table)
    draws = (random.multinomial(n, np.full(n, 1 / n), size=len(batch)) for batch in _batches(resamples, n))
    scores = np.concatenate([statistic(times @ table / n) for times in draws])
    low, high = np.quantile(scores, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def randomization_test(
    a: ArrayLike, b: ArrayLike, statistic: Statistic = _only_column, *, trials: int = 10_000, seed: int = 0
) -> Comparison:
    """How often swapping the two systems' results, text by text, gives a difference at least as large as theirs.

    Every swap is tried where they differ on at most `MAX_ENUMERATED` texts; otherwise `trials` random ones are.
    """
    first, second, random = _table(a), _table(b), np.random.default_rng(seed)
    if first.shape != second.shape:
        raise InputError(f"a paired test needs results of one shape, but has {first.shape} and {second.shape}")
    n, sum_a, sum_b = len(first), first.sum(0), second.sum(0)
    score_a, score_b = float(statistic(sum_a / n)), float(statistic(sum_b / n))
    changes = (second - first)[(first != second).any(1)]  # Swapping equal rows changes nothing.
    exact = len(changes) <= MAX_ENUMERATED
    trials, extreme = 2 ** len(changes) if exact else trials, 0
    rounding = 1e-12 * max(abs(score_a), abs(score_b))  # Ties must count, though their sums round differently.
    for batch in _batches(trials, max(changes.shape)):
        shape = (len(batch), len(changes))
        moved = ((batch[:, None] >> np.arange(len(changes))) & 1 if exact else random.integers(0, 2, shape)) @ changes
        differences = statistic((sum_a + moved) / n) - statistic((sum_b - moved) / n)
        extreme += int((np.abs(differences) >= abs(score_a - score_b) - rounding).sum())
    # A sample may miss the observed arrangement, which is always at least as extreme as itself.
    p_value = extreme / trials if exact else (extreme + 1) / (trials + 1)
    return Comparison(score_a, score_b, score_a - score_b, p_value, exact, trials)
