import pytest

from claim_localization.naming import mentions


@pytest.mark.parametrize(
    ("name", "sentence", "expected"),
    [
        ("Enemy release hypothesis", "Plants are released from their ENEMIES.", 1),
        ("enemy_release", "An enemy-release effect.", 1),
        ("The Tens rule", "We test a tens rule.", 1),
        ("Enemy release", "Enemies were rare.", 0),
        ("Disturbance theory", "Plots were disturbed.", 0.5),
        ("Artiﬁcial light", "Artificial lights drew moths.", 1),
        ("H1", "H1 histones bind DNA.", 0),
        ("Hypothesis one", "One hypothesis remains.", 0),
        ("", "", 0),
    ],
)
def test_a_name_is_found_by_the_stems_of_its_words(name, sentence, expected):
    assert mentions([name], [sentence]).tolist() == [[expected]]


def test_a_name_must_stand_within_one_sentence():
    assert mentions(["Enemy release", "Seeds"], ["No enemy came.", "We release seeds."]).tolist() == [[0, 0], [0, 0.5]]
    assert mentions(["Seeds"], []).shape == (0, 1)
