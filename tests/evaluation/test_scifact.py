import pytest

from claim_localization import InputError
from claim_localization.evaluation.scifact import SCORES, recall_at_k, scifact_scores


def gold(*rationales):
    return {"7": [{"label": "CONTRADICT", "sentences": sentences} for sentences in rationales]}


@pytest.mark.parametrize(
    ("label", "sentences", "reference", "f1s"),
    [
        ("CONTRADICT", [0, 1], gold([0, 1]), (1, 1, 1, 1)),
        ("REFUTE", [0, 1], gold([0, 1]), (1, 1, 1, 1)),
        ("SUPPORT", [0, 1], gold([0, 1]), (0, 0, 1, 0)),
        ("CONTRADICT", [0], gold([0, 1]), (1, 0, 0, 0)),  # Half a rationale earns nothing.
        ("CONTRADICT", [5, 6, 7, 0], gold([0]), (1, 0, 0.4, 0.4)),  # The fourth sentence rationalizes nothing,
        ("CONTRADICT", [0, 1, 2, 3], gold([0, 1, 2, 3]), (1, 1, 1, 1)),  # unless every rationale is that long.
        ("NOT_ENOUGH_INFO", [0], gold([0]), (0, 0, 0, 0)),
        ("SUPPORT", [0], {}, (0, 0, 0, 0)),
    ],
)
def test_the_four_scores(label, sentences, reference, f1s):
    scores = scifact_scores([{7: {"label": label, "sentences": sentences}}], [reference])
    assert [scores[f"{name}_f1"] for name in SCORES] == pytest.approx(f1s)


def test_recall_is_pooled_over_abstracts():
    references = [gold([0]) | {"8": gold([0])["7"]}, gold([1]), {}]
    assert [recall_at_k([[7, 9, 8], [9, "7"], [7]], references, k) for k in (1, 2, 3)] == [1 / 3, 2 / 3, 1]


def test_sentences_must_be_indices():
    with pytest.raises(InputError, match="example 0: `sentences` must be indices"):
        scifact_scores([{7: {"label": "SUPPORT", "sentences": ["Tea woke mice."]}}], [{}])
