"""Reading databases' exports, and writing results.

Each public module is one format. To be read it has `sniff(source)`, `read(source)`, the suffixes it `READS` and the
`ORDER` in which it is tried; to be written, `write(path, rows)` and the suffixes it `WRITES`. All are imported to tell
a file's format, so each imports its parser on first use.

    documents = read_documents(["scopus.csv", "pubmed.nbib"], deduplicate=True)
    write_rows("papers.ris", map(as_row, documents))
"""

from claim_localization.formats._fields import ORIGINAL, as_row, find_doi, place
from claim_localization.formats._hypotheses import read_hypotheses
from claim_localization.formats._markup import clean_markup
from claim_localization.formats._reading import read_documents, read_table, read_text
from claim_localization.formats._spool import spooled
from claim_localization.formats._writing import write_rows, writer_for

__all__ = [
    "ORIGINAL",
    "as_row",
    "clean_markup",
    "find_doi",
    "place",
    "read_documents",
    "read_hypotheses",
    "read_table",
    "read_text",
    "spooled",
    "write_rows",
    "writer_for",
]
