"""What the metric classes share."""

from abc import ABC, abstractmethod
from inspect import cleandoc
from typing import Any

import evaluate
from datasets import Features, List, Value

from claim_localization.evaluation.words import mean_span_scores

# Narrower types lose information silently: float32 makes ties, and an integer type would turn 0.7 into 0.
NUMBERS = List(Value("float64"))
STRINGS = List(Value("string"))

WORD_ARGUMENTS = """\
- `predictions`: for each text, a score for each word. Only their order matters. NaN and None are errors.
- `references`: for each text, 0 or 1 for each word. A list of another length than its prediction is an error.
- `texts` (optional): the texts, which must have as many words as their lists, by the pipeline's rule for words.
  Sentence-final marks are then never gold and are selected last, so that spans stop at them.

Each text is scored alone, and the result is the mean of the `scored` texts. A text with no gold word has no score and
counts as `skipped`; it is an error if all are."""


class DocumentedMetric(evaluate.Metric, ABC):
    """The class's docstring describes the metric, and that of `_compute` its arguments and a worked example."""

    @abstractmethod
    def _features(self) -> dict[str, Any]: ...

    def _usage(self) -> str:
        return cleandoc(self._compute.__doc__ or "")

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=cleandoc(type(self).__doc__ or ""),
            citation="",
            inputs_description=self._usage(),
            features=Features(self._features()),
            license="MIT",
        )


class WordMetric(DocumentedMetric):
    """A metric of word scores against gold words."""

    @abstractmethod
    def _compute(self, predictions: list[list[float]], references: list[list[float]]) -> dict[str, float]: ...

    def _features(self) -> dict[str, Any]:
        return {"predictions": NUMBERS, "references": NUMBERS}

    def _usage(self) -> str:
        return f"{WORD_ARGUMENTS}\n\n{super()._usage()}"

    @staticmethod
    def _means(names: list[str], *arguments: Any) -> dict[str, float]:
        means = mean_span_scores(*arguments)
        return {name: means[name] for name in (*names, "scored", "skipped")}
