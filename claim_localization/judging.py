"""From a model's outputs to the labels or verdicts that a text gets, and their probabilities."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch

from claim_localization import labels as label_names
from claim_localization.classifier import Classifier
from claim_localization.encoding import Encoded, Window, mean_by
from claim_localization.errors import InputError
from claim_localization.methods.fast import classify_pieces
from claim_localization.models.network import Output
from claim_localization.naming import mentions
from claim_localization.queries import Query
from claim_localization.records import NOT_ENOUGH_INFO, VERDICTS
from claim_localization.scorer import Target

_STEM = re.compile(r"\b(\w{4,5})")


@dataclass(frozen=True)
class Question:
    """One label to report, its probability in the whole text, and the event whose words are scored."""

    label: str
    confidence: float
    target: Target


@dataclass
class Reading:
    """One text and claim, with the model's output for each window, and any phrase model's logit for each sentence."""

    encoded: Encoded
    claim: str | None
    outputs: list[Output]
    votes: torch.Tensor | None = None

    @cached_property
    def logits(self) -> torch.Tensor:
        return torch.stack([output.logits for output in self.outputs])

    @cached_property
    def overlap(self) -> torch.Tensor | None:
        """For each word, the share of the claim's longer words, by their first letters, that its sentence holds."""
        if self.claim is None:
            return None
        stems, text = set(_STEM.findall(self.claim.lower())), self.encoded.text
        shared = [stems.intersection(_STEM.findall(text[s.start : s.end].lower())) for s in self.encoded.sentences]
        return torch.tensor([len(found) / max(len(stems), 1) for found in shared])[self.encoded.sentence_of]


def head_logits(token_logits: torch.Tensor, window: Window, unit: str | None) -> torch.Tensor:
    """[words, outputs] from a head's [tokens, outputs]: the mean over each word's tokens, or over its sentence's."""
    groups = np.arange(window.word_count) if unit == "word" else window.sentence_of - window.sentence_of[0]
    of_token, of_word = (
        torch.from_numpy(g).to(token_logits.device) for g in (np.append(groups, -1)[window.owners], groups)
    )
    means = mean_by(token_logits[: len(window)], of_token, int(groups[-1]) + 1)[of_word]
    owning = np.unique(window.owners[window.owners >= 0])
    return means[owning[np.searchsorted(owning, np.arange(window.word_count), side="right") - 1]]


