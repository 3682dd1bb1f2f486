"""Tagged text whose records open with their number: Ovid's (`<1>`) and the Cochrane Library's (`Record #1 of 9`)."""

import re
from collections.abc import Iterator

from claim_localization.formats import _tagged
from claim_localization.formats._fields import Record
from claim_localization.formats._source import Source

ORDER = 33
READS = (".ovd",)
_SHARED = {"title": "ti", "abstract": "ab", "doi": "doi do di", "pmid": "pm", "authors": "au", "year": "yr py"}
_DIALECTS = (
    (
        r"^<\d+\.? *>\s+[A-Z]{2}  - ",
        "<",
        r"(<(?=\d+\.? *>)|[A-Z]{2}(?=  -))(  -)?",
        {"id": "ui an", "journal": "jn so"},
    ),
    (
        r"^Record #\d+ of \d+\s+ID: ",
        "Record",
        r"(Record(?= #\d)|(?:DOI|[A-Z]{2})(?=: )):?",
        {"id": "id", "journal": "so"},
    ),
)


def sniff(source: Source) -> bool:
    return any(_tagged.starts_with(source, dialect[0]) for dialect in _DIALECTS)


def read(source: Source) -> Iterator[Record]:
    _, first, line, names = next(dialect for dialect in _DIALECTS if _tagged.starts_with(source, dialect[0]))
    for where, fields in _tagged.records(source, re.compile(line), first):
        if fields[0][0] == first:  # What comes before the first number is the search history.
            yield Record(where, fields[1:], "numbered", _SHARED | names)
