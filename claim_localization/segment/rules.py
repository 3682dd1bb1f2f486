"""The default splitter: one pass over the full stops, judging each by the words on either side."""

from collections.abc import Iterator

import regex

from claim_localization.segment._lexicon import BEFORE_NUMBER, DANGLING, IN_NAMES, LEADING, OPENERS

# A short bracket is matched so as to be skipped: "(Fig. 2; Smith et al. 2001)" holds no boundary, nor does "(L.)".
_STOP = regex.compile(
    r"""\([^()]{0,100}[^().!?]\)|\(\p{Lu}[\p{L}.]{0,12}\.\)
    |(?P<wide>[。！？]++[」』”’）]*+)
    |(?P<mark>[.!?…]++)["'”’»)\]]*+
        (?P<citation>(?<=\p{Ll}{3}\.|\)\.)(?:\[[\d,–\ -]{1,20}\]|\d{1,2}(?:[,–-]\d{1,2}){0,5}))?""",
    regex.X,
)
_NEXT = regex.compile(r"""(?P<gap>\s*+)(?P<open>["'“‘«(\[¿¡]{0,3})(?P<word>[\p{L}\p{N}][\p{L}\p{N}\p{M}]{0,30}|\S)""")
_LIST_MARK = regex.compile(r"\s++(?:\(?(?:\d{1,2}|[ivx]{1,4}|[a-h])\)|[*>-])\s++\p{Lu}")
_INITIALS = regex.compile(r"(?:\p{L}\.)+\p{L}")
_TERM = regex.compile(r"\p{Ll}+[\p{Lu}\d]|\p{Greek}")  # mRNA, p53 and α-synuclein keep their case at the start.
_CONTEXT = 60


def _ends_sentence(text: str, stop: regex.Match[str], start: int) -> bool:
    """`start` is where the sentence in question began."""
    following = _NEXT.match(text, stop.end())
    if following is None:
        return False
    word, bracket = following["word"], following["open"][:1] in ("(", "[")
    is_opener = word[0].isupper() and word.lower() in OPENERS and not text.startswith(".", following.end())
    *_, earlier, last = ["", "", *text[max(start, stop.start() - _CONTEXT) : stop.start()].split()]
    last = last.lstrip("([\"'“‘")
    if not following["gap"]:
        return is_opener and not bracket and len(word) > 1 and word.istitle() and not last[-1:].isupper()
    is_capital = word[0].isupper() or word in "©•" or (word[0].isalpha() and not word[0].islower())
    if stop["citation"]:
        return is_capital and last.lower() not in LEADING | BEFORE_NUMBER
    if not (is_capital or word[0].isdigit() or _TERM.match(word) or _LIST_MARK.match(text, stop.end())):
        return False
    if stop[0] != ".":
        return is_capital or not bracket
    if not earlier and (last.isdigit() or len(last) == 1) and len(last) < 3:  # The number of a list item.
        return False
    if (last.lower() in LEADING and not (last.isupper() or last == "Ca")) or last.endswith("-St"):
        return False
    if is_opener and not bracket:
        return True
    if last.lower() in BEFORE_NUMBER and not last.isupper():
        return is_capital and not bracket and not (last.lower() == "no" and not word.istitle())
    if last.lower() in IN_NAMES or _INITIALS.fullmatch(last):
        return word in ("©", "Published", "Copyright")
    if len(last) == 1 and last.isupper():
        # "vitamin D. Levels rose" against "by J. Smith", "John F. Kennedy" and "Pinus nigra L. (Pinaceae)".
        is_label = earlier[-1:].isalnum() and earlier not in DANGLING and not earlier.istitle()
        return is_label and is_capital and not bracket and not text.startswith(".", following.end())
    if bracket:  # "... fell. (2) We" opens a sentence, and "... Mol. Ecol. (2004)" does not.
        return last.islower() or not word.isdigit() or len(word) < 3
    return True


def cuts(text: str) -> Iterator[int]:
    """The offsets at which a sentence of one paragraph ends."""
    start = 0
    for stop in _STOP.finditer(text):
        if stop["wide"] or (stop["mark"] and _ends_sentence(text, stop, start)):
            start = stop.end()
            yield start
