"""Chance-corrected agreement coefficients, with the large-sample standard errors of Gwet's handbook (2014).

`counts` is an [items, labels] array of how many annotators gave each item each label.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

# Landis and Koch (1977), with each band's lower edge.
BANDS = {"almost perfect": 0.8, "substantial": 0.6, "moderate": 0.4, "fair": 0.2, "slight": 0.0, "poor": -np.inf}
_ROUNDING = 1e-12


def band(value: float) -> str:
    """The Landis-Koch band. An edge belongs to the band below it, but 0 is "slight"."""
    if abs(value) < _ROUNDING:
        return "slight"
    return next(name for name, edge in BANDS.items() if value > edge + _ROUNDING)


def band_probabilities(value: float, error: float) -> dict[str, float]:
    """For each band, the chance that the coefficient is in it or above: Gwet's normal law, cut off at -1 and 1."""
    if error == 0:
        return {name: float(edge <= BANDS[band(value)]) for name, edge in BANDS.items()}
    above_one = ndtr((value - 1) / error)
    whole = ndtr((value + 1) / error) - above_one
    return {name: float((ndtr((value - max(edge, -1)) / error) - above_one) / whole) for name, edge in BANDS.items()}


@dataclass(frozen=True)
class Estimate:
    """`value` is None where it is undefined, and `standard_error` also where there is only one item."""

    items: int
    value: float | None = None
    standard_error: float | None = None
    raw_agreement: float | None = None
    is_kappa: bool = True  # A share, such as IoU, has no bands and no chance level to be tested against.

    def to_json(self) -> dict[str, Any]:
        """Adds the 95% interval and two-sided p-value, from Student's t, and the bands."""
        row = asdict(self) | dict.fromkeys(("interval", "p_value", "band", "band_probabilities"))
        del row["is_kappa"]
        value, error = self.value, self.standard_error
        if value is not None and self.is_kappa:
            row["band"] = band(value)
        if value is None or error is None:
            return row
        margin = float(stdtrit(self.items - 1, 0.975)) * error
        row["interval"] = [max(value - margin, -1.0 if self.is_kappa else 0.0), min(value + margin, 1.0)]
        if self.is_kappa:
            certain = float(abs(value) < _ROUNDING)
            row["p_value"] = float(2 * stdtr(self.items - 1, -abs(value) / error)) if error else certain
            row["band_probabilities"] = band_probabilities(value, error)
        return row


def _error(terms: np.ndarray, centre: float) -> float | None:
    """The standard error of a mean of one term for each item."""
    n = len(terms)
    if n < 2:
        return None
    error = float(np.sqrt(((terms - centre) ** 2).sum() / (n * (n - 1))))
    return error if error > _ROUNDING else 0.0


def cohen_kappa(first: np.ndarray, second: np.ndarray) -> Estimate:
    """From two annotators' label numbers for the same items. The variance is Fleiss, Cohen and Everitt's (1969)."""
    n = len(first)
    if n == 0:
        return Estimate(0)
    size = max(first.max(), second.max()) + 1
    rows, columns = (np.bincount(labels, minlength=size) / n for labels in (first, second))
    observed, chance = float((first == second).mean()), float(rows @ columns)
    if chance > 1 - _ROUNDING:
        return Estimate(n, raw_agreement=observed)
    kappa = (observed - chance) / (1 - chance)
    terms = ((first == second) - (1 - kappa) * (columns[first] + rows[second])) / (1 - chance)
    error = _error(terms, terms.mean())
    return Estimate(n, kappa, error and error * float(np.sqrt((n - 1) / n)), observed)


def fleiss_kappa(counts: np.ndarray) -> Estimate:
    """An item with one rating counts towards the labels' shares, and only those with more towards agreement."""
    counts = counts[counts.sum(1) > 0]
    raters = counts.sum(1)
    paired = raters > 1
    if not paired.any():
        return Estimate(0)
    agreeing = (counts * (counts - 1)).sum(1) / np.maximum(raters * (raters - 1), 1)
    shares = counts / raters[:, None]
    observed, chances = float(agreeing[paired].mean()), shares @ shares.mean(0)
    chance = float(chances.mean())
    if chance > 1 - _ROUNDING:
        return Estimate(len(counts), raw_agreement=observed)
    kappa = (observed - chance) / (1 - chance)
    terms = ((agreeing - chance * paired) / paired.mean() - 2 * (1 - kappa) * (chances - chance)) / (1 - chance)
    return Estimate(len(counts), kappa, _error(terms, kappa) if paired.sum() > 1 else None, observed)


def krippendorff_alpha(counts: np.ndarray) -> Estimate:
    """For nominal labels, over the items with two ratings or more."""
    counts = counts[counts.sum(1) > 1]
    if not len(counts):
        return Estimate(0)
    raters = counts.sum(1)
    usual, total = raters.mean(), int(raters.sum())
    agreeing = (counts * (counts - 1)).sum(1) / (usual * (raters - 1))
    raw, shares = float(agreeing.mean()), counts.sum(0) / total
    observed, chance = raw + (1 - raw) / total, float(shares @ shares)
    if chance > 1 - _ROUNDING:
        return Estimate(len(counts), raw_agreement=raw)
    uncorrected, excess = (raw - chance) / (1 - chance), raters / usual - 1
    chances = counts @ shares / usual - chance * excess
    terms = (agreeing - observed * excess - chance - 2 * (1 - uncorrected) * (chances - chance)) / (1 - chance)
    return Estimate(len(counts), (observed - chance) / (1 - chance), _error(terms, uncorrected), raw)


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    """The unweighted mean of estimates from disjoint items, leaving out those that have no standard error."""
    usable = [(e.items, e.value, e.standard_error, e.raw_agreement) for e in estimates if e.standard_error is not None]
    if not usable:
        return estimates[0] if len(estimates) == 1 else Estimate(0)
    items, values, errors, raw = np.array(usable, dtype=float).T
    error = float(np.sqrt((errors**2).sum()) / len(usable))
    return Estimate(int(items.sum()), float(values.mean()), error, float(raw.mean()))


def mean_share(shares: Sequence[float]) -> Estimate:
    """The mean of one share for each item."""
    estimate = Estimate(len(shares), is_kappa=False)
    if not shares:
        return estimate
    mean = float(np.mean(shares))
    return replace(estimate, value=mean, standard_error=_error(np.array(shares), mean))
