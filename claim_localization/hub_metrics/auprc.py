from claim_localization.hub_metrics._base import WordMetric


class Auprc(WordMetric):
    """The area under the precision-recall curve of a ranking of words, as average precision.

    Words with equal scores enter together. It runs from 0 to 1; chance is near the share of gold words.
    """

    def _compute(
        self, predictions: list[list[float]], references: list[list[float]], texts: list[str] | None = None
    ) -> dict[str, float]:
        """Here the gold words rank first and fourth, so the average precision is (1/1 + 2/4) / 2.

        >>> metric.compute(predictions=[[0.9, 0.8, 0.7, 0.6]], references=[[1, 0, 0, 1]])
        {'auprc': 0.75, 'scored': 1, 'skipped': 0}
        """
        return self._means(["auprc"], predictions, references, texts)
