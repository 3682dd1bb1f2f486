from typing import Any

from claim_localization.evaluation.roles import role_scores
from claim_localization.hub_metrics._base import STRINGS, DocumentedMetric


class SentenceRoles(DocumentedMetric):
    """Precision, recall and F1 of claim sentences and of evidence sentences, pooled over all abstracts.

    `sentence_roles` is the mean of `claim_f1` and `evidence_f1`. A ratio with nothing below the line is 0.
    """

    def _features(self) -> dict[str, Any]:
        return {"predictions": STRINGS, "references": STRINGS}

    def _compute(self, predictions: list[list[str]], references: list[list[str]]) -> dict[str, float]:
        """`predictions` and `references` hold, for each abstract, `claim`, `evidence` or `none` for each sentence.
        Case is ignored, and None counts as `none`. Other labels, unequal lengths and no sentence at all are errors.

        Here the claim is found, and the evidence is taken for a second claim.

        >>> result = metric.compute(
        ...     predictions=[["none", "claim", "claim"]], references=[["none", "evidence", "claim"]]
        ... )
        >>> result["claim_precision"], result["claim_recall"], result["evidence_f1"], round(result["sentence_roles"], 3)
        (0.5, 1.0, 0.0, 0.333)
        """
        return role_scores(predictions, references)
