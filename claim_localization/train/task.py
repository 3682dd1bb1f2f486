"""What the loop needs to know of a kind of model."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import nn

from claim_localization.classifier import Classifier
from claim_localization.models.network import ClaimModel
from claim_localization.train.examples import Example
from claim_localization.train.settings import Recipe

_CPU_TOKENS = 224
_LOWEST_THRESHOLD = 0.1


class Task(nn.Module):
    def __init__(self, model: ClaimModel, recipe: Recipe) -> None:
        super().__init__()
        self.model, self.recipe, self.classifier = model, recipe, Classifier(model)

    def train(self, mode: bool = True) -> "Task":
        super().train(mode)
        if self.model.device.type == "cpu":  # There, the encoder's dropout takes a third of the time.
            self.model.backbone.eval()
        return self

    @property
    def budget(self) -> int:
        """Tokens in a padded batch. A CPU gains nothing from a large one, and pays for its padding."""
        return _CPU_TOKENS if self.model.device.type == "cpu" else 2 * self.classifier.forward_budget

    def forward(self, examples: Sequence[Example], rng: random.Random) -> torch.Tensor:
        """The loss of one batch."""
        raise NotImplementedError

    def validate(self, examples: Sequence[Example]) -> float:
        """The score that picks the best epoch; higher is better."""
        raise NotImplementedError

    def calibrate(self, examples: Sequence[Example]) -> dict[str, float]:
        """Set the model's thresholds, and return its scores with them."""
        raise NotImplementedError


def class_weights(counts: np.ndarray, wanted: bool) -> torch.Tensor:
    """1 over the root of each label's frequency, scaled so that the mean example weighs 1."""
    weights = 1 / np.sqrt(np.maximum(counts, 1)) if wanted else np.ones(len(counts))
    return torch.tensor(weights * counts.sum() / (weights * counts).sum(), dtype=torch.float32)


def mean_average_precision(gold: np.ndarray, scores: np.ndarray) -> float:
    """Over the columns that have a positive. It moves more smoothly than F1, so it picks epochs better."""
    values = [average_precision_score(g, s) for g, s in zip(gold.T, scores.T, strict=True) if g.any()]
    return float(np.mean(values)) if values else 0.0


def best_threshold(gold: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """One threshold for all columns, and its macro F1. The curve is smoothed, since validation sets are small."""
    cuts = np.arange(5, 96) / 100
    predicted = scores >= cuts[:, None, None]
    f1 = 2 * (predicted & gold).sum(1) / np.maximum(predicted.sum(1) + gold.sum(0), 1)
    if not gold.any():
        return 0.5, 0.0
    macro = f1[:, gold.any(0)].mean(1)
    smooth = np.convolve(np.pad(macro, 7, "edge"), np.ones(15) / 15, "valid") - 1e-6 * abs(cuts - 0.5)
    return float(cuts[smooth.argmax()]), float(macro[smooth.argmax()])


def own_thresholds(probabilities: np.ndarray) -> np.ndarray:
    """For each column of calibrated probabilities, half its best expected F1, which is the cut that reaches that F1.

    That is from Lipton, Elkan and Narayanaswamy (2014). It needs no gold, of which a rare label has too little.
    """
    ranked = -np.sort(-probabilities, axis=0)
    expected = 2 * ranked.cumsum(0) / (np.arange(1, len(ranked) + 1)[:, None] + ranked.sum(0))
    return np.maximum(expected.max(0) / 2, _LOWEST_THRESHOLD)
