"""The kinds of prediction that `evaluate` scores. Each turns one gold row and its predicted rows into numbers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from claim_localization.errors import InputError
from claim_localization.evaluation import roles, scifact, words
from claim_localization.evaluation.counts import precision_recall_f1, ratio

Row = Mapping[str, Any]
Scores = dict[str, NDArray[np.float64]]


class Task(ABC):
    name: ClassVar[str]
    headline: ClassVar[str]  # What `compare` tests unless told otherwise.

    def __init__(self, gold: Sequence[Row], predicted: Sequence[Row]) -> None:  # noqa: B027
        """A task may look over all the rows first, to fix its columns."""

    @staticmethod
    @abstractmethod
    def annotated(gold: Row) -> bool:
        """Whether a gold row can be scored."""

    @staticmethod  # noqa: B027
    def check(gold: Row) -> None:
        """Raise if an annotated gold row is malformed, so that no prediction is blamed for it."""

    @abstractmethod
    def measure(self, gold: Row, predicted: Sequence[Row]) -> ArrayLike:
        """One text's numbers."""

    @abstractmethod
    def scores(self, means: NDArray[np.float64]) -> Scores:
        """Every metric, from the means of `measure` over texts, shaped [..., columns]."""


def _only(predicted: Sequence[Row]) -> Row:
    if len(predicted) > 1:
        raise InputError(f"{len(predicted)} rows have this id")
    return predicted[0]


def _check_text(gold: Row, predicted: Row) -> None:
    """A newline for a space, as after a title, moves no offset."""
    if re.sub(r"\s", " ", predicted.get("text", gold["text"])) != re.sub(r"\s", " ", gold["text"]):
        raise InputError("its text is not the gold text, so its offsets cannot be scored")


def predicted_words(predicted: Sequence[Row]) -> list[Row]:
    return [word for row in predicted for finding in row.get("findings", [row]) for word in finding["words"]]


def predicted_roles(gold: Row, predicted: Row) -> list[str]:
    """A role for each gold sentence: from `labels`, or else from the spans that cover it, however they were split."""
    _check_text(gold, predicted)
    if predicted.get("labels") is not None or "findings" not in predicted:
        return [roles.role_named(label) for label in predicted["labels"]]
    found = [{**span, "label": finding["label"]} for finding in predicted["findings"] for span in finding["spans"]]
    return roles.gold_roles({"sentences": gold["sentences"], "evidence": found})


def predicted_labels(predicted: Sequence[Row]) -> set[str]:
    found = [[f["label"] for f in row["findings"]] if "findings" in row else row["labels"] for row in predicted]
    return {str(label) for labels in found for label in ([labels] if isinstance(labels, str) else labels)}


class Words(Task):
    name, headline = "words", "auprc"

    @staticmethod
    def annotated(gold: Row) -> bool:
        return isinstance(gold.get("evidence"), list) and words.has_gold_word(gold["text"], gold["evidence"])

    def measure(self, gold: Row, predicted: Sequence[Row]) -> ArrayLike:
        for row in predicted:
            _check_text(gold, row)
        scores = words.score_text(gold["text"], predicted_words(predicted), gold["evidence"]) or {}
        return [scores[name] for name in words.SCORES]

    def scores(self, means: NDArray[np.float64]) -> Scores:
        return {name: means[..., column] for column, name in enumerate(words.SCORES)}


class Sentences(Task):
    name, headline = "sentences", "claim_f1"

    @staticmethod
    def annotated(gold: Row) -> bool:
        return isinstance(gold.get("evidence"), list)

    @staticmethod
    def check(gold: Row) -> None:
        roles.gold_roles(gold)

    def measure(self, gold: Row, predicted: Sequence[Row]) -> ArrayLike:
        return roles.confusion(predicted_roles(gold, _only(predicted)), roles.gold_roles(gold))

    def scores(self, means: NDArray[np.float64]) -> Scores:
        return roles.from_counts(means)