class Judge:
    def __init__(
        self, classifier: Classifier, threshold: float | None = None, label_map: Mapping[Any, str] | None = None
    ) -> None:
        self.classifier, self.threshold = classifier, threshold
        self.verdicts = None if classifier.multi_label else label_names.verdicts_of(classifier.labels, label_map)

    def read(self, queries: Sequence[Query]) -> list[Reading]:
        for query in queries:
            if query.claim is not None and not self.verdicts:
                if self.classifier.ours or self.classifier.multi_label:
                    raise InputError("this model has fixed labels and judges no claim; leave out model= or claim=")
                raise label_names.no_verdicts(self.classifier.labels)
            if query.claim is None and self.verdicts:
                raise InputError("this model judges a claim against a text: give a claim, or hypotheses")
        texts = [self.classifier.encoder(q.document.text, q.claim, q.document.sentences) for q in queries]
        if self.classifier.kind == "hypotheses":
            outputs = self._best_sentences(texts)
        else:
            outputs = iter(self.classifier.predict([window for text in texts for window in text.windows]))
        return [
            self._with_phrases(Reading(text, query.claim, [next(outputs) for _ in text.windows]))
            for text, query in zip(texts, queries, strict=True)
        ]

    def _best_sentences(self, texts: Sequence[Encoded]) -> Iterator[Output]:
        """For each window. A hypothesis is stated in a sentence, which the rest would dilute."""
        classifier = self.classifier
        pieces = iter(classify_pieces(classifier, [w for text in texts for w in text.windows], by_sentence=True))
        for text in texts:
            named = mentions(classifier.labels, [text.text[s.start : s.end] for s in text.sentences])
            for window in text.windows:
                gain = classifier.model.config.name_weight * torch.from_numpy(named[np.unique(window.sentence_of)])
                yield Output((next(pieces)[1] + gain).amax(0))

    def _with_phrases(self, reading: Reading) -> Reading:
        """A phrase model has half the say: in a text's labels, or in which sentences bear on a claim."""
        phrases, text = self.classifier.phrases, reading.encoded
        if phrases is None or not text.windows:
            return reading
        if reading.claim is not None:
            return replace(reading, votes=phrases(reading.claim, [text.text[s.start : s.end] for s in text.sentences]))
        words = [text.words[window.words] for window in text.windows]
        votes = zip(reading.outputs, phrases([text.text[held[0, 0] : held[-1, 1]] for held in words]), strict=True)
        return replace(reading, outputs=[replace(output, logits=(output.logits + vote) / 2) for output, vote in votes])

    def head(self, reading: Reading, index: int) -> torch.Tensor | None:
        """[words, outputs]: the one-pass logits in the window at `index`."""
        window, tokens = reading.encoded.windows[index], reading.outputs[index].token_logits
        if tokens is None:
            return None
        logits = head_logits(tokens, window, self.classifier.head)
        return logits if reading.votes is None else (logits + reading.votes[window.sentence_of, None]) / 2

    def _where(self, *verdicts: str) -> Target:
        return Target(tuple(i for i, verdict in enumerate(self.verdicts or ()) if verdict in verdicts), False)

    @cached_property
    def bearing(self) -> Target:
        """That the text bears on the claim; for a model that knows no third verdict, that it supports it."""
        return self._where(*VERDICTS[:2]) if NOT_ENOUGH_INFO in (self.verdicts or ()) else self._where(VERDICTS[0])

    def probabilities(self, reading: Reading) -> torch.Tensor:
        """Each label's probability in the whole text, taken from the window that has most to say."""
        windows = reading.encoded.windows
        if self.classifier.multi_label:
            return reading.logits.amax(0).sigmoid()
        found = reading.logits.softmax(-1)
        if len(windows) == 1:
            return found[0]
        if reading.overlap is None:  # A window of unrelated text is judged much as no text at all is.
            (nothing,) = self.classifier.predict([windows[0].only(np.zeros(windows[0].word_count, dtype=bool))])
            return found[(found * (reading.logits.log_softmax(-1) - nothing.logits.log_softmax(-1))).sum(-1).argmax()]
        on_topic = torch.stack([reading.overlap[window.words].max() for window in windows])
        bears = self.bearing.log_odds(reading.logits).sigmoid() if NOT_ENOUGH_INFO in (self.verdicts or ()) else 1.0
        return found[((bears + 0.05) * (on_topic + 0.05).square()).argmax()]

    def questions(self, reading: Reading, wanted: Sequence[Any] | None) -> list[Question]:
        """The labels asked for, or else those that the model predicts."""
        classifier, names = self.classifier, self.verdicts or self.classifier.labels
        asked = None if wanted is None else [self._index(label) for label in wanted]
        if not reading.outputs:
            empty = (
                [names[index] for index in asked or ()]
                if asked is not None
                else [NOT_ENOUGH_INFO] * bool(self.verdicts)
            )
            return [Question(name, float(name == NOT_ENOUGH_INFO), Target((0,), True)) for name in empty]
        found = self.probabilities(reading)
        if asked is None and classifier.multi_label:
            cuts = [
                classifier.thresholds.get(name, 0.5) if self.threshold is None else self.threshold for name in names
            ]
            asked = (found >= torch.tensor(cuts)).nonzero()[:, 0].tolist()
        elif asked is None:
            asked = [int(found.argmax())]
        if not self.verdicts:
            return [
                Question(names[i], float(found[i]), Target((i,), classifier.multi_label)) for i in dict.fromkeys(asked)
            ]
        verdicts = list(dict.fromkeys(names[index] for index in asked))
        cut = classifier.thresholds.get(VERDICTS[0]) if self.threshold is None else self.threshold
        if wanted is None and cut is not None and NOT_ENOUGH_INFO in names:
            best = max(VERDICTS[:2], key=lambda verdict: found[list(self._where(verdict).labels)].sum())
            verdicts = [best if found[list(self._where(best).labels)].sum() >= cut else NOT_ENOUGH_INFO]
        return [
            Question(
                verdict,
                float(found[list(self._where(verdict).labels)].sum()),
                self.bearing if verdict == NOT_ENOUGH_INFO else self._where(verdict),
            )
            for verdict in verdicts
        ]

    def _index(self, label: Any) -> int:
        if self.verdicts and label in self.classifier.labels:
            return self.classifier.labels.index(label)
        return label_names.index_of(label, self.verdicts or self.classifier.labels)
