"""MEDLINE, which PubMed saves as .nbib, .txt and sometimes .ris."""

import re
from collections.abc import Iterator

from claim_localization.formats import _tagged
from claim_localization.formats._fields import Record
from claim_localization.formats._source import Source

ORDER = 30
READS = (".nbib", ".medline")
NAMES = {
    "id": "pmid",
    "title": "ti bti tt",
    "abstract": "ab oab",
    "doi": "aid lid",
    "pmid": "pmid",
    "authors": "fau au cn",
    "year": "dp",
    "journal": "jt ta",
    "volume": "vi",
    "issue": "ip",
    "pages": "pg",
    "keywords": "ot mh",
}
_LINE = re.compile(r"(?=.{4}-(?:\s|$))([A-Z][A-Z0-9]{1,3}) *-")


def sniff(source: Source) -> bool:
    return _tagged.starts_with(source, r"^(PMID- *\d|OWN - \w)") and not _tagged.starts_with(source, "^TY  ?-")


def read(source: Source) -> Iterator[Record]:
    first = "PMID" if _tagged.starts_with(source, "^PMID-") else "OWN"  # ERIC's .nbib has no PMID.
    for where, fields in _tagged.records(source, _LINE, first):
        yield Record(where, [(tag, value.replace("\n", " ")) for tag, value in fields], "medline", NAMES)
