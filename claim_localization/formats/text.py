"""Plain text: a file is one document, named after the file."""

import re
from collections.abc import Iterator
from pathlib import Path

from claim_localization.formats._fields import Record
from claim_localization.formats._source import Source

ORDER = 99
READS = (".txt", ".text", ".md", "")
# Lines that the reading copies of PubMed, Scopus, ProQuest, Ovid and Cochrane have once for each record.
_EACH_RECORD = re.compile(r"^\s*(DOI: |PMID: |Record #\d|Document \d+ of|RT \w|<\d+>)", re.M)


def sniff(source: Source) -> bool:
    return True


def read(source: Source) -> Iterator[Record]:
    text = source.whole().strip()
    source.limit_record(1, len(text))
    marks = [mark[:2] for mark in _EACH_RECORD.findall(text)]
    if len(marks) > len(set(marks)):
        source.warn("top", "seems to list several papers, but plain text is one document; export RIS or CSV instead")
    if text:
        name = Path(source.name).stem if source.path.name == Path(source.name).name else None
        yield Record("", [("id", name), ("text", text)], "text")
