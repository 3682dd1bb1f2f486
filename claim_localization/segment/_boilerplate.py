"""Section headings and publishers' notices."""

from collections.abc import Iterator

import regex

from claim_localization.segment._lexicon import OPENERS, word_set

_HEADS = word_set(
    """abstract aim analysis approach background conclusion context criteria design discussion exposure finding funding
    goal highlight hypothesis implication importance interpretation intervention introduction keyword limitation
    location material measure measurement method methodology objective originality outcome participant patient
    population procedure purpose rationale recommendation registration relevance result sample setting significance
    source subject summary synthesis"""
)
_QUALIFIERS = word_set(
    """and application author case clinical collection data eligibility experimental extraction graphical key main major
    of practical primary principal question research s search secondary selection statement strategy study the trial
    value"""
)
_LONGEST_HEADING = 80
_LONGEST_NOTICE = 600
_LETTERS = regex.compile(r"\p{L}+")
_HEADING_SHAPE = regex.compile(r"[\s#*\[]*(?:\d\.?\s)?\p{Lu}[\p{L}\s&/,'’()-]*[\s*\]:.–—]*")
_CAPITALS = regex.compile(r"(?<![\p{L}\p{N}])\p{Lu}{3,20}(?:(?:[\s/&,]{1,3}\p{Lu}{2,20}){1,5})?(?:\(S\))?(?!\p{Ll})")
_NEXT_WORD = regex.compile(r"\s+(\p{Lu}\p{Ll}*)\b")
_LABEL = regex.compile(r"(?<=[.!?])\p{Lu}[\p{L} /&]{2,40}:")

_YEAR = r"(?:19|20)\d\d\b"
_SIGN = r"(?:[©ⓒⒸ]|\([cC]\))"
_COPYRIGHT = r"(?:Crown\s+)?(?:[Cc]opyright|COPYRIGHT)"
_DATED = regex.compile(rf"(?:{_COPYRIGHT}:?\s{{0,3}}{_SIGN}?|{_SIGN})\s{{0,3}}{_YEAR}")
_CERTAIN = regex.compile(rf"(?:{_COPYRIGHT}:?\s*)?[©ⓒⒸ]|{_COPYRIGHT}:?\s*\([cC]\)")
_LIKELY = regex.compile(
    rf"{_SIGN}\s*(?:{_YEAR}|The Author)|{_COPYRIGHT}:?\s+(?:{_YEAR}|(?:by\s+)?(?:[Tt]he\s+)?[Aa]uthor|by\s)"
    rf"|{_COPYRIGHT}\s.*\b(?:{_YEAR}|Ltd|Inc|Press|Society|GmbH)"
    r"|(?:Published|Production and hosting|Publishing services)\s+(?:by|on behalf of|under)\s|Licensee\s+\p{Lu}"
    r"|(?:\p{Lu}[\p{L}:,&]*\s+(?:(?:of|and|in|the|&)\s+){0,2}){1,8}(?:©\s*" + _YEAR + r"|published by\s+\p{Lu})"
)
_STOCK_PHRASE = regex.compile(
    r"""(?:all|some)\ rights\ (?:are\ )?reserved(?:\W*$|,\ including\ those|\.)
    |this\ (?:article|work|paper)\ is\ (?:protected\ by\ copyright|a\ U\.?S\.?\ government\ work)
    |this\ is\ an\ open[\ -]access\ (?:article|paper)\b
    |(?:open\ access:?\ )?this\ (?:open[\ -]access\ )?(?:article|work|paper)\ is\ .{0,40}
        (?:licen[sc]ed|distributed|published|available)\ under\ .{0,60}(?:licen[sc]e|creative\ commons|CC[\ -]BY)
    |(?:licen[sc]ed|distributed|re-?use\ permitted)\ under\ (?:a\ |the\ )?(?:terms\ of\ the\ )?
        (?:creative\ commons|CC[\ -]BY)[^,]*$
    |no\ commercial\ re-?use\W*$|see\ rights\ and\ permissions\W*$|for\ (?:all\ )?permissions,?\ please\b
    |copyright\ applies\ to\ all\ abstracts|copyright\ of\ .{1,200}\ is\ the\ property\ of\ .*\ may\ not\ be\ copied
    |however,\ users\ may\ print,\ download,\ or\ email|this\ abstract\ may\ be\ abridged
    |no\ warranty\ is\ given\ about\ the\ accuracy\ of\ the\ copy|users\ should\ refer\ to\ the\ original\ published
    |psycinfo\ database\ record|abstract\ from\ (?:author|publisher)\]|abstract\ truncated\ at\ \d""",
    regex.I | regex.X,
)
_NOTICE_WORDS = word_set(
    """al all an and are article author authors behalf by c company copyright de del der des du employer et exclusive
    for fur für hosting in its la licence license licensee ltd of on or part published reserved rights s
    services the their
    to trading as under und"""
)


def is_heading(text: str) -> bool:
    """Whether `text` is a section's name and nothing else, such as "Abstract" or "MAIN OUTCOME MEASURES:"."""
    text = text.strip()
    if len(text) > _LONGEST_HEADING or not _HEADING_SHAPE.fullmatch(text):
        return False
    stems = {word if word in _HEADS else word.removesuffix("s") or "s" for word in _LETTERS.findall(text.lower())}
    if stems & _HEADS and stems <= _HEADS | _QUALIFIERS:
        return True
    return text.endswith(":") and text.isupper() and len(stems) <= 5


def is_notice(text: str) -> bool:
    """Whether `text` is a copyright or licence notice, and not a sentence about copyright."""
    text = " ".join(text[:_LONGEST_NOTICE].split())
    if not text.startswith(("(c)", "(C)")):
        text = text.lstrip("([ ")
    if _CERTAIN.match(text) or _STOCK_PHRASE.match(text):
        return True
    if not _LIKELY.match(text):
        return False
    # A notice is made of names and stock words. French publishers' names hold a few more in lower case.
    prose = sum(word.islower() and word not in _NOTICE_WORDS for word in _LETTERS.findall(text))
    return prose == 0 or (prose <= 3 and bool(regex.search(r"\b(?:et|de|des|Elsevier \p{Lu}\w*)\b", text)))


def cuts(text: str) -> Iterator[int]:
    """Where a heading or a dated notice begins, even with no full stop or no space before it."""
    for match in _CAPITALS.finditer(text):
        start, end = match.span()
        name = match[0]
        while name and not is_heading(name):  # "... with HIV RESULTS:" begins with a word of the sentence before.
            name = name.partition(" ")[2]
        if name and text.startswith(":", end):
            yield start if text[max(start - 2, 0) : start].strip()[-1:] in ".!?" else end - len(name)
        elif name == match[0] and _NEXT_WORD.match(text, end):
            yield from (start, end)
    if ":" in text:
        yield from (match.start() for match in _LABEL.finditer(text) if is_heading(match[0]))
    if text.lstrip().startswith("Abstract"):
        end = text.index("Abstract") + len("Abstract")
        if (following := _NEXT_WORD.match(text, end)) and (following[1].lower() in OPENERS or is_heading(following[1])):
            yield end
    if "©" in text or "opyright" in text or "(c)" in text or "(C)" in text:
        for match in _DATED.finditer(text):
            start = match.start()
            before = text[max(start - _LONGEST_HEADING, 0) : start].rpartition(". ")[2]
            notice = text[start : start + _LONGEST_HEADING * 2].partition(". ")[0]
            # A notice may open with its journal's name, or with a bracket.
            if is_notice(notice) and not is_notice(before + notice):
                yield start - before.endswith("(")
            elif not before.strip():
                yield start
