"""EndNote's tagged text (.enw), also called Refer."""

import re
from collections.abc import Iterator

from claim_localization.formats import _tagged
from claim_localization.formats._fields import Record
from claim_localization.formats._source import Source

ORDER = 31
READS = (".enw",)
NAMES = {
    "id": "m f",
    "title": "t",
    "abstract": "x",
    "doi": "r",
    "authors": "a",
    "year": "d",
    "journal": "j b",
    "volume": "v",
    "issue": "n",
    "pages": "p",
    "keywords": "k",
    "url": "u",
}
_LINE = re.compile(r"(%[^\sa-z])(?=\s|$)")


def sniff(source: Source) -> bool:
    return _tagged.starts_with(source, r"^%0 \w.*\n+%\S ")


def read(source: Source) -> Iterator[Record]:
    for where, fields in _tagged.records(source, _LINE, "%0"):
        yield Record(where, fields, "endnote", NAMES)
