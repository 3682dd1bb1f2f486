"""scispaCy as a splitter, and its links from abbreviations to their long forms."""

import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

import regex

from claim_localization.errors import InputError
from claim_localization.records import Span
from claim_localization.segment import rules

# pysbd, inside scispaCy's rules, takes quadratic time, and spaCy's parser needs 1 GB for 100,000 characters.
_LONGEST_PIECE = 5000
# pysbd uses rare symbols as its own markers, and drops the sentences that hold them.
_PYSBD_MARKER = regex.compile(r"[∯∮ȸȹ☉☈☇☄♨☝♬♭✂⌬⎋ƪᓰᓱᓳᓴᓷᓸ☏♟♝]")


@cache
def _pipeline(model: str) -> Any:
    try:
        import spacy
        from scispacy import abbreviation, custom_sentence_segmenter  # noqa: F401  (they register their components)
        from scispacy.custom_tokenizer import combined_rule_tokenizer
    except ImportError as error:
        raise InputError(f"scispaCy cannot be imported ({error}); install claim-localization[scispacy]") from None
    if model:
        try:
            nlp = spacy.load(model, exclude=["ner", "lemmatizer"])
        except OSError:
            raise InputError(f"no spaCy model {model!r}: give an installed model's name, or its folder") from None
    else:
        nlp = spacy.blank("en")
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            nlp.tokenizer = combined_rule_tokenizer(nlp)
    if not any("token.is_sent_start" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        nlp.add_pipe("pysbd_sentencizer", first=True)
    if "abbreviation_detector" not in nlp.pipe_names:
        nlp.add_pipe("abbreviation_detector")
    return nlp


def _parse(text: str, model: str, disable: list[str]) -> Any:
    # Each replacement keeps the length, so offsets still index the original.
    plain = _PYSBD_MARKER.sub("*", regex.sub(r"[\s\x1c-\x1f\p{Cs}]", " ", text))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=r"\[W036\]")  # A text without abbreviations.
        return _pipeline(model)(plain, disable=disable)


def _pieces(text: str) -> Iterator[tuple[int, str, bool]]:
    """(offset, piece, whether a sentence starts there), cut at the default splitter's boundaries where possible."""
    start, last, clean = 0, 0, True
    for cut in [*rules.cuts(text), len(text)]:
        while cut - start > _LONGEST_PIECE:
            end = last if last > start else start + _LONGEST_PIECE
            yield start, text[start:end], clean
            start, clean = end, end == last
        last = cut
    yield start, text[start:], clean


def cuts(text: str, model: str = "") -> Iterator[int]:
    """The offsets at which a sentence of one paragraph starts."""
    for offset, piece, clean in _pieces(text):
        starts = [sentence.start_char for sentence in _parse(piece, model, ["abbreviation_detector"]).sents]
        yield from (offset + start for start in starts if start or clean)


def abbreviations(text: str, model: str = "") -> list[tuple[Span, Span]]:
    """Each use of an abbreviation, in order, with the long form that defines it."""
    links = set()
    definitions: dict[str, Span] = {}
    for offset, piece, _ in _pieces(text):
        for short in _parse(piece, model, [])._.abbreviations:
            long = short._.long_form
            definition = Span(offset + long.start_char, offset + long.end_char)
            definitions.setdefault(short.text, definition)
            links.add((Span(offset + short.start_char, offset + short.end_char), definition))
    if len(text) > _LONGEST_PIECE:  # A definition holds beyond the piece that it is in.
        linked = {short.start for short, _ in links}
        for use in regex.finditer(r"\w+(?:-\w+)*", text):
            if use[0] in definitions and use.start() not in linked:
                links.add((Span(*use.span()), definitions[use[0]]))
    return sorted(links, key=lambda link: link[0].start)
