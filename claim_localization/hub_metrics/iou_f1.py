from claim_localization.hub_metrics._base import WordMetric


class IouF1(WordMetric):
    """How well runs of high-scoring words line up with gold spans, by intersection over union (IoU).

    Precision is the mean, over predicted spans, of the best IoU with a gold span, and recall is the converse.
    `iou_f1` is their F1, averaged over selecting the top 5%, 10%, ... 95% of words, so even perfect scores reach only
    about 0.5 on an abstract. `discrete_iou_f1` selects as many words as are gold, and counts a span as found where its
    IoU exceeds 0.5. Ties go to the later word.
    """

    def _compute(
        self, predictions: list[list[float]], references: list[list[float]], texts: list[str] | None = None
    ) -> dict[str, float]:
        """Of two words, 14 shares select one (IoU 1) and 5 select both (IoU 1/2), which gives (14 + 5/2) / 19.

        >>> result = metric.compute(predictions=[[0.9, 0.1]], references=[[1, 0]])
        >>> round(result["iou_f1"], 3), result["discrete_iou_f1"]
        (0.868, 1.0)
        """
        return self._means(["iou_f1", "discrete_iou_f1"], predictions, references, texts)
