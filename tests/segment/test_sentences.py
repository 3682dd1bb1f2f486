import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claim_localization.errors import InputError
from claim_localization.segment import is_boilerplate, sentences, words

ABSTRACT = [
    "Grazing shapes alpine meadows, but its effect on the rare plants of the high Swiss Alps is unknown.",
    "We surveyed 120 plots near Davos and St. Moritz between June 2011 and September 2014 (Fig. 1).",
    "Cover of Poa alpina L. fell by 4.5% a year, as Okafor et al. (2011) had predicted for the Central Alps.",
    "Light grazing protects rare plants.",
]


def split(text):
    return [text[span.start : span.end] for span in sentences(text)]


def unwrapped(text):
    return [" ".join(sentence.split()) for sentence in split(text)]


@pytest.mark.parametrize(
    "marked",
    [
        "As Okafor et al. [2011] showed, yields fell.| Prices rose.",
        "Mass was 4.1 +/- 0.3 g in E. coli mutants.| They bind NF-kappa B.| Growth slowed.",
        "Pseudomonas syringae pv. tomato spread (Fig. 2).| Leaves wilted.",
        "BACKGROUND: Yields vary.| RESULTS: They fell.",
        "BACKGROUND: Yields vary.|RESULTS: They fell.|Conclusions: Act now.",
        "AIM: To treat HIV|  MAIN OUTCOME MEASURES: Deaths.",
        "They had AIDS.|MATERIALS AND METHODS: We counted.",
        "Abstract| We counted.| RESULTS| Yields fell.",
        "Pseudotsuga menziesii (Mirb.) Franco lines the Great Lakes-St. Lawrence basin.| It spreads.",
        "Levels of vitamin D.| Levels rose.",
        "It was named by J. Smith and John F. Kennedy in the U.S. Senate.| The U.S.| We left.",
        "Drug A vs. Drug B was tested, e.g. In vitro.| p53 rose.| mRNA fell.| 30 mice died.",
        "Risk is high.12| Others agree.[3,4]| We do not.",
        "She said “it works.”| Does it?| Yes!",
        "Yields fell.|The cause is unknown.",
        "1. Weeds spread.| 2. We counted them.",
        "产量下降。|价格上涨！|为什么？",
        "Yields fell.| © 2021 Some Press.| All rights reserved.",
        "Yields fell| (C) 2009 Elsevier B V All rights reserved",
        "Yields fell in the U.S.| Copyright (c) 2010 John Wiley & Sons, Ltd.",
        "Yields fell.|© 2021 Some Press.",
        "It fell.| (C) 2008 SAAB.| Published by Elsevier B.V.| All rights reserved.",
        "It fell.| Biological Reviews © 2010 Cambridge Philosophical Society.",
        "We used the SF-36© form in (a) 2008, (b) 2009 and (c) 2010 surveys.",
        "Grazing and weeds|\np53 is a gene that " + "really " * 30 + "matters.",
        "A title|\nA short abstract.",
        "Background|\nWeeds spread|\n\nMethods|\nWe counted:|\n• weeds|\n• crops",
    ],
)
def test_cuts_at_the_bars(marked):
    assert split(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("width", range(50, 121, 5))
def test_hard_wraps_are_not_boundaries(width, newline):
    assert unwrapped(newline.join(textwrap.wrap(" ".join(ABSTRACT), width))) == ABSTRACT


@pytest.mark.parametrize(
    "title",
    [
        "Weeds",
        "Light grazing protects the rare plants of alpine meadows in eastern Switzerland",
        "Light grazing protects the rare plants of alpine meadows: four years of surveys in eastern Switzerland",
        "Does grazing protect rare plants?",
    ],
)
@pytest.mark.parametrize("width", [80, 10_000])
def test_a_title_is_its_own_sentence(title, width):
    assert unwrapped(f"{title}\n{textwrap.fill(' '.join(ABSTRACT), width)}") == [title, *ABSTRACT]


def test_a_name_at_the_first_wrap_is_no_title():
    text = "Invasive grasses spread quickly through the dry coastal forests of northern\nCalifornia. " + ABSTRACT[0]
    assert len(split(textwrap.fill(text, 80))) == 2


def test_words_are_whole():
    text = "α-synuclein nai\u0308ve 𝛽 🙂 产量下降 ☉ a_b"
    expected = ["α", "-", "synuclein", "nai\u0308ve", "𝛽", "🙂", "产量下降", "☉", "a", "_", "b"]
    assert [text[start:end] for start, end in words(text)] == expected


PIECES = [*" \n\r\x1c\xa0.?。()©\u0301☉𝛽aB1:", "RESULTS", "Abstract", "The", "et al.", "2020", "Copyright", "(c)"]


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_sentences_hold_every_word_whole(text):
    check_words(text)


def test_odd_punctuation_loses_nothing():
    check_words("We ask: 1) who adopts it? 2) why?? Nobody knows... yet.")


def check_words(text):
    spans = sentences(text)
    inside = [(span.start + a, span.start + b) for span in spans for a, b in words(text[span.start : span.end])]
    assert inside == words(text)
    assert all(part and part == part.strip() for part in split(text))


@pytest.mark.parametrize(
    "line",
    [
        "Abstract",
        "RESULTS:",
        "Materials and Methods.",
        "MAIN OUTCOME MEASURE(S)",
        "AUTHORS' CONCLUSIONS",
        "© 2021 Some Press.",
        "©The Author(s) 2019",
        "Copyright (c) 2010 John Wiley & Sons, Ltd.",
        "Copyright  2011 John Wiley & Sons, Ltd.",
        "Crown Copyright (C) 2009 Published by Elsevier Ltd.",
        "(c) 2007 Crown Copyright.",
        "(C) 2000 Editions scientifiques et medicales Elsevier SAS.",
        "All rights reserved.",
        "Published by Elsevier B.V.",
        "Published by Oxford University Press on behalf of the Society for Experimental Biology.",
        "Ecology and Evolution published by John Wiley & Sons Ltd.",
        "[ABSTRACT FROM AUTHOR]",
        "(C) 2007 Gesellschaft fur Okologie.",
        "Licensee MDPI, Basel, Switzerland.",
        "This article is protected by copyright.",
        "This is an open access article under the CC BY license.",
        "(PsycINFO Database Record (c) 2016 APA, all rights reserved)",
    ],
)
def test_boilerplate(line):
    assert is_boilerplate(line)


@pytest.mark.parametrize(
    "sentence",
    [
        "Copyright law restricts text mining.",
        "Copyright 2.0 reforms failed.",
        "Copyright terms grew after 1998.",
        "Copyright by default harms authors.",
        "Published by Elsevier, these trials overstate the effect.",
        "Trials published by Elsevier overstate the effect.",
        "All rights reserved to the states were upheld.",
        "The © sign deters reuse.",
        "(c) 2010 floods raised prices.",
        "RESULTS: Yields fell.",
        "Results vary.",
        "Patients died.",
        "",
    ],
)
def test_not_boilerplate(sentence):
    assert not is_boilerplate(sentence)


@pytest.mark.parametrize(("name", "message"), [("nltk", "choose from rules, scispacy"), ("rules:x", "no model")])
def test_unknown_splitter(name, message):
    with pytest.raises(InputError, match=message):
        sentences("Text.", name)
