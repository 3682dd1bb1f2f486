import numpy as np
import pytest

from claim_localization import InputError
from claim_localization.evaluation.faithfulness import faithfulness, mean_faithfulness


def test_a_classifier_that_counts_words_loses_half_either_way():
    result = faithfulness(np.arange(20), lambda masks: masks.mean(1))
    assert result == pytest.approx({"faithfulness": 0, "sufficiency": 0.5, "comprehensiveness": 0.5}, abs=1e-6)


@pytest.mark.parametrize(("needed", "selected"), [(19, 19), (15, 15), (0, 0)])
def test_a_classifier_that_needs_one_word(needed, selected):
    # Of 20 words scored by position, word n is in n of the 19 selections.
    result = faithfulness(np.arange(20), lambda masks: 0.8 * masks[:, needed])
    assert result["comprehensiveness"] == pytest.approx(0.8 * selected / 19, abs=1e-6)
    assert result["sufficiency"] == pytest.approx(0.8 * (19 - selected) / 19, abs=1e-6)


def test_each_example_is_asked_about_its_own_label():
    def classifier(texts, index):
        return [float("ab"[index] in text.split()) for text in texts]

    assert mean_faithfulness([[1, 0], [0, 1]], [["a", "b"], ["a", "b"]], classifier)["faithfulness"] == 1


@pytest.mark.parametrize(
    ("scores", "words", "answer", "message"),
    [
        ([1, 2], ["a"], 0.5, "2 word scores for 1 words"),
        ([], [], 0.5, "no words"),
        ([1], ["a"], 3.2, "one probability, from 0 to 1"),
        ([1], ["a"], float("nan"), "one probability, from 0 to 1"),
    ],
)
def test_bad_input_is_named(scores, words, answer, message):
    with pytest.raises(InputError, match=f"example 0: .*{message}"):
        mean_faithfulness([scores], [words], lambda texts, index: [answer] * len(texts))
