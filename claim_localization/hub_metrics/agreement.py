import json
from collections.abc import Sequence
from typing import Any

from datasets import Value

from claim_localization.errors import InputError
from claim_localization.evaluation.agreement import agreement
from claim_localization.hub_metrics._base import DocumentedMetric


def _encode(item: Any) -> str:
    """Labels may be strings or numbers, and Arrow would have to be told which, so items are buffered as JSON."""
    labels = item.tolist() if hasattr(item, "tolist") else item
    if isinstance(labels, list | tuple):
        labels = [label.tolist() if hasattr(label, "tolist") else label for label in labels]
        if all(label is None or isinstance(label, str | int | float) for label in labels):
            return json.dumps(labels)
    raise InputError(f"an item's ratings are a list of strings, numbers or None, not {repr(item)[:60]}")


class Agreement(DocumentedMetric):
    """Agreement between annotators on nominal labels.

    - `fleiss_kappa`: micro, over all items whoever rated them.
    - `macro_fleiss_kappa`: the mean over the `groups` of annotators who rated the same items.
    - `krippendorff_alpha`, and `raw_agreement` before correcting for chance.
    - `estimates`: for each of those three, its standard error, 95% interval, p-value and Landis-Koch band, with
      Gwet's cumulative probabilities. `pairs` has the same for Cohen's kappa of each pair of annotators.
    - `by_label` (each against the rest) and `by_domain`: all of the above again.

    What is undefined, such as a kappa where everyone used one label throughout, is None.
    """

    def _features(self) -> dict[str, Any]:
        return {"ratings": Value("string")}

    def add(self, *, ratings: Any = None, **_: Any) -> None:
        """Add one item to score later."""
        self.add_batch(ratings=[ratings])

    def add_batch(self, *, ratings: Any = None, **_: Any) -> None:
        """Add items to score later."""
        if ratings is None or not len(ratings):
            raise InputError("`ratings` needs a list of labels for each item")
        super().add_batch(ratings=list(map(_encode, getattr(ratings, "values", ratings))))

    def _compute(
        self, ratings: list[str], annotators: Sequence[str] | None = None, domains: Sequence[str | None] | None = None
    ) -> dict[str, Any]:
        """
        - `ratings`: for each item, a label from each annotator, in the same order throughout; None for a missing one.
          It is an error if no item has two.
        - `annotators` (optional): their names. `domains` (optional): each item's domain.

        Here two annotators agree on three items of four, where chance would give 17 in 32.

        >>> result = metric.compute(ratings=[["claim", "claim"], ["claim", "none"], ["none", "none"], ["none", "none"]])
        >>> result["raw_agreement"], round(result["fleiss_kappa"], 3), result["pairs"][0]["cohen_kappa"]["value"]
        (0.75, 0.467, 0.5)
        """
        return agreement(list(map(json.loads, ratings)), annotators, domains)
