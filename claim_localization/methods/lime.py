"""LIME (Ribeiro et al. 2016): a linear model of the log-odds, fitted to texts with random phrases deleted."""

from dataclasses import dataclass

import torch
from captum import attr
from captum._utils.models.linear_model import SkLearnRidge

from claim_localization.methods import Attribution
from claim_localization.scorer import Scorer


@dataclass(frozen=True)
class Lime(Attribution):
    samples: int = 160
    phrases: int = 32

    def attribute(self, scorer: Scorer) -> torch.Tensor:
        return attr.Lime(scorer.deleted, SkLearnRidge(alpha=1.0)).attribute(
            scorer.whole(), feature_mask=scorer.phrases(self.phrases), n_samples=self.samples, perturbations_per_eval=32
        )


METHOD = Lime
