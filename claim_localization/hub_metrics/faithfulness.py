from typing import Any

from claim_localization.errors import InputError
from claim_localization.evaluation.faithfulness import Classifier, mean_faithfulness
from claim_localization.hub_metrics._base import NUMBERS, STRINGS, DocumentedMetric


class Faithfulness(DocumentedMetric):
    """Whether a classifier really relies on the words that score highest. It needs no gold spans.

    `sufficiency` is p(label | text) - p(label | only the top words); lower is better. `comprehensiveness` is
    p(label | text) - p(label | the text without them); higher is better. Both are averaged over selecting the top 5%,
    10%, ... 95% of words, and then over the texts. `faithfulness` is comprehensiveness minus sufficiency, from -1 to 1.
    """

    def _features(self) -> dict[str, Any]:
        return {"predictions": NUMBERS, "references": STRINGS}

    def _compute(
        self, predictions: list[list[float]], references: list[list[str]], classifier: Classifier | None = None
    ) -> dict[str, float]:
        """
        - `predictions`: for each text, a score for each word. NaN and None are errors.
        - `references`: for each text, its words. An empty list, or one of another length, is an error.
        - `classifier(texts, index)`: the probability of example `index`'s label for each of `texts`, which are copies
          of that example with words deleted. One may be empty.

        This classifier looks for one word, and that word scores highest.

        >>> def classifier(texts, index):
        ...     return [float("invaded" in text) for text in texts]
        >>> metric.compute(predictions=[[0.2, 0.9]], references=[["Weeds", "invaded"]], classifier=classifier)
        {'faithfulness': 1.0, 'sufficiency': 0.0, 'comprehensiveness': 1.0}
        """
        if classifier is None:
            raise InputError("faithfulness needs classifier=, a function (texts, index) that gives probabilities")
        return mean_faithfulness(predictions, references, classifier)
