"""Occlusion: how far the log-odds fall when a run of words is deleted."""

from dataclasses import dataclass

import torch
from captum import attr

from claim_localization.methods import Attribution
from claim_localization.scorer import Scorer


@dataclass(frozen=True)
class Occlusion(Attribution):
    words: int = 6
    stride: int = 3

    def attribute(self, scorer: Scorer) -> torch.Tensor:
        size = min(self.words, max(1, scorer.window.word_count // 8))
        return attr.Occlusion(scorer.deleted).attribute(
            scorer.whole(), (size,), strides=(min(self.stride, -(-size // 2)),), perturbations_per_eval=32
        )


METHOD = Occlusion
