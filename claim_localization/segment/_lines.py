"""Tells the line breaks that end a title, heading or paragraph from those that only wrap the text."""

import regex

from claim_localization.segment._boilerplate import is_heading
from claim_localization.segment._lexicon import DANGLING, OPENERS, PROSE

_WIDEST_WRAP = 160
_FULL = 0.85  # Of the usual width. Text copied from a PDF has lines of unequal length.
_BULLETS = "•◦▪‣●"
_LOWER_WORD = regex.compile(r"\b\p{Ll}+")
_PLAIN_WORD = regex.compile(r"\p{Ll}[\p{Ll}'’-]*\W*")
_CAPITALISED = regex.compile(r"\p{Lu}\p{Ll}*\b")
_COMMON_ENDING = regex.compile(r"..(?:ing|ly|tions?|sions?|ments?|ity|ies|ive|al|ic|ous|ed|ance|ence)$")


def _dangles(line: str) -> bool:
    return line[-1] in ",;(=<>±&/-–" or line.rsplit(None, 1)[-1] in DANGLING


def _is_title(line: str, following: str, text: str, width: float) -> bool:
    """Whether the first line is a title. `width` is that of the longest line below."""
    word = following.split(None, 1)[0]
    if len(following) > max(_WIDEST_WRAP, len(line)) or len(line) > _WIDEST_WRAP:
        return not (_dangles(line) and _PLAIN_WORD.fullmatch(word))
    if _dangles(line) or _PLAIN_WORD.fullmatch(word):
        return False
    if len(line) + 1 + len(word) <= width * _FULL or (word[-1] != "." and is_heading(word.partition(":")[0])):
        return True
    if following.rstrip() == text.rstrip()[-len(following) :]:  # Two lines show no width.
        width = len(line)
        if len(line) < 60 or len(following) > len(line):
            return True
    if len(line) > width + 10:
        return True
    # The line is as long as a wrapped one, so only the words can tell.
    opener = _CAPITALISED.match(word)
    if opener and opener[0].lower() in OPENERS:
        return True
    if not PROSE.isdisjoint(line.lower().split()) or ". " in line or is_heading(line.partition(":")[0]):
        return False
    if len(line) + 1 + len(word) <= width or len(line) > width + 3:
        return True
    return bool(opener) and (opener[0].lower() in _LOWER_WORD.findall(text) or bool(_COMMON_ENDING.search(opener[0])))


def breaks(text: str) -> list[int]:
    """The offsets of the lines that must start a sentence, whatever the punctuation before them."""
    lines, at, after_blank = [], 0, False
    for raw in text.splitlines(keepends=True):
        if line := raw.strip():
            lines.append((at, line, after_blank))
        after_blank = not line
        at += len(raw)
    if len(lines) < 2:
        return []
    lengths = sorted(len(line) for _, line, _ in lines[1:])
    usual = lengths[len(lengths) * 3 // 4]
    found = []
    for number, (start, line, after_blank) in enumerate(lines[1:]):
        previous, word = lines[number][1], line.split(None, 1)[0]
        runs_on = bool(_PLAIN_WORD.fullmatch(word)) or _dangles(previous)
        new_paragraph = line[0] in _BULLETS or (after_blank and not (runs_on and word.islower()))
        if new_paragraph or (is_heading(previous) and (not runs_on or previous.isupper())):
            is_break = True
        elif number == 0:
            is_break = _is_title(previous, line, text, lengths[-1])
        else:
            is_full = len(previous) <= _WIDEST_WRAP and len(previous) + 1 + len(word) > usual * _FULL
            is_break = not runs_on and (not is_full or (is_heading(line) and not line.endswith(".")))
        if is_break:
            found.append(start)
    return found
