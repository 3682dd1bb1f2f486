"""BM25's best candidates, ranked again by their BM25 score and their nearness in meaning to the query.

Only candidates are encoded, each once, so one claim against a new library takes seconds where encoding the whole of it
would take minutes. A saved index holds every vector, so searching it encodes the queries alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from tqdm.auto import tqdm

from claim_localization.errors import InputError
from claim_localization.pretrained import MINILM, REVISIONS, loading
from claim_localization.retrieval import best_of, bm25

# Chosen on SciFact's training claims. The weight is that of the cosine, beside BM25 scaled to a best score of 1.
CANDIDATES, WEIGHT = 30, 2.0
# A logistic curve for "is evidence", fitted to those claims' best five: on the score, and on its gap to the best.
_BY_SCORE, _BY_GAP, _SHIFT = 3.91, 4.47, -16.65
_FLOOR = -4.0  # About the fifth's. The curve says nothing of later ones, and a sure verdict must count at any rank.
_TOKENS = 256  # The length that the encoder is meant for. BM25 reads the whole text.
_BATCH = 8


@cache
def _load(name: str, device: str | None) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    try:
        with loading(name):
            tokenizer = AutoTokenizer.from_pretrained(name, revision=REVISIONS.get(name))
            model = AutoModel.from_pretrained(name, revision=REVISIONS.get(name), use_safetensors=True)
    except InputError as error:
        raise InputError(f"{error}; the retriever bm25 needs none") from error
    return tokenizer, model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")).eval()


def _embed(texts: Sequence[str], device: str | None) -> np.ndarray:
    """Unit vectors, mean-pooled, in half precision so that fresh and saved ones are the same."""
    import torch

    tokenizer, model = _load(MINILM, device)
    vectors = np.zeros((len(texts), model.config.hidden_size), dtype=np.float16)
    order = np.argsort([len(text) for text in texts], kind="stable")
    with tqdm(total=len(texts), desc="Encoding", unit=" abstracts", delay=3, leave=False, disable=None) as progress:
        for at in range(0, len(texts), _BATCH):
            batch = order[at : at + _BATCH]
            clean = [texts[index].encode("utf-8", "replace").decode() for index in batch]  # Of lone surrogates.
            inputs = tokenizer(clean, padding=True, truncation=True, max_length=_TOKENS, return_tensors="pt")
            inputs = inputs.to(model.device)
            with torch.inference_mode():
                sums = (model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(1)
            vectors[batch] = torch.nn.functional.normalize(sums.float(), dim=-1).cpu().numpy()
            progress.update(len(batch))
    return vectors


@dataclass(frozen=True)
class Ranker:
    lexical: bm25.Ranker
    texts: Sequence[str]
    device: str | None
    vectors: dict[int, np.ndarray] = field(default_factory=dict)

    @classmethod
    def build(cls, texts: Sequence[str], device: str | None) -> Self:
        return cls(bm25.Ranker.build(texts, device), texts, device)

    @classmethod
    def load(cls, folder: Path, texts: Sequence[str], device: str | None) -> Self:
        vectors = np.load(folder / "vectors.npy", allow_pickle=False)
        return cls(bm25.Ranker.load(folder, texts, device), texts, device, dict(enumerate(vectors)))

    def save(self, folder: Path) -> None:
        self.lexical.save(folder)
        np.save(folder / "vectors.npy", self._vectors(range(len(self.texts))), allow_pickle=False)

    def _vectors(self, wanted: Sequence[int]) -> np.ndarray:
        if missing := [index for index in wanted if index not in self.vectors]:
            self.vectors.update(zip(missing, _embed([self.texts[i] for i in missing], self.device), strict=True))
        return np.stack([self.vectors[index] for index in wanted])

    def scores(self, queries: Sequence[str]) -> Iterator[np.ndarray]:
        for query, lexical in zip(queries, self.lexical.scores(queries), strict=True):
            if not len(candidates := best_of(lexical, CANDIDATES)):
                yield lexical
                continue
            cosines = self._vectors(candidates.tolist()).astype(np.float32) @ _embed([query], self.device)[0]
            scores = lexical / lexical.max()
            scores[candidates] += WEIGHT * (cosines + 1)  # Never negative, so candidates stay above all the rest.
            yield scores

    def log_odds(self, best: np.ndarray) -> np.ndarray:
        """That each of a query's best texts is evidence, from their scores alone. The first has about even odds."""
        return np.maximum(_BY_SCORE * best + _BY_GAP * (best - best.max(initial=0)) + _SHIFT, _FLOOR)
