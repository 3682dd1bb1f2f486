"""Runs where the `scispacy` extra is installed."""

from importlib.util import find_spec

import pytest

from claim_localization.errors import InputError
from claim_localization.segment import sentences
from claim_localization.segment.scispacy import abbreviations

needs_scispacy = pytest.mark.skipif(not find_spec("scispacy"), reason="needs the scispacy extra")


def split(text, splitter="scispacy"):
    return [text[span.start : span.end] for span in sentences(text, splitter)]


@pytest.mark.skipif(find_spec("scispacy") is not None, reason="scispaCy is installed")
def test_the_error_names_the_extra():
    with pytest.raises(InputError, match=r"claim-localization\[scispacy\]"):
        sentences("Text.", "scispacy")


@needs_scispacy
def test_rules_alone_keep_rare_symbols_and_wrapped_lines():
    parts = ["A title", "The star has 2 M☉ and ∯ is its\nflux (Fig. 2).", "It is dim.", "© 2021 Some Press."]
    assert split(parts[0] + "\n" + " ".join(parts[1:])) == parts


@needs_scispacy
def test_long_text_is_split_in_pieces():
    assert split("Yields fell sharply. " * 600) == ["Yields fell sharply."] * 600
    assert split("word " * 2500) == [("word " * 2500).strip()]


@needs_scispacy
def test_a_saved_model_makes_the_cuts(tmp_path):
    import spacy

    model = spacy.blank("en")
    model.add_pipe("sentencizer", config={"punct_chars": [";"]})
    model.to_disk(tmp_path)
    assert split("It fell; it rose. It fell.", f"scispacy:{tmp_path}") == ["It fell;", "it rose. It fell."]
    with pytest.raises(InputError, match="no spaCy model"):
        split("Text.", f"scispacy:{tmp_path / 'missing'}")


@needs_scispacy
@pytest.mark.parametrize("filler", [0, 400])
def test_abbreviations_are_linked(filler):
    text = "🙂 Body mass index (BMI) was measured. " + "Yields fell sharply. " * filler + "BMI rose."
    found = [(short.start, text[long.start : long.end]) for short, long in abbreviations(text)]
    assert found == [(text.index("BMI"), "Body mass index"), (text.rindex("BMI"), "Body mass index")]


@needs_scispacy
def test_datasets_still_works_beside_it():
    import datasets

    assert datasets.Dataset.from_list([{"id": 1}])[0] == {"id": 1}
