"""BM25 over stemmed words, through `bm25s`. A match in the title counts extra."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import bm25s
import numpy as np
from tqdm.auto import tqdm

from claim_localization.errors import InputError
from claim_localization.retrieval._terms import terms

# Chosen on SciFact's training claims.
K1, B = 2.0, 0.75
WEIGHTS = {"text": 1.0, "title": 0.3}


def _index(texts: Iterable[str]) -> bm25s.BM25 | None:
    """None where the texts hold no term."""
    vocabulary: dict[str, int] = {}
    ids = [[vocabulary.setdefault(term, len(vocabulary)) for term in terms(text)] for text in texts]
    if not vocabulary:
        return None
    model = bm25s.BM25(k1=K1, b=B, csc_backend="scipy")  # SciPy needs no sort, so time stays linear.
    model.index((ids, vocabulary), create_empty_token=False, show_progress=False)
    return model


@dataclass(frozen=True)
class Ranker:
    fields: dict[str, bm25s.BM25]

    @classmethod
    def build(cls, texts: Sequence[str], device: str | None) -> Self:
        fields = {
            "text": _index(tqdm(texts, desc="Indexing words", unit=" abstracts", delay=2, leave=False, disable=None)),
            "title": _index(text[: max(text.find("\n"), 0)] for text in texts),
        }
        if fields["text"] is None:
            raise InputError("the corpus holds no word to search for")
        return cls({name: model for name, model in fields.items() if model is not None})

    @classmethod
    def load(cls, folder: Path, texts: Sequence[str], device: str | None) -> Self:
        saved = [name for name in WEIGHTS if (folder / name).exists()]
        return cls({name: bm25s.BM25.load(folder / name, allow_pickle=False, show_progress=False) for name in saved})

    def save(self, folder: Path) -> None:
        for name, model in self.fields.items():
            model.save(folder / name, allow_pickle=False, show_progress=False)

    def scores(self, queries: Sequence[str]) -> Iterator[np.ndarray]:
        for words in map(terms, queries):
            parts = [WEIGHTS[name] * m.get_scores_from_ids(m.get_tokens_ids(words)) for name, m in self.fields.items()]
            yield np.sum(parts, axis=0)
