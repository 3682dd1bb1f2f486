"""Whether the bundled model notices small changes that alter a verdict. The sentences were written for this test."""

import pytest

from claim_localization import Verifier

# A claim, a finding that supports it, and that finding changed.
CASES = {
    "negation": [
        (
            "Zinc lozenges shorten the common cold.",
            "Zinc lozenges shortened the duration of colds compared with placebo.",
            "Zinc lozenges did not shorten the duration of colds compared with placebo.",
        ),
        (
            "Night shifts are associated with weight gain.",
            "We found a clear association between night shift work and weight gain.",
            "We found no association between night shift work and weight gain.",
        ),
    ],
    "reversed direction": [
        (
            "Coffee drinking lowers the risk of gallstones.",
            "Coffee drinkers had a lower risk of gallstones than those who drank none.",
            "Coffee drinkers had a higher risk of gallstones than those who drank none.",
        ),
        (
            "Loss of the receptor increases tumour growth.",
            "Deleting the receptor markedly accelerated tumour growth.",
            "Deleting the receptor markedly slowed tumour growth.",
        ),
    ],
    "different population": [
        (
            "Melatonin improves sleep in children.",
            "In a trial of 200 children, melatonin improved sleep.",
            "In a trial of 200 nursing home residents over 80, melatonin improved sleep.",
        ),
        (
            "Fasting reduces liver fat in humans.",
            "Eight weeks of fasting on alternate days reduced liver fat in human volunteers.",
            "Eight weeks of fasting on alternate days reduced liver fat in mice.",
        ),
    ],
}
EXPECTED = {"negation": ["CONTRADICT"], "reversed direction": ["CONTRADICT"], "different population": []}
PAIRS = [(change, *case) for change, cases in CASES.items() for case in cases]


@pytest.fixture(scope="module")
def verifier():
    return Verifier([{"id": text, "text": text} for _, _, *texts in PAIRS for text in texts])


@pytest.mark.parametrize(("change", "claim", "supporting", "changed"), PAIRS, ids=[pair[0] for pair in PAIRS])
def test_the_change_alters_the_verdict(verifier, change, claim, supporting, changed):
    results = verifier([{"claim": claim, "cited_doc_ids": [text]} for text in (supporting, changed)], abstracts="cited")
    assert [[found["label"] for found in findings] for findings in results] == [["SUPPORT"], EXPECTED[change]]
