from claim_localization.hub_metrics._base import WordMetric


class PrecisionAtK(WordMetric):
    """The share of gold words among the k words that score highest. Ties go to the later word."""

    def _compute(
        self,
        predictions: list[list[float]],
        references: list[list[float]],
        texts: list[str] | None = None,
        k: int | None = None,
    ) -> dict[str, float]:
        """`k` defaults to each text's number of gold words. A text shorter than `k` has all its words selected.

        Here two words are gold, and one of them is in the top two.

        >>> metric.compute(predictions=[[0.9, 0.8, 0.7, 0.6]], references=[[1, 0, 0, 1]])
        {'precision_at_k': 0.5, 'scored': 1, 'skipped': 0}
        >>> metric.compute(predictions=[[0.9, 0.8, 0.7, 0.6]], references=[[1, 0, 0, 1]], k=1)["precision_at_k"]
        1.0
        """
        return self._means(["precision_at_k"], predictions, references, texts, k)
