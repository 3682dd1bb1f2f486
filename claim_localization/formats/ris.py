"""RIS. Findings are written as notes (`N1`), which Zotero and ASReview show."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from claim_localization.formats import _rows, _tagged
from claim_localization.formats._fields import ORIGINAL, Record, as_text, grouped
from claim_localization.formats._source import Source

ORDER = 29
READS = WRITES = (".ris",)
NAMES = {
    "id": "id an",
    "title": "ti t1 ct bt",
    "abstract": "ab n2",
    "doi": "do di m3 l3",
    "pmid": "pm",
    "authors": "au a1",
    "year": "py y1 da",
    "journal": "jf t2 jo ja j2",
    "url": "ur l2",
}
_LINE = re.compile(r"([A-Z][A-Z0-9])  -")
# For files that open with "TY - " or are indented. In others, a wrapped "UV - light" must stay part of its abstract.
_LOOSE_LINE = re.compile(r"\s*([A-Z][A-Z0-9])[ \t]+-")
_TAGS = {"journal": "JF", "year": "PY", "volume": "VL", "issue": "IS", "pages": "SP", "url": "UR"}


def sniff(source: Source) -> bool:
    return _tagged.starts_with(source, r"^[ \t]*TY[ \t]+-[ \t]*\w|^(TI|T1|AB)  - (?s:.*)^ER  -")


def read(source: Source) -> Iterator[Record]:
    loose = not _tagged.starts_with(source, "^(TY|ER)  -")
    for where, fields in _tagged.records(source, _LOOSE_LINE if loose else _LINE, "TY", "ER"):
        yield Record(where, fields, "ris", NAMES)


def _converted(row: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A record of another format. Fields that RIS has no tag for become notes."""
    original = row.get(ORIGINAL, {})
    roles, fields = original.get("roles", {}), grouped(original.get("fields", ()))
    values = {role: fields[name] for role, name in roles.items()} | dict(row)
    yield from (("TY", "JOUR"), ("ID", row["id"]), ("TI", row.get("title")))
    yield from (("AU", author) for author in re.split(r";|\band\b(?=[^,;]+,)", as_text(values.get("authors"))))
    yield from ((tag, values.get(role)) for role, tag in _TAGS.items())
    yield from (("KW", keyword) for keyword in as_text(values.get("keywords")).split(";"))
    yield from (("DO", row.get("doi")), ("AB", _rows.abstract(row)), ("N1", row.get("pmid") and f"PMID: {row['pmid']}"))
    tagged = {name for role, name in roles.items() if role != "claim" or "findings" in row} | {"sentences", "findings"}
    yield from (
        ("N1", f"{name}: {cell}") for name in fields if name not in tagged and (cell := _rows.cell(fields[name]))
    )


def _notes(row: Mapping[str, Any]) -> Iterator[str]:
    asked = f' for the claim "{row["claim"]}"' if row.get("claim") else ""
    for finding in row.get("findings") or ():
        quotes = "".join(f' "{span["text"]}"' for span in finding["spans"])
        yield f"claim-localization: {finding['label']} ({finding['score']:.2f}){asked}{quotes and ':' + quotes}"
    for name, value in _rows.added(row).items():
        yield f"{name}: {_rows.cell(value)}"


def _fields(row: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    original = row.get(ORIGINAL, {})
    later: list[tuple[str, Any]] = []
    if original.get("kind") == "ris":
        filled = {original["roles"].get("abstract"): "abstract"} if "abstract" in _rows.filled_in(row) else {}
        own = [(tag, value) for tag, value in original["fields"] if tag not in filled]
        yield next((field for field in own if field[0] == "TY"), ("TY", "JOUR"))
        yield from (field for field in own if field[0] != "TY")
        later += [({"abstract": "AB", "doi": "DO"}[role], value) for role, value in _rows.filled_in(row).items()]
    else:
        later += _converted(row)
    for tag, value in later + [("N1", note) for note in _notes(row)]:
        if line := " ".join(as_text(value).split()):  # One line, so that no text can pass for a tag.
            yield tag, line


def write(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\r\n") as file:
        for row in rows:
            for tag, value in _fields(row):
                first, *rest = value.split("\n")
                file.write(f"{tag}  - {first}\n")
                file.writelines(f"{'      ' if _LOOSE_LINE.match(line) else ''}{line}\n" for line in rest)
            file.write("ER  - \n\n")
