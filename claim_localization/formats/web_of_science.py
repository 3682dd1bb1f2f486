"""Web of Science's tagged text. Its tab-separated export is a table with the same names."""

import re
from collections.abc import Iterator

from claim_localization.formats import _tagged
from claim_localization.formats._fields import Record
from claim_localization.formats._source import Source

ORDER = 32
READS = (".ciw", ".isi")
# `ID` holds keywords here, and is no id.
NAMES = {
    "id": "ut",
    "title": "ti",
    "abstract": "ab",
    "doi": "di",
    "pmid": "pm",
    "authors": "au af",
    "year": "py",
    "journal": "so",
    "volume": "vl",
    "issue": "is",
    "keywords": "de",
}
_LINE = re.compile(r"([A-Z][A-Z0-9])(?= |$)")
_ONE_A_LINE = {"AU", "AF", "BA", "BF", "BE", "CA", "CR", "C1"}


def sniff(source: Source) -> bool:
    return _tagged.starts_with(source, r"^(FN .*\n+VR \d|PT [A-Z] *\n+[A-Z][A-Z0-9] )")


def read(source: Source) -> Iterator[Record]:
    for where, fields in _tagged.records(source, _LINE, "PT", "ER", ignored=("FN", "VR", "EF")):
        split = [
            (tag, part)
            for tag, value in fields
            for part in (value.split("\n") if tag in _ONE_A_LINE else [value.replace("\n", " ")])
        ]
        yield Record(where, split, "web_of_science", NAMES)
