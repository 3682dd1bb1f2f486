from claim_localization.hub_metrics._base import WordMetric


class TokenF1(WordMetric):
    """The F1 of the selected words against the gold words, averaged over selecting the top 5%, 10%, ... 95%.

    At least one word is always selected, and ties go to the later word. No ranking is right at every share, so even
    perfect scores stay well below 1.
    """

    def _compute(
        self, predictions: list[list[float]], references: list[list[float]], texts: list[str] | None = None
    ) -> dict[str, float]:
        """Of two words, 14 shares select one (F1 1) and 5 select both (F1 2/3), which gives (14 + 5 * 2/3) / 19.

        >>> round(metric.compute(predictions=[[0.9, 0.1]], references=[[1, 0]])["token_f1"], 3)
        0.912
        """
        return self._means(["token_f1"], predictions, references, texts)
