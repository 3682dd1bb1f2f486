"""A classifier bound to one window of a text and one target: all that a localization method sees."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from claim_localization.classifier import Classifier
from claim_localization.encoding import Window


@dataclass(frozen=True)
class Target:
    """The event that one of `labels` (ids) is right."""

    labels: tuple[int, ...]
    multi_label: bool

    def log_odds(self, logits: torch.Tensor) -> torch.Tensor:
        inside = logits[..., list(self.labels)].logsumexp(-1)
        if self.multi_label:
            return inside
        return inside - logits[..., [i for i in range(logits.shape[-1]) if i not in self.labels]].logsumexp(-1)


@dataclass(frozen=True, eq=False)
class Scorer:
    """Maps keep-masks [batch, words] to the target's log-odds [batch].

    head: the one-pass head's logit for each word, where the model has such a head.
    overlap: for a claim, the share of its content words that each word's sentence holds.
    promising: whether the model finds the target in this window, so that there is something to localize.
    """

    classifier: Classifier
    window: Window
    target: Target
    head: torch.Tensor | None = None
    overlap: torch.Tensor | None = None
    promising: bool = True

    def deleted(self, masks: torch.Tensor) -> torch.Tensor:
        """With the words whose mask is 0 taken out of the text."""
        outputs = self.classifier.predict([self.window.only(keep) for keep in masks.numpy() > 0.5])
        return self.target.log_odds(torch.stack([output.logits for output in outputs]))

    def blended(self, masks: torch.Tensor) -> torch.Tensor:
        """With each word's embedding blended towards a blank token; differentiable."""
        return self.target.log_odds(self.classifier.masked_logits([self.window] * len(masks), masks, blend=True))

    def whole(self) -> torch.Tensor:
        """The mask that keeps every word."""
        return torch.ones(1, self.window.word_count)

    def phrases(self, most: int) -> torch.Tensor:
        """[1, words] numbers that group neighbouring words into about `most` phrases, none across two sentences."""
        sentence_of = self.window.sentence_of
        place = np.arange(len(sentence_of)) - np.searchsorted(sentence_of, sentence_of)
        return torch.from_numpy(np.cumsum(place % -(-len(place) // most) == 0) - 1)[None]


def masked_log_odds(
    scorers: Sequence[Scorer], masks: torch.Tensor, blend: bool = False, noise: torch.Tensor | None = None
) -> torch.Tensor:
    """One differentiable pass for scorers of one classifier, each with its own row of `masks`."""
    logits = scorers[0].classifier.masked_logits([scorer.window for scorer in scorers], masks, blend, noise)
    return torch.stack([scorer.target.log_odds(row) for scorer, row in zip(scorers, logits, strict=True)])
