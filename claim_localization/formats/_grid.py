"""From a grid of cells to records, for CSV files and workbooks alike."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median_low
from typing import Any

from claim_localization.errors import InputError
from claim_localization.formats import web_of_science
from claim_localization.formats._fields import Names, Record, as_text, known_roles, simple, unique
from claim_localization.formats._source import Source

Row = tuple[str, Sequence[Any]]
HEADER_ROWS = 50
MAX_COLUMNS = 4096
CONTENT = {"title", "abstract", "text", "doi", "pmid"}


def filled(cells: Sequence[Any]) -> int:
    return sum(bool(as_text(cell).strip()) for cell in cells)


def find_header(rows: Sequence[Sequence[Any]], columns: Names) -> tuple[int, set[str]]:
    """The header's index and roles. It has the most known names, or else is the first row as full as the others."""
    usual = median_low(map(filled, rows))
    roles = [known_roles(cells, columns) for cells in rows]
    first_full = next(index for index, cells in enumerate(rows) if filled(cells) >= usual)
    best = max(range(len(rows)), key=lambda index: (len(roles[index]), filled(rows[index]) > 1, -index))
    # One known word in a row far down is a value, such as the label "claim".
    trusted = len(roles[best]) > 1 or (roles[best] and (best <= first_full or roles[best] & CONTENT and usual == 1))
    index = best if trusted else first_full
    return index, roles[index]


def _names(header: Sequence[Any]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = as_text(cell).strip() or f"column {number}"
        names[unique(f"{name} (column {number})" if name in names else name, names)] = None
    return list(names)


def records(source: Source, rows: Iterable[Row]) -> Iterator[Record]:
    rows = (row for row in rows if any(as_text(cell).strip() for cell in row[1]))
    top = list(islice(rows, HEADER_ROWS))
    if not top:
        return
    index, _ = find_header([cells for _, cells in top], source.columns)
    header = [as_text(cell).strip() for cell in top[index][1]]
    width = max(number for number, name in enumerate(header, 1) if name)
    present = set(map(simple, header))
    names = web_of_science.NAMES if {"pt", "ti", "ut"} <= present else None
    columns = _names(header[:width])
    for where, cells in chain(top[index + 1 :], rows):
        if max(width, filled(cells[width:])) > MAX_COLUMNS:
            raise InputError(f"{source.name}, {where}: over the limit of {MAX_COLUMNS:,} columns")
        if [as_text(cell).strip() for cell in cells[:width]] == header[:width]:
            continue  # Exports that were joined end to end.
        if width > 2 and len(cells) == 1:
            source.warn(where, f"one cell where the header has {width} ({as_text(cells[0])[:40]!r}); skipped")
            continue
        padded = zip(header, columns, chain(cells, [""] * width), strict=False)
        fields = [(column, cell) for name, column, cell in padded if name or as_text(cell)]
        if extra := [
            (f"column {at}", cell) for at, cell in enumerate(cells[width:], width + 1) if as_text(cell).strip()
        ]:
            source.warn(where, f"more cells than the header's {width}, so its text may be split or shifted; kept")
        yield Record(where, fields + extra, "table", names)
