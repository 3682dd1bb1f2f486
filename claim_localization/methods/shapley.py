"""Shapley sampling: each phrase's mean contribution, over random orders of adding the phrases."""

from dataclasses import dataclass

import torch
from captum import attr

from claim_localization.methods import Attribution
from claim_localization.scorer import Scorer


@dataclass(frozen=True)
class Shapley(Attribution):
    orders: int = 5
    phrases: int = 32

    def attribute(self, scorer: Scorer) -> torch.Tensor:
        return attr.ShapleyValueSampling(scorer.deleted).attribute(
            scorer.whole(), feature_mask=scorer.phrases(self.phrases), n_samples=self.orders, perturbations_per_eval=32
        )


METHOD = Shapley
