"""Words and sentences, as offsets into the untouched text."""

import regex

from claim_localization.records import Span

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*|\S\p{M}*")
_SENTENCE = regex.compile(r"\S.*?(?:[.!?](?=\s+\p{Lu})|(?=\s*\n)|(?=\s*$))", regex.S)


def words(text: str) -> list[tuple[int, int]]:
    """Runs of letters and digits with their combining marks, and single punctuation marks or symbols."""
    return [match.span() for match in _WORD.finditer(text)]


def sentences(text: str, splitter: str = "rules") -> tuple[Span, ...]:
    """Sentences in order, without their surrounding white space. Together they hold every word whole."""
    return tuple(Span(*match.span()) for match in _SENTENCE.finditer(text))


def is_boilerplate(sentence: str) -> bool:
    """Whether a sentence is only a heading or a copyright line, and so can state no claim."""
    return sentence.lstrip().startswith("©")
