"""Words and sentences, as offsets into the untouched text.

A splitter only proposes where to cut. The sentences are always sliced from the original here, so no splitter can
lose or alter a character.
"""

from itertools import pairwise

import regex

from claim_localization import registry
from claim_localization.errors import InputError
from claim_localization.records import Span
from claim_localization.segment import _boilerplate, _lines, rules

# Python counts the separators U+001C to U+001F as white space, and `regex` does not.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*|[^\s\x1c-\x1f]\p{M}*")
_INSIDE_WORD = regex.compile(r"\p{M}|(?<=[\p{L}\p{N}\p{M}])[\p{L}\p{N}]")


def words(text: str) -> list[tuple[int, int]]:
    """Runs of letters and digits with their combining marks, and single punctuation marks or symbols."""
    return [match.span() for match in _WORD.finditer(text)]


def sentences(text: str, splitter: str = "rules") -> tuple[Span, ...]:
    """Sentences in order, without their surrounding white space. Together they hold every word whole.

    `splitter` is `rules`, `scispacy` (its rules alone) or `scispacy:MODEL` (an installed model's name, or a folder).
    """
    name, _, model = splitter.partition(":")
    if name == "rules" and model:
        raise InputError(f"the splitter 'rules' takes no model, but was given {model!r}")
    module = registry.module("segment", name, "splitter") if name != "rules" else rules
    cuts = {0, len(text)}
    for start, end in pairwise([0, *_lines.breaks(text), len(text)]):
        block = text[start:end]
        found = sorted({0, *(module.cuts(block, model) if model else module.cuts(block)), *_boilerplate.cuts(block)})
        cuts.update(start + cut for cut in found if not cut or not _INSIDE_WORD.match(block, cut))
    spans = []
    for start, end in pairwise(sorted(cuts)):
        piece = text[start:end].lstrip()
        if piece:
            spans.append(Span(end - len(piece), end - len(piece) + len(piece.rstrip())))
    return tuple(spans)


def is_boilerplate(sentence: str) -> bool:
    """Whether a sentence is only a heading or a copyright line, and so can state no claim."""
    return _boilerplate.is_heading(sentence) or _boilerplate.is_notice(sentence)