class Labels(Task):
    name, headline = "labels", "macro_f1"

    def __init__(self, gold: Sequence[Row], predicted: Sequence[Row]) -> None:
        self.labels = sorted({label for row in gold for label in row["labels"]})

    @staticmethod
    def annotated(gold: Row) -> bool:
        return gold.get("labels") is not None

    def measure(self, gold: Row, predicted: Sequence[Row]) -> ArrayLike:
        guess, truth = predicted_labels(predicted), set(gold["labels"])
        each = [label in labels for label in self.labels for labels in (guess & truth, guess, truth)]
        return [guess == truth, len(guess & truth), len(guess), len(truth), *each]

    def scores(self, means: NDArray[np.float64]) -> Scores:
        hits, guessed, true = (means[..., 4 + column :: 3] for column in range(3))
        # A resample may lack a rare label altogether, and is then no evidence of an F1 of 0 on it.
        macro = ratio(ratio(2 * hits, guessed + true).sum(-1), (guessed + true > 0).sum(-1))
        return {"macro_f1": macro, **precision_recall_f1(["micro"], means[..., 1:4]), "accuracy": means[..., 0]}


class SciFact(Task):
    name, headline = "scifact", "abstract_rationalized_f1"
    DEPTHS = (1, 3, 5, 10, 20, 100)

    def __init__(self, gold: Sequence[Row], predicted: Sequence[Row]) -> None:
        rankings = [row.get("retrieved") for row in predicted]
        lengths = [len(ranking) for ranking in rankings if isinstance(ranking, list)]
        self.depths = [k for k in self.DEPTHS if len(lengths) == len(rankings) and k <= max(lengths, default=0)]

    @staticmethod
    def annotated(gold: Row) -> bool:
        return gold.get("rationales") is not None or isinstance(gold.get("evidence"), Mapping)

    @staticmethod
    def check(gold: Row) -> None:
        for rationales in (scifact.gold_evidence(gold) or {}).values():
            for rationale in rationales:
                scifact.verdict_named(rationale["label"])
                scifact.sentence_indices(rationale)

    def measure(self, gold: Row, predicted: Sequence[Row]) -> ArrayLike:
        row, evidence = _only(predicted), scifact.gold_evidence(gold) or {}
        recalled = [count for k in self.depths for count in scifact.retrieval_counts(row["retrieved"], evidence, k)]
        return [*scifact.claim_counts(row["evidence"], evidence), *recalled]

    def scores(self, means: NDArray[np.float64]) -> Scores:
        recalled = means[..., 3 * len(scifact.SCORES) :]
        recalls = {
            f"recall_at_{k}": ratio(recalled[..., 2 * at], recalled[..., 2 * at + 1])
            for at, k in enumerate(self.depths)
        }
        scores = scifact.from_counts(means)
        return {"scifact": scores["abstract_rationalized_f1"], **scores, **recalls}


class Faithfulness(Task):
    """Rows that bring their own `sufficiency` and `comprehensiveness`, which only their classifier can measure."""

    name, headline = "faithfulness", "faithfulness"

    @staticmethod
    def annotated(gold: Row) -> bool:
        return True

    def measure(self, gold: Row, predicted: Sequence[Row]) -> ArrayLike:
        return [float(_only(predicted)[name]) for name in ("sufficiency", "comprehensiveness")]

    def scores(self, means: NDArray[np.float64]) -> Scores:
        sufficiency, comprehensiveness = means[..., 0], means[..., 1]
        gap = comprehensiveness - sufficiency
        return {"faithfulness": gap, "sufficiency": sufficiency, "comprehensiveness": comprehensiveness}


TASKS: dict[str, type[Task]] = {task.name: task for task in (Words, Sentences, Labels, SciFact, Faithfulness)}


def task_of_prediction(row: Row) -> str | None:
    """The task that a predicted row's shape alone gives away."""
    if isinstance(row.get("evidence"), Mapping):
        return SciFact.name
    if "sufficiency" in row:
        return Faithfulness.name
    return Words.name if "words" in row else None


def guess_task(gold: Sequence[Row], predicted: Row) -> str:
    marked = {
        str(span["label"]).strip().lower() for row in gold if Sentences.annotated(row) for span in row["evidence"]
    }
    if marked and marked <= set(roles.SCORED_ROLES) and not any(row.get("claim") for row in gold):
        return Sentences.name
    if marked and "findings" in predicted:
        return Words.name
    return Labels.name if any(map(Labels.annotated, gold)) else Sentences.name
