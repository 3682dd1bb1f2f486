import json
from collections.abc import Sequence
from typing import Any

from datasets import Value

from claim_localization.errors import InputError, reading
from claim_localization.evaluation import scifact
from claim_localization.hub_metrics._base import DocumentedMetric


def _encode(row: Any) -> str:
    """Evidence is keyed by document id, which no Arrow type can hold, so rows are buffered as JSON."""
    with reading("a SciFact row"):
        kept = {key: row[key] for key in ("id", "evidence", "rationales") if key in row}
        return json.dumps(kept, default=lambda value: value.tolist())


class Scifact(DocumentedMetric):
    """The four scores of the SciFact leaderboard (Wadden et al. 2020), each with `_precision`, `_recall` and `_f1`.

    - `abstract_label_only`: an abstract with evidence is found, with the right label.
    - `abstract_rationalized`: and its first three predicted sentences hold a whole rationale. Where the shortest
      rationale is longer, that many sentences count.
    - `sentence_selection`: a sentence is found, with all the others of its rationale.
    - `sentence_label`: and its abstract has the right label.

    `scifact` repeats `abstract_rationalized_f1`. A ratio with nothing below the line is 0.
    """

    def _features(self) -> dict[str, Any]:
        return {"predictions": Value("string"), "references": Value("string")}

    def add(self, *, prediction: Any = None, reference: Any = None, **inputs: Any) -> None:
        """Add one row to score later."""
        self.add_batch(
            predictions=[inputs.get("predictions", prediction)], references=[inputs.get("references", reference)]
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None) -> None:
        """Add rows to score later."""
        super().add_batch(predictions=list(map(_encode, predictions)), references=list(map(_encode, references)))

    def _compute(
        self,
        predictions: list[str],
        references: list[str],
        retrieved: Sequence[Sequence[Any]] | None = None,
        k: int = 3,
    ) -> dict[str, float]:
        """
        - `predictions`: the leaderboard's rows, `{id, evidence: {doc_id: {label, sentences}}}`, as `verify` writes.
        - `references`: the same claims in the same order, as rows of SciFact's claims files or of the `scifact`
          corpus. An unlabelled claim, or a different `id`, is an error.
        - `retrieved` (optional): for each claim, document ids, best first. This adds `recall_at_k`, the share of all
          abstracts with evidence that are among the first `k` (default 3).

        Here the label is right, and one of the two rationales is found.

        >>> predicted = {"id": 1, "evidence": {"7": {"label": "SUPPORT", "sentences": [0]}}}
        >>> rationales = [{"label": "SUPPORT", "sentences": [0]}, {"label": "SUPPORT", "sentences": [2]}]
        >>> gold = {"id": 1, "evidence": {"7": rationales}}
        >>> result = metric.compute(predictions=[predicted], references=[gold], retrieved=[[9, 7]], k=2)
        >>> result["scifact"], result["sentence_selection_recall"], result["recall_at_k"]
        (1.0, 0.5, 1.0)
        """
        guesses, gold = [], []
        for index, pair in enumerate(zip(predictions, references, strict=True)):
            predicted, reference = map(json.loads, pair)
            with reading(f"example {index}"):
                if len({str(row["id"]) for row in (predicted, reference) if "id" in row}) > 1:
                    raise InputError(f"the prediction is for claim {predicted['id']}, not for {reference['id']}")
                if (evidence := scifact.gold_evidence(reference)) is None:
                    raise InputError("the reference is unlabelled")
                guesses.append(predicted["evidence"])
                gold.append(evidence)
        scores = scifact.scifact_scores(guesses, gold)
        recall = {} if retrieved is None else {"recall_at_k": scifact.recall_at_k(retrieved, gold, k)}
        return {"scifact": scores["abstract_rationalized_f1"], **scores, **recall}
