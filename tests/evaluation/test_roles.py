import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from claim_localization import InputError
from claim_localization.evaluation.roles import gold_roles, role_scores
from claim_localization.records import ROLES

ROLE = st.sampled_from(ROLES)


@given(st.lists(st.lists(st.tuples(ROLE, ROLE), min_size=1, max_size=8), min_size=1, max_size=5))
def test_scores_agree_with_scikit_learn(abstracts):
    predictions, references = ([[pair[side] for pair in pairs] for pairs in abstracts] for side in (0, 1))
    expected = precision_recall_fscore_support(
        sum(references, []), sum(predictions, []), labels=["claim", "evidence"], zero_division=0
    )
    scores = role_scores(predictions, references)
    for kind, values in zip(("precision", "recall", "f1"), expected, strict=False):
        assert [scores[f"claim_{kind}"], scores[f"evidence_{kind}"]] == pytest.approx(values)
    assert scores["sentence_roles"] == pytest.approx(expected[2].mean())


def test_the_corpora_s_own_spellings_are_read():
    assert role_scores([["Claim", None, "EVIDENCE"]], [["CLAIM", "NONE", "Evidence"]])["sentence_roles"] == 1


def test_a_sentence_takes_the_role_that_covers_more_than_half_of_it():
    def spans(*offsets, **label):
        return [{"start": start, "end": end, **label} for start, end in offsets]

    sentences = spans((0, 10), (11, 21), (22, 22), (23, 33))
    evidence = spans((0, 5), (22, 22), label="claim") + spans((11, 14), (15, 18), label="evidence")
    assert gold_roles({"sentences": sentences, "evidence": evidence}) == ["none", "evidence", "claim", "none"]


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ([["claim"]], [["claim", "none"]], "example 0: 1 predicted roles for 2 sentences"),
        ([["aim"]], [["claim"]], "unknown sentence role 'aim'"),
        ([[]], [[]], "no reference has a sentence"),
    ],
)
def test_bad_input_is_named(predictions, references, message):
    with pytest.raises(InputError, match=message):
        role_scores(predictions, references)
