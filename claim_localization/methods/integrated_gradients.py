"""Integrated gradients (Sundararajan et al. 2017), along the path from blank embeddings to the words' own."""

from dataclasses import dataclass

import torch
from captum import attr

from claim_localization.methods import Attribution
from claim_localization.scorer import Scorer


@dataclass(frozen=True)
class IntegratedGradients(Attribution):
    steps: int = 50

    def attribute(self, scorer: Scorer) -> torch.Tensor:
        rows = max(1, scorer.classifier.gradient_budget // len(scorer.window))
        return attr.IntegratedGradients(scorer.blended).attribute(
            scorer.whole().requires_grad_(), n_steps=self.steps, internal_batch_size=rows
        )


METHOD = IntegratedGradients
