import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, f1_score

from claim_localization import InputError
from claim_localization.evaluation.words import FRACTIONS, mean_span_scores, score_text, span_scores

SCORE = st.one_of(st.sampled_from([0.0, 0.5, 1.0]), st.floats(-5, 5))  # The first kind makes ties.
TEXTS = st.lists(st.tuples(SCORE, st.booleans()), min_size=1, max_size=40).filter(lambda t: any(g for _, g in t))


def top(scores, count):
    return set(sorted(range(len(scores)), key=lambda at: (scores[at], at))[-count:])


def runs(indices):
    found = []
    for index in sorted(indices):
        found.append(found.pop() | {index} if found and index - 1 in found[-1] else {index})
    return found


@given(TEXTS)
def test_auprc_agrees_with_scikit_learn(text):
    scores, gold = zip(*text, strict=True)
    assert span_scores(scores, gold)["auprc"] == pytest.approx(average_precision_score(gold, scores))


@given(TEXTS.filter(lambda text: len(text) > 1), st.sampled_from(FRACTIONS))
def test_token_f1_at_one_fraction_agrees_with_scikit_learn(text, fraction):
    scores, gold = zip(*text, strict=True)
    chosen = top(scores, max(1, round(fraction * len(scores))))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("claim_localization.evaluation.words.FRACTIONS", [fraction])
        result = span_scores(scores, gold)["token_f1"]
    assert result == pytest.approx(f1_score(gold, [at in chosen for at in range(len(scores))]))


@given(TEXTS)
def test_iou_f1_agrees_with_sets(text):
    scores, gold = zip(*text, strict=True)
    truth, values = runs(at for at, is_gold in enumerate(gold) if is_gold), []
    for fraction in FRACTIONS:
        found = runs(top(scores, max(1, round(fraction * len(scores)))))
        precision, recall = (
            sum(max(len(a & b) / len(a | b) for b in others) for a in spans) / len(spans)
            for spans, others in ((found, truth), (truth, found))
        )
        values.append(2 * precision * recall / (precision + recall) if precision else 0)
    assert span_scores(scores, gold)["iou_f1"] == pytest.approx(sum(values) / len(values))


def test_a_discrete_hit_needs_more_than_half():
    # The top five are words 0-2 and 5-6. Against gold 0-3 the first has IoU 3/4; against gold 6 the second has 1/2.
    result = span_scores([9, 9, 9, 0, 0, 8, 8, 0], [1, 1, 1, 1, 0, 0, 1, 0])
    assert (result["discrete_iou_f1"], result["precision_at_k"]) == (0.5, 0.8)


def test_ties_go_to_the_later_word_and_k_stops_at_the_text():
    assert span_scores([1, 1, 1], [0, 0, 1])["precision_at_k"] == 1
    assert span_scores([1, 1, 1], [1, 0, 0])["precision_at_k"] == 0
    assert span_scores([3, 2, 1, 0], [1, 0, 0, 0], k=10)["precision_at_k"] == 0.25


def test_sentence_final_marks_are_never_gold_and_are_selected_last():
    inputs = [[1, 1, 9, 0, 0, 0]], [[1, 1, 1, 0, 0, 0]]
    assert mean_span_scores(*inputs)["auprc"] == 1
    with_text = mean_span_scores(*inputs, ["Weeds won. Bees left."])
    assert (with_text["auprc"], with_text["precision_at_k"]) == (pytest.approx(2 / 3), 1)


def test_offsets_of_any_tokenization_are_scored_by_word():
    pieces = [{"start": 0, "end": 3, "score": 0.1}, {"start": 3, "end": 5, "score": 0.9}]
    pieces.append({"start": 6, "end": 9, "score": 0.5})
    assert score_text("Weeds won here", pieces, [{"start": 1, "end": 6}])["auprc"] == 1
    assert score_text("Weeds won here", pieces, [{"start": 10, "end": 14}])["auprc"] == pytest.approx(1 / 3)
    assert score_text("Weeds won here", pieces, []) is None


def test_texts_without_gold_are_counted_and_left_out():
    result = mean_span_scores([[1, 0], [1, 0], []], [[1, 0], [0, 0], []])
    assert (result["auprc"], result["scored"], result["skipped"]) == (1, 1, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 2]], [[1]]), "example 0: 2 word scores for 1 references"),
        (([[1], [float("nan")]], [[1], [1]]), "example 1: .* without NaN"),
        (([[1]], [[0.7]]), "must be 0 or 1"),
        (([[1]], [[0]]), "no reference has a gold word"),
        (([], []), "no references"),
        (([[1]], [[1], [1]]), "1 predictions for 2 references"),
        (([[1]], [[1]], ["two words"]), "1 word scores for the text's 2 words"),
        (([[1]], [[1]], None, 0), "k must be at least 1"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        mean_span_scores(*arguments)
