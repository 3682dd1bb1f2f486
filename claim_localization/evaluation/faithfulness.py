"""Whether a classifier really relies on the words that score highest: sufficiency and comprehensiveness."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from claim_localization.errors import InputError
from claim_localization.evaluation.counts import check_paired
from claim_localization.evaluation.words import as_scores, ranks, selections

Probability = Callable[[NDArray[np.float32]], ArrayLike]
Classifier = Callable[[list[str], int], ArrayLike]


def faithfulness(scores: ArrayLike, probability: Probability, breaks: ArrayLike | None = None) -> dict[str, float]:
    """For one text, averaged over keeping and removing its top 5%, 10%, ... 95% of words.

    `probability` is called once, with keep-masks [39, words] of 0 and 1, and gives the label's probability for each.
    Lower sufficiency and higher comprehensiveness are better; `faithfulness` is the second minus the first.
    """
    values = as_scores(scores)
    if not len(values):
        raise InputError("a text with no words has no faithfulness")
    tops = selections(ranks(values, breaks))
    masks = np.vstack([np.ones(len(values)), tops, ~tops]).astype(np.float32)
    answers = np.asarray(probability(masks), dtype=float)
    if answers.shape != (len(masks),) or not ((answers >= 0) & (answers <= 1)).all():
        raise InputError(f"the classifier must give one probability, from 0 to 1, for each of {len(masks)} texts")
    sufficiency, comprehensiveness = (float(answers[0] - part.mean()) for part in np.split(answers[1:], 2))
    return {
        "faithfulness": comprehensiveness - sufficiency,
        "sufficiency": sufficiency,
        "comprehensiveness": comprehensiveness,
    }


def _by_deletion(classifier: Classifier, words: Sequence[str], index: int, masks: NDArray[np.float32]) -> ArrayLike:
    return classifier([" ".join(compress(words, mask)) for mask in masks], index)


def mean_faithfulness(
    predictions: Sequence[ArrayLike], words: Sequence[Sequence[str]], classifier: Classifier
) -> dict[str, float]:
    """The mean `faithfulness` of several texts, with words deleted rather than masked.

    `classifier(texts, index)` gives, for each shortened copy of example `index`, the probability of its label.
    """
    check_paired(predictions, words)
    results = []
    for index, (scores, its_words) in enumerate(zip(predictions, words, strict=True)):
        try:
            if np.size(scores) != len(its_words):
                raise InputError(f"{np.size(scores)} word scores for {len(its_words)} words")
            results.append(faithfulness(scores, partial(_by_deletion, classifier, its_words, index)))
        except InputError as error:
            raise InputError(f"example {index}: {error}") from None
    return {name: float(np.mean([result[name] for result in results])) for name in results[0]}
