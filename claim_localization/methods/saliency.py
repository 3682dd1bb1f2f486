"""Saliency: the length of the gradient at each word's embeddings, from one backward pass."""

from dataclasses import dataclass

import torch
from captum import attr

from claim_localization.encoding import mean_by
from claim_localization.methods import Attribution
from claim_localization.scorer import Scorer, masked_log_odds


@dataclass(frozen=True)
class Saliency(Attribution):
    def attribute(self, scorer: Scorer) -> torch.Tensor:
        nudge = torch.zeros(1, len(scorer.window), scorer.classifier.embeddings.shape[1], requires_grad=True)
        slopes = attr.Saliency(lambda added: masked_log_odds([scorer], scorer.whole(), True, added)).attribute(nudge)
        owners = torch.from_numpy(scorer.window.owners)
        return mean_by(slopes[0].norm(dim=1, keepdim=True), owners, scorer.window.word_count)


METHOD = Saliency
