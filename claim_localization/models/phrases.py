"""Linear models of a text's words and pairs of words, whose logits are averaged with the encoder's.

A few hundred texts teach them a field's own phrases, which a general encoder learns slowly, and the two err
differently. Stored weights depend on how phrases and features are made here, so changing that needs a new format.
"""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse, special
from torch import nn

from claim_localization.encoding import POSITION_FEATURES, sentence_positions

_WORD = re.compile(r"[^\W\d_]+|\d+|\S")
_STEM_LETTERS, _RUN_LETTERS = 6, 4
_MATCH_FEATURES = 21 + POSITION_FEATURES


def _stems(text: str) -> list[str]:
    return [word[:_STEM_LETTERS] for word in _WORD.findall(text.lower())]


def _keys(phrases: Sequence[str]) -> np.ndarray:
    """Phrases are kept as hashes, so that a model's file holds no passage of its training texts."""
    return np.array([zlib.crc32(phrase.encode("utf-8", "replace")) for phrase in phrases], dtype=np.int64)


def phrases_of(text: str) -> np.ndarray:
    stems = _stems(text)
    return _keys([*stems, *map(" ".join, pairwise(stems))])


def _letter_runs(text: str) -> set[str]:
    spaced = re.sub(r"\W+", " ", f" {text.lower()} ")
    return {spaced[at : at + _RUN_LETTERS] for at in range(len(spaced) - _RUN_LETTERS + 1)}


def _shares(wanted: dict, sentences: Sequence[set]) -> np.ndarray:
    """[sentences, 2]: the weighted share of `wanted` that each holds, and that when those holding a thing split it."""
    held = [sorted(found & wanted.keys()) for found in sentences]
    holders = Counter(thing for things in held for thing in things)
    sums = [[sum(wanted[t] for t in things), sum(wanted[t] / holders[t] for t in things)] for things in held]
    return np.array(sums) / max(sum(wanted.values()), 1e-6)


class Phrases(nn.Module):
    known: torch.Tensor  # [phrases], sorted
    idf: torch.Tensor  # [phrases]
    weight: torch.Tensor  # [features, outputs]
    bias: torch.Tensor  # [outputs]

    def __init__(self, phrases: int, features: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("known", torch.zeros(phrases, dtype=torch.int64))
        for name, shape in {"idf": (phrases,), "weight": (features, outputs), "bias": (outputs,)}.items():
            self.register_buffer(name, torch.zeros(shape))

    def _look_up(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each key's place in `known`, and its inverse document frequency, which is 0 for an unknown one."""
        known = self.known.cpu().numpy()
        places = np.searchsorted(known, keys).clip(max=len(known) - 1)
        return places, _array(self.idf)[places] * (known[places] == keys)

    def tfidf(self, texts: Sequence[str]) -> sparse.csr_matrix:
        """[texts, phrases], each row of unit length."""
        values, columns = [], []
        for text in texts:
            keys, counts = np.unique(phrases_of(text), return_counts=True)
            places, idf = self._look_up(keys)
            row = (1 + np.log(counts)) * idf
            values.append(row[idf > 0] / max(float(np.linalg.norm(row)), 1e-6))
            columns.append(places[idf > 0])
        ends = np.cumsum([0, *map(len, columns)])
        return sparse.csr_matrix((np.concatenate(values), np.concatenate(columns), ends), (len(texts), len(self.known)))

    def _scores(self, features: sparse.csr_matrix) -> np.ndarray:
        return features @ _array(self.weight) + _array(self.bias)


class LabelPhrases(Phrases):
    """A softmax over the labels and "no label", then for each label a logistic curve of its own."""

    curve: torch.Tensor  # [2, labels]: slopes and shifts

    def __init__(self, phrases: int, labels: int) -> None:
        super().__init__(phrases, phrases, labels + 1)
        self.register_buffer("curve", torch.zeros(2, labels))

    def forward(self, texts: Sequence[str]) -> torch.Tensor:
        """[texts, labels] logits."""
        slope, shift = _array(self.curve)
        return torch.from_numpy(slope * log_odds(self._scores(self.tfidf(texts))) + shift).float()


class EvidencePhrases(Phrases):
    """Whether a sentence is evidence on a claim: by its phrases, its place, and how much of the claim it repeats."""

    def __init__(self, phrases: int) -> None:
        super().__init__(phrases, phrases + _MATCH_FEATURES, 1)

    def features(self, claim: str, sentences: Sequence[str]) -> sparse.csr_matrix:
        wanted, stems = _stems(claim), [_stems(sentence) for sentence in sentences]
        idf = self._look_up(_keys(wanted))[1]
        rarity = dict(zip(wanted, np.where(idf > 0, idf, float(self.idf.max())) - 1, strict=True))
        shares = np.hstack(
            [
                _shares(rarity, [set(found) for found in stems]),
                _shares(dict.fromkeys(pairwise(wanted), 1), [set(pairwise(found)) for found in stems]),
                _shares(dict.fromkeys(_letter_runs(claim), 1), [_letter_runs(sentence) for sentence in sentences]),
            ]
        )
        best, count = shares.max(0), len(sentences)
        before = np.append(0, shares[:-1, 0])
        sizes = np.log([len(sentence) + 1 for sentence in sentences]) / 3, np.full(count, np.log(count) / 2)
        match = np.c_[shares, shares - best, shares / (best + 0.05), before, *sizes, sentence_positions(count)]
        return sparse.hstack([self.tfidf(sentences), match], format="csr")

    def forward(self, claim: str, sentences: Sequence[str]) -> torch.Tensor:
        """[sentences] logits."""
        return torch.from_numpy(self._scores(self.features(claim, sentences))[:, 0]).float()


def log_odds(scores: np.ndarray) -> np.ndarray:
    """Of each label, under the softmax of `scores` [texts, labels + 1]."""
    return special.logit(special.softmax(scores, axis=1)[:, :-1].clip(1e-6, 1 - 1e-6))


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.float().cpu().numpy()
