"""Saliency: the size of the gradient in each word's mask, in one backward pass."""

from dataclasses import dataclass

import torch
from captum import attr

from claim_localization.methods import Attribution
from claim_localization.scorer import Scorer


@dataclass(frozen=True)
class Saliency(Attribution):
    def attribute(self, scorer: Scorer) -> torch.Tensor:
        return attr.Saliency(scorer.blended).attribute(scorer.whole().requires_grad_())


METHOD = Saliency
