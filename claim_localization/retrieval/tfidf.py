"""The VeriSci baseline (Wadden et al. 2020): cosine similarity of TF-IDF vectors of words and word pairs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from tqdm.auto import tqdm

from claim_localization.errors import InputError


def _vectorizer(vocabulary: list[str] | None = None) -> TfidfVectorizer:
    return TfidfVectorizer(stop_words="english", ngram_range=(1, 2), dtype=np.float32, vocabulary=vocabulary)


@dataclass(frozen=True)
class Ranker:
    vectorizer: TfidfVectorizer
    postings: sparse.csr_matrix  # [terms, texts]

    @classmethod
    def build(cls, texts: Sequence[str], device: str | None) -> Self:
        vectorizer = _vectorizer()
        if not any(map(vectorizer.build_analyzer(), texts)):
            raise InputError("the corpus holds no word to search for")
        progress = tqdm(texts, desc="Indexing words", unit=" abstracts", delay=2, disable=None)
        return cls(vectorizer, vectorizer.fit_transform(progress).T.tocsr())

    @classmethod
    def load(cls, folder: Path, texts: Sequence[str], device: str | None) -> Self:
        vectorizer = _vectorizer(json.loads((folder / "vocabulary.json").read_bytes()))
        vectorizer.idf_ = np.load(folder / "idf.npy", allow_pickle=False)
        return cls(vectorizer, sparse.load_npz(folder / "postings.npz"))

    def save(self, folder: Path) -> None:
        (folder / "vocabulary.json").write_text(json.dumps(self.vectorizer.get_feature_names_out().tolist()))
        np.save(folder / "idf.npy", self.vectorizer.idf_, allow_pickle=False)
        sparse.save_npz(folder / "postings.npz", self.postings, compressed=False)

    def scores(self, queries: Sequence[str]) -> Iterator[np.ndarray]:
        for query in queries:
            yield (self.vectorizer.transform([query]) @ self.postings).toarray()[0]
