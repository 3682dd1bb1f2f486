"""Evidence injection: teach a classifier that its label lies in the evidence, by thinning out the text around it."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from claim_localization.encoding import Encoder, Window
from claim_localization.errors import InputError
from claim_localization.labels import as_verdict, index_of
from claim_localization.records import NOT_ENOUGH_INFO
from claim_localization.train.examples import Example, Row, example_of

logger = logging.getLogger(__name__)
WHOLE, REMOVED = 0.4, 0.15


def inject(
    example: Example, rng: random.Random, no_evidence: str | None, whole: float = WHOLE, removed: float = REMOVED
) -> Example:
    """The example whole, or thinned around its evidence, or without its evidence and so without its labels.

    Examples annotated as having no evidence are thinned too, so that length gives nothing away. One whose evidence
    is unknown for any of its labels stays whole, since any of its sentences might be the one that counts.
    """
    draw = rng.random()
    marked = {span.label if span.label in example.labels else None for span in example.evidence or ()}
    unexplained = None not in marked and set(example.labels) - marked - {no_evidence}
    if example.evidence is None or unexplained or draw < whole:
        return example
    evidence = {index for index, sentence in enumerate(example.sentences) if example.evidence_in(sentence)}
    others = [index for index in range(len(example.sentences)) if index not in evidence]
    if evidence and others and draw >= 1 - removed:
        return replace(example.only(others), labels=(no_evidence,) if no_evidence else ())
    share = rng.random()
    kept = evidence.union(index for index in others if rng.random() < share)
    return example.only(sorted(kept) or [rng.choice(others)])


@dataclass
class EvidenceInjectionCollator:
    """Makes batches for a sequence classifier from rows with `text`, `labels` and optionally `claim` and `evidence`.

    `evidence` is a list of `{start, end}`, empty for a text that has none, and None or absent where it is not known.
    With `transformers.Trainer`, set `remove_unused_columns=False`, and leave `evidence` out of the evaluation set.

    labels: the model's label names, by id.
    no_evidence_label: the class of a text without evidence. NOT_ENOUGH_INFO and its synonyms are found unasked; with
        no such class the model is multi-label, and the batch's `labels` are 0 or 1 for each.
    whole, removed: the chances that an annotated example stays whole, and that it loses its evidence.
    """

    tokenizer: Any
    labels: Sequence[str]
    no_evidence_label: str | None = None
    seed: int = 0
    whole: float = WHOLE
    removed: float = REMOVED

    def __post_init__(self) -> None:
        if min(self.whole, self.removed) < 0 or self.whole + self.removed > 1:
            raise InputError("`whole` and `removed` are chances that add up to at most 1")
        self._encoder, self._rng, self._warned = Encoder(self.tokenizer), random.Random(self.seed), False
        found = next((label for label in self.labels if as_verdict(label) == NOT_ENOUGH_INFO), None)
        self._empty = self._name(self.no_evidence_label) if self.no_evidence_label else found

    def _name(self, label: Any) -> str:
        return self.labels[index_of(label, self.labels)]

    def _example(self, row: Row) -> Example:
        example = example_of(row, "labels")
        if self._empty and len(example.labels) != 1:
            raise InputError(f"record {row.get('id')}: a single-label model needs one label, not {example.labels}")
        return replace(example, claim=row.get("claim"), labels=tuple(map(self._name, example.labels)))

    def _window(self, example: Example) -> Window:
        """A plain classifier takes one window an example: for a long text, the one with the most evidence."""
        text = self._encoder(example.document.text, example.claim, example.sentences)
        if len(text.windows) > 1 and not self._warned:
            self._warned = True
            logger.warning("Texts longer than the model's input give only their window with the most evidence.")
        marked = np.array([bool(example.evidence_in(sentence)) for sentence in text.sentences])
        return max(text.windows, key=lambda window: marked[window.sentence_of].sum())

    def __call__(self, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
        examples = [inject(self._example(row), self._rng, self._empty, self.whole, self.removed) for row in rows]
        inputs, _ = self._encoder.pad([self._window(example) for example in examples])
        targets = torch.tensor([[float(label in example.labels) for label in self.labels] for example in examples])
        return inputs | {"labels": targets.argmax(1) if self._empty else targets}
