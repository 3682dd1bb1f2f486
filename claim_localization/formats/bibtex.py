"""BibTeX. Entries are parsed one at a time, so that a broken one costs no other."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

from claim_localization.formats._fields import COLUMNS, Record
from claim_localization.formats._source import Source

ORDER = 40
READS = (".bib", ".bibtex")
NAMES = {role: names for role, names in COLUMNS.items() if role not in ("text", "claim")} | {"id": "citationkey"}

_OPENING = re.compile(r"(?:^|(?<=\}))[ \t]*@(\w+)[ \t]*[{(](?=[^{}\n]*[,=]|\s*$)|^[ \t]*@(?i:comment|preamble)\b", re.M)
_FIELD = re.compile(r'(?:^|(?<=[}"],))[ \t]*([A-Za-z][\w-]*)[ \t]*=[ \t]*(?=[{"]|\w+,?[ \t]*$)', re.M)
_VERBATIM = {"url", "doi", "file", "eprint"}

# Failures are reported here, with the file's name and line.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())
logging.getLogger("pylatexenc").addHandler(logging.NullHandler())


def sniff(source: Source) -> bool:
    return re.search(r"^[ \t]*@\w+[ \t]*[{(][^=]{0,300}=", source.head[:20_000], re.M) is not None


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    context = get_default_latex_context_db()
    signs = {"textless": "<", "textgreater": ">", "textbackslash": "\\", "textcopyright": "©"}
    context.add_context_category("signs", prepend=True, macros=[MacroTextSpec(*sign) for sign in signs.items()])
    return LatexNodes2Text(context, math_mode="text")


def _plain(latex: str) -> str:
    """Databases leave %, &, $ and ~ unescaped, where LaTeX would read a comment, a column, mathematics and a space."""
    if "\\" in latex or re.search(r"\$[_^]", latex):
        escaped = re.sub(r"(?<!\\)([%&#])", r"\\\1", latex)
        escaped = re.sub(r"(?<![\\\w.])~", r"{\\textasciitilde}", escaped)
        if len(re.findall(r"(?<!\\)\$", escaped)) % 2 or re.search(r"\$\d[\d.,]*\s[^$\\]*\$\d", escaped):
            escaped = re.sub(r"(?<!\\)\$", r"\\$", escaped)
        try:
            return unicodedata.normalize("NFC", " ".join(_converter().latex_to_text(escaped).split()))
        except (ValueError, IndexError, KeyError, TypeError, AttributeError, RecursionError):
            pass  # A macro without its arguments. The source text is the best there is.
    return " ".join(latex.replace("{", "").replace("}", "").split())


def _blocks(source: Source) -> Iterator[tuple[int, str]]:
    start, parts, size = 0, list[str](), 0
    for number, line in source.lines():
        at = 0
        for match in _OPENING.finditer(line) if "@" in line and not line.startswith("%") else ():
            if start:
                yield start, "".join(parts) + line[at : match.start()]
            start, parts, size, at = number, [], 0, match.start()
        parts.append(line[at:])
        size += len(line)
        source.limit_record(start, size)
    if start:
        yield start, "".join(parts)


def _salvaged(block: str) -> list[tuple[str, str]]:
    """The fields of an entry whose braces do not balance, told apart by where `name = {` stands."""
    _, *parts = _FIELD.split(block)
    return [(name, value.strip(' \t\n,{}"')) for name, value in zip(parts[::2], parts[1::2], strict=True)]


def read(source: Source) -> Iterator[Record]:
    from bibtexparser.splitter import Splitter

    macros: dict[str, str] = {}

    def resolved(value: str) -> str:
        return value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else macros.get(value.lower(), value)

    for number, block in _blocks(source):
        head = re.match(r"\s*@(\w+)\s*[{(]?\s*([^,=\n]*)", block)
        assert head
        kind, key = head[1].lower(), head[2].strip()
        library = Splitter(block).split()
        macros.update((string.key.lower(), resolved(string.value)) for string in library.strings)
        if kind in ("string", "comment", "preamble"):
            continue
        entries: list[Any] = library.entries
        entries = entries or [getattr(bad, "ignore_error_block", None) for bad in library.failed_blocks]
        # A stray closing brace can end an entry early, and leave its other fields behind as a comment.
        left_over = any(re.match(r"(?!%)(?s:.*)\}", comment.comment) for comment in library.comments)
        if entries and all(entries) and not left_over:
            parsed = [(entry.key, [(field.key, resolved(field.value)) for field in entry.fields]) for entry in entries]
        else:
            parsed = [(key, _salvaged(block))]
            outcome = "read line by line, so check it" if parsed[0][1] else "skipped"
            source.warn(f"line {number}", f"entry {key} has a stray brace or a missing comma; {outcome}")
        for key, fields in parsed:
            plain = [("citation key", key), ("entry type", kind)]
            for name, value in fields:
                if name.lower() in _VERBATIM:
                    plain.append((name, re.sub(r"[{}]|\\(?=[_%&#])", "", value).strip()))
                elif name.lower() == "author":
                    plain.extend((name, author) for author in _plain(value).split(" and "))
                else:
                    plain.append((name, _plain(value)))
            if fields:
                yield Record(f"line {number}", plain, "bibtex", NAMES)
