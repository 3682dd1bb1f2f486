"""The starting scores alone: a one-pass head, or short pieces of the text classified on their own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from claim_localization.classifier import Classifier
from claim_localization.encoding import Window, mean_by
from claim_localization.methods import Method
from claim_localization.scorer import Scorer

PIECE_WORDS = 16
_HEAD_SMOOTHING = 5  # words


def pieces(window: Window, by_sentence: bool) -> np.ndarray:
    """[pieces, words] masks: each sentence, or runs of 16 words at a stride of 4 (less in a short text)."""
    if by_sentence:
        return np.unique(window.sentence_of)[:, None] == window.sentence_of
    stride = max(1, min(PIECE_WORDS // 4, window.word_count // 16))
    size = 4 * stride
    # Runs hang over both ends, so that the first and last words are seen as often as any.
    starts, index = (
        np.arange(-size // 2, window.word_count - size // 2 + 1, stride)[:, None],
        np.arange(window.word_count),
    )
    return (starts <= index) & (index < starts + size)


def classify_pieces(
    classifier: Classifier, windows: Sequence[Window], by_sentence: bool
) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """For each window: [words, pieces] weights that average over a word's pieces, and [pieces, labels] logits."""
    masks = [pieces(window, by_sentence) for window in windows]
    outputs = iter(
        classifier.predict([w.only(keep) for w, keeps in zip(windows, masks, strict=True) for keep in keeps])
    )
    return [
        (torch.from_numpy((keeps / keeps.sum(0)).T).float(), torch.stack([next(outputs).logits for _ in keeps]))
        for keeps in masks
    ]


def _sentence_means(values: torch.Tensor, window: Window) -> torch.Tensor:
    sentence = torch.from_numpy(window.sentence_of - window.sentence_of[0])
    return mean_by(values[:, None], sentence, int(sentence[-1]) + 1)[sentence, 0]


@dataclass(frozen=True)
class Fast(Method):
    """`overlap` is the weight, in log-odds, of a sentence sharing the claim's words, for models with no head.

    An NLI model that was never trained on abstracts sees contradictions in sentences on other matters.
    """

    overlap: float = 8.0

    def logits(self, scorers: Sequence[Scorer]) -> list[torch.Tensor]:
        if not scorers:
            return []
        classifier, by_sentence = scorers[0].classifier, scorers[0].overlap is not None
        windows = list(dict.fromkeys(scorer.window for scorer in scorers if scorer.head is None))
        classified = dict(zip(windows, classify_pieces(classifier, windows, by_sentence), strict=True))
        starts = []
        for scorer in scorers:
            if scorer.head is None:
                weights, logits = classified[scorer.window]
                start = weights @ scorer.target.log_odds(logits)
                if scorer.overlap is not None:
                    start = start + self.overlap * (scorer.overlap - 0.5)
            elif classifier.head == "word":
                pad = _HEAD_SMOOTHING // 2
                start = functional.avg_pool1d(
                    functional.pad(scorer.head[None], (pad, pad), "replicate"), 2 * pad + 1, 1
                )[0]
            else:
                start = scorer.head
            starts.append((start + _sentence_means(start, scorer.window)) / 2)
        return starts

    def __call__(self, scorers: Sequence[Scorer], seed: int) -> list[torch.Tensor]:
        return [logits.sigmoid() for logits in self.logits(scorers)]


METHOD = Fast
