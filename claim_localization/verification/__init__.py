"""From a claim and a library of abstracts to verdicts and their evidence: retrieve, select, label."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

from scipy.special import expit, logit
from tqdm.auto import tqdm

from claim_localization import localization, methods, queries, registry, retrieval, segment
from claim_localization.errors import InputError
from claim_localization.records import NOT_ENOUGH_INFO, Annotation, Document
from claim_localization.verification.claims import Claim, to_claim
from claim_localization.verification.library import read_library
from claim_localization.verification.stages import JointReader, Pipe, TwoStageReader, as_input, rationale

logger = logging.getLogger(__name__)

DEFAULT_RETRIEVER = "hybrid"
DEFAULT_K = 3
DEFAULT_MATCH_WEIGHT = 0.5
DEFAULT_LABEL_THRESHOLD = 0.5
DEFAULT_SENTENCE_THRESHOLD = 0.3
ABSTRACTS = ("retrieved", "cited", "gold")
_CLAIMS_TOGETHER = 8

Finding = dict[str, Any]


class Verifier:
    """Finds the abstracts of a corpus that support or contradict a claim, and the sentences that do so.

        verifier = Verifier("corpus.jsonl")
        verifier("Statins reduce stroke.")  # [{"doc_id", "label", "score", "sentences", "spans", ...}], best first

    Args:
        corpus: files that `read` takes, a `Dataset`, or rows in SciFact's format or as the pipeline takes them.
        retriever: "bm25", "hybrid" or "tfidf"; or an object whose `search(claims, k)` gives, for each claim, a list of
            the corpus's ids, best first.
        model: the labeller, as a bundled name, a folder, a Hub id or a pipeline. With no `selector`, it also selects
            the sentences, in the same pass. A folder that `train verisci` wrote gives both models.
        selector: a second model, which reads each sentence alone; the labeller then reads the selected ones.
        k: how many abstracts are retrieved for a claim.
        label_threshold: the probability of SUPPORT or CONTRADICT from which an abstract counts as evidence.
        sentence_threshold: the probability from which a sentence is part of the rationale.
        match_weight: how far a verdict's probability rises or falls with how well the abstract matches the claim, for
            the "hybrid" retriever. At 0 it is the model's own.
        index: a folder to keep the retriever's index in, and to reuse it from.
        label_map: `{model's label: verdict}`, for an NLI model whose labels say nothing.
    """

    def __init__(
        self,
        corpus: Any,
        *,
        retriever: str | retrieval.Retriever = DEFAULT_RETRIEVER,
        model: Any = "scifact",
        selector: Any = None,
        k: int = DEFAULT_K,
        label_threshold: float = DEFAULT_LABEL_THRESHOLD,
        sentence_threshold: float = DEFAULT_SENTENCE_THRESHOLD,
        match_weight: float = DEFAULT_MATCH_WEIGHT,
        index: str | Path | None = None,
        label_map: Mapping[Any, str] | None = None,
        device: str | None = None,
    ) -> None:
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}")
        for name, threshold in (("label", label_threshold), ("sentence", sentence_threshold)):
            if not 0 <= threshold <= 1:
                raise InputError(f"the {name} threshold is a probability from 0 to 1, not {threshold}")
        if not 0 <= match_weight <= 1:
            raise InputError(f"the match weight is from 0 to 1, not {match_weight}")
        if isinstance(retriever, str):
            registry.module("retrieval", retriever, "retriever")
        self.k, self.label_threshold, self.sentence_threshold = k, label_threshold, sentence_threshold
        self.match_weight = match_weight
        self._library = read_library(corpus)
        self._given_retriever, self._index, self._device = retriever, index, device
        if selector is None and isinstance(model, str | Path) and Path(model, "selector", "config.json").is_file():
            model, selector = Path(model, "labeller"), Path(model, "selector")
        pipe = _pipeline(model, device)
        self._pipe = partial(pipe, label_map=label_map)
        self._reader = (
            JointReader(self._pipe, one_by_one=str(getattr(pipe, "device", "")) == "cpu")
            if selector is None
            else TwoStageReader(_pipeline(selector, device), self._pipe)
        )

    @cached_property
    def _retriever(self) -> retrieval.Retriever:
        """Made on first use, since judging cited abstracts needs no index."""
        if isinstance(self._given_retriever, str):
            return retrieval.build(self._library.values(), self._given_retriever, self._device, self._index)
        return self._given_retriever

    def __call__(self, claims: Any, *, abstracts: str = "retrieved", method: Any = None) -> Any:
        """One claim gives its findings, best first. A collection of claims gives a list of such lists.

        Args:
            claims: a string, a dict with `claim`, or a collection of either.
            abstracts: "retrieved"; "cited", those in the claim's `cited_doc_ids`; or "gold", those in its `evidence`,
                each of which then gets a label whatever the label threshold.
            method: a method of the pipeline, which adds `words` and narrows `spans` from sentences to words.
        """
        alone = isinstance(claims, str | Mapping) or not isinstance(claims, Iterable)
        results = list(self.stream([claims] if alone else claims, abstracts=abstracts, method=method))
        return results[0] if alone else results

    def stream(
        self, claims: Iterable[Any], *, abstracts: str = "retrieved", method: Any = None
    ) -> Iterator[list[Finding]]:
        """As a call with several claims, but gives each claim's findings as soon as they are ready."""
        if hasattr(claims, "itertuples"):
            claims = queries.table_rows(claims)
        claims = [to_claim(claim, number) for number, claim in enumerate(claims, 1)]
        if abstracts not in ABSTRACTS:
            raise InputError(f"unknown abstracts {abstracts!r}; choose from {', '.join(ABSTRACTS)}")
        method = None if method is None else methods.get(method)
        for claim in claims if abstracts != "retrieved" else ():  # Refuse at once, rather than after hours.
            self._documents(claim, claim.named(abstracts))
        remaining = iter(claims)
        with tqdm(total=len(claims), desc="Verifying", unit="claim", delay=3, leave=False, disable=None) as progress:
            while batch := list(islice(remaining, _CLAIMS_TOGETHER)):
                results = self._judge(batch, self._candidates(batch, abstracts), abstracts == "gold")
                if method is not None:
                    self._localize(batch, results, method)
                progress.update(len(batch))
                yield from results

    def _documents(self, claim: Claim, ids: Iterable[Any]) -> list[Document]:
        keys = list(dict.fromkeys(map(str, ids)))
        if missing := [key for key in keys if key not in self._library]:
            raise InputError(f"claim {claim.id}: abstract {missing[0]} is not in the corpus")
        return [self._library[key] for key in keys]

    def _candidates(self, claims: Sequence[Claim], abstracts: str) -> list[list[retrieval.Match]]:
        if abstracts != "retrieved":
            return [[(found, 0.0) for found in self._documents(claim, claim.named(abstracts))] for claim in claims]
        texts, candidates = [claim.text for claim in claims], []
        if isinstance(self._retriever, retrieval.Index):
            hits = self._retriever.matches(texts, self.k)
        else:
            hits = [[(hit, 0.0) for hit in found] for found in self._retriever.search(texts, self.k)]
        for claim, found in zip(claims, hits, strict=True):
            if not found:
                logger.warning("claim %s: no abstract shares a word with it, other than stop words", claim.id)
            odds = {str(hit.id if isinstance(hit, Document) else hit): value for hit, value in found}
            candidates.append(list(zip(self._documents(claim, odds), odds.values(), strict=True)))
        return candidates

    def _with_sentences(self, document: Document) -> Document:
        """Split on first use: few abstracts of a large library are ever read."""
        if document.sentences is None:
            document = self._library[str(document.id)] = replace(document, sentences=segment.sentences(document.text))
        return document

    def _judge(
        self, claims: Sequence[Claim], candidates: list[list[retrieval.Match]], gold: bool
    ) -> list[list[Finding]]:
        asked = [
            (number, rank, self._with_sentences(document), self.match_weight * odds)
            for number, matches in enumerate(candidates)
            for rank, (document, odds) in enumerate(matches, 1)
            if document.text.strip()
        ]
        annotations = self._reader([(claims[n].text, doc) for n, _, doc, _ in asked], self.sentence_threshold, gold)
        results: list[list[Finding]] = [[] for _ in claims]
        for (number, rank, document, shift), judged in zip(asked, annotations, strict=True):
            if shift and judged.confidence:
                judged = replace(judged, confidence=float(expit(logit(judged.confidence) + shift)))
            sure = gold or (judged.confidence or 0) >= self.label_threshold
            if sure and judged.label != NOT_ENOUGH_INFO and any(span.score for span in judged.spans or ()):
                results[number].append(self._finding(document, rank, judged))
        return [sorted(findings, key=lambda finding: -finding["score"]) for findings in results]

    def _finding(self, document: Document, rank: int, judged: Annotation) -> Finding:
        sentences = judged.spans or ()
        chosen = rationale(sentences, self.sentence_threshold)
        if document.title.strip() == document.text[sentences[0].start : sentences[0].end].strip():
            # A title repeats the claim's words even where it only names the topic, so it counts only as the best.
            chosen = chosen[:1] + [index for index in chosen[1:] if index]
        spans = [sentences[index] for index in chosen]
        return {
            "doc_id": document.id,
            "label": judged.label,
            "score": judged.confidence,
            "sentences": chosen,
            "spans": [span.to_json() | {"text": document.text[span.start : span.end]} for span in spans],
            "rank": rank,
            "title": document.title,
            "doi": document.meta["doi"],
            "text": document.text,
        }

    def _localize(self, claims: Sequence[Claim], results: list[list[Finding]], method: Any) -> None:
        asked = [(claim, finding) for claim, findings in zip(claims, results, strict=True) for finding in findings]
        inputs = [
            as_input(claim.text, found["text"], self._library[str(found["doc_id"])].sentences)
            | {"labels": [found["label"]]}
            for claim, found in asked
        ]
        for (_, finding), (localized,) in zip(asked, self._pipe(inputs, method=method), strict=True):
            finding.update(spans=localized["spans"], words=localized["words"])


def _pipeline(model: Any, device: str | None) -> Pipe:
    return model if callable(model) else localization.load(model, device)
