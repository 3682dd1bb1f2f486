"""BM25 over stemmed words, through `bm25s`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import bm25s
import numpy as np
from tqdm.auto import tqdm

from claim_localization.errors import InputError
from claim_localization.retrieval._terms import terms

K1, B = 2.0, 0.75  # Chosen on SciFact's training claims.


@dataclass(frozen=True)
class Ranker:
    model: bm25s.BM25

    @classmethod
    def build(cls, texts: Sequence[str], device: str | None) -> Self:
        vocabulary: dict[str, int] = {}
        progress = tqdm(texts, desc="Indexing words", unit=" abstracts", delay=2, disable=None)
        ids = [[vocabulary.setdefault(term, len(vocabulary)) for term in terms(text)] for text in progress]
        if not vocabulary:
            raise InputError("the corpus holds no word to search for")
        model = bm25s.BM25(k1=K1, b=B)
        model.index((ids, vocabulary), create_empty_token=False, show_progress=False)
        return cls(model)

    @classmethod
    def load(cls, folder: Path, texts: Sequence[str], device: str | None) -> Self:
        return cls(bm25s.BM25.load(folder / "bm25", allow_pickle=False, show_progress=False))

    def save(self, folder: Path) -> None:
        self.model.save(folder / "bm25", allow_pickle=False, show_progress=False)

    def scores(self, queries: Sequence[str]) -> Iterator[np.ndarray]:
        for query in queries:
            yield self.model.get_scores_from_ids(self.model.get_tokens_ids(terms(query)))
