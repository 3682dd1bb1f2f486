import numpy as np
import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st

from claim_localization import segment
from claim_localization.encoding import Encoder, batches
from claim_localization.records import Annotation, Document, Span
from claim_localization.spans import MOST_SPANS, highlight, sentence_labels, sentence_scores

ENCODER = Encoder(toys.tokenizer())
TEXTS = st.lists(st.sampled_from([*toys.FILLER[:4], ". The", "\n", "(", ")"]) | st.text(max_size=4), max_size=300).map(
    " ".join
)


@given(TEXTS, st.sampled_from([None, toys.CLAIM]), st.booleans())
def test_windows_fit_and_hold_every_token(text, claim, apart):
    encoded = ENCODER(text, claim, apart=apart)
    expected = (
        ENCODER.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"] if len(encoded.words) else []
    )
    by_word = {}
    for window in encoded.windows:
        assert len(window) <= 128
        for owner in np.unique(window.owners[window.owners >= 0]):
            tokens = window.ids[window.owners == owner].tolist()
            by_word[window.first + owner] = max(by_word.get(window.first + owner, []), tokens, key=len)
    assert [token for _, tokens in sorted(by_word.items()) for token in tokens] == expected
    if encoded.windows:
        assert encoded.blend([np.ones(window.word_count) for window in encoded.windows]) == pytest.approx(1)


def test_a_pair_is_encoded_as_the_tokenizer_would():
    inputs, owners = ENCODER.pad(ENCODER("soil, water", toys.CLAIM).windows)
    assert {key: value[0].tolist() for key, value in inputs.items()} == dict(
        ENCODER.tokenizer("soil, water", toys.CLAIM)
    )
    assert owners[0].tolist() == [-1, 0, 1, 2, -1, -1, -1, -1, -1, -1]


@given(st.lists(st.integers(1, 128)), st.integers(0, 600))
def test_batches_keep_to_the_budget_and_lose_nothing(lengths, budget):
    groups = list(batches([range(length) for length in lengths], budget))
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    assert all(len(group) == 1 or len(group) * max(lengths[i] for i in group) <= budget for group in groups)


@given(TEXTS, st.integers(0, 1000))
def test_spans_are_few_whole_words_inside_a_sentence(text, seed):
    encoded = ENCODER(text)
    spans = highlight(text, encoded.words, encoded.sentence_of, np.random.default_rng(seed).random(len(encoded.words)))
    starts, ends = zip(*segment.words(text), strict=True) if len(encoded.words) else ((), ())
    assert bool(starts) <= len(spans) <= MOST_SPANS
    assert all(a.end <= b.start for a, b in zip(spans, spans[1:], strict=False))
    for span in spans:
        assert span.start in starts and span.end in ends
        assert any(sentence.start <= span.start and span.end <= sentence.end for sentence in encoded.sentences)


def test_gaps_are_bridged_and_loose_marks_trimmed():
    text = "Yields fell by 5% (dry years). Prices rose. We counted plots."
    encoded = ENCODER(text)
    scores = np.array([0.9, 0.1, 0.8, 0.8, 0.8, 0.8, 0.8, 0.8, 0.8, 0.8, 0.6, 0, 0, 0, 0, 0, 0])
    spans = highlight(text, encoded.words, encoded.sentence_of, scores)
    assert [text[span.start : span.end] for span in spans] == ["Yields fell by 5% (dry years)"]


def test_findings_back_to_sentences():
    sentences = [Span(0, 5), Span(6, 6), Span(7, 12)]
    words = [
        {"start": 0, "end": 2, "score": 0.2},
        {"start": 3, "end": 5, "score": 0.4},
        {"start": 7, "end": 12, "score": 1},
    ]
    finding = {"label": "claim", "spans": [{"start": 7, "end": 12}], "words": words}
    assert sentence_scores(finding, sentences) == pytest.approx([0.3, 0, 1])
    assert sentence_labels([finding], sentences) == ["none", "none", "claim"]


@pytest.mark.parametrize("spans", [None, (), (Span(0, 2, "claim", 0.5, 1),)])
def test_records_round_trip_and_keep_unannotated_apart_from_empty(spans):
    for record in (
        Document(7, "text", "te", spans, {"doi": "10.1/x"}),
        Annotation(7, "c", "SUPPORT", 0.9, spans, (0.5,), "me"),
    ):
        assert type(record).from_json(record.to_json()) == record
