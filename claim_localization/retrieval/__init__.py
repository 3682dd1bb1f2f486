"""From a claim to the documents that bear on it.

    index = retrieval.build(documents, "bm25")
    index.search(["Statins reduce stroke."], k=3)  # for each query, its documents, best first

Each public module here is one way to rank, named by its file, and holds a class `Ranker` that fits the protocol below.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from claim_localization import registry
from claim_localization.errors import InputError
from claim_localization.records import Document, join_title
from claim_localization.retrieval._store import load_or_build

# Where JAX is installed, importing bm25s starts it, and it would reserve three quarters of a GPU's memory.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

Match = tuple[Document, float]


class Ranker(Protocol):
    """One whose scores mean the same in every library also has `log_odds(best scores)`, as the hybrid does."""

    @classmethod
    def build(cls, texts: Sequence[str], device: str | None) -> Self: ...

    @classmethod
    def load(cls, folder: Path, texts: Sequence[str], device: str | None) -> Self: ...

    def save(self, folder: Path) -> None: ...

    def scores(self, queries: Sequence[str]) -> Iterator[np.ndarray]:
        """For each query, a score for every text. Zero or less means that the text has nothing to do with it."""


class Retriever(Protocol):
    """The retrieval stage of verification."""

    def search(self, queries: Sequence[str], k: int) -> Sequence[Sequence[Any]]:
        """For each query, at most `k` documents or their ids, best first."""


@dataclass(frozen=True)
class Index:
    documents: Sequence[Document]
    ranker: Ranker

    def search(self, queries: Sequence[str], k: int) -> list[list[Document]]:
        """For each query, at most `k` matching documents, best first. Of equals, the earlier document comes first."""
        return [[document for document, _ in found] for found in self.matches(queries, k)]

    def matches(self, queries: Sequence[str], k: int) -> list[list[Match]]:
        """As `search`, with each document's log-odds of being evidence where the ranker can tell them, or else 0."""
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}")
        log_odds, results = getattr(self.ranker, "log_odds", np.zeros_like), []
        for scores in self.ranker.scores(queries):
            best = best_of(scores, k)
            results.append([(self.documents[at], float(x)) for at, x in zip(best, log_odds(scores[best]), strict=True)])
        return results


def best_of(scores: np.ndarray, k: int) -> np.ndarray:
    """The positions of the `k` highest scores above zero, best first."""
    floor = np.partition(scores, -k)[-k] if k < len(scores) else 0
    found = np.flatnonzero((scores >= floor) & (scores > 0))
    return found[np.argsort(-scores[found], kind="stable")[:k]]


def searched_text(document: Document) -> str:
    """The title and the text. An export's text already starts with its title; SciFact's does not."""
    return document.text if document.text.startswith(document.title) else join_title(document.title, document.text)


def build(
    documents: Iterable[Document], name: str = "bm25", device: str | None = None, folder: str | Path | None = None
) -> Index:
    """Index `documents` with one of `registry.names("retrieval")`. With a `folder`, the index is kept there."""
    ranker: type[Ranker] = registry.module("retrieval", name, "retriever").Ranker
    documents = list(documents)
    if not documents:
        raise InputError("the corpus is empty")
    texts = [searched_text(document) for document in documents]
    make = partial(ranker.build, texts, device)
    if folder is None:
        return Index(documents, make())
    # A folder of its own, so that replacing an index touches no other file.
    home = Path(folder) / f"{name}.index"
    return Index(documents, load_or_build(home, texts, lambda saved: ranker.load(saved, texts, device), make))
