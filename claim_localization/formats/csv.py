"""Tables of text, with commas, semicolons, tabs or bars between the cells."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from claim_localization.formats import _grid, _rows
from claim_localization.formats._fields import Record, known_roles
from claim_localization.formats._source import MAX_RECORD_CHARACTERS, Source

ORDER = 50
READS = (".csv", ".tsv", ".tab")
WRITES = (".csv", ".tsv")

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?|[+-]")


class _Layout(NamedTuple):
    """A way to read the file. Better ones sort higher."""

    known: int
    is_split: bool
    regular: float
    width: int
    has_content: bool
    is_prose: bool
    rows: int
    separator: str


def _layout(source: Source) -> _Layout | None:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    layouts = []
    for separator in "\t,;|":
        reader = csv.reader(io.StringIO(source.head), delimiter=separator, skipinitialspace=separator != "\t")
        if rows := list(islice(filter(_grid.filled, reader), _grid.HEADER_ROWS)):
            index, roles = _grid.find_header(rows, source.columns)
            width, body = len(rows[index]), rows[index + 1 :]
            regular = sum(width <= len(row) and not any(row[width:]) for row in body) / max(1, len(body))
            has_content, spaced = bool(roles & _grid.CONTENT), f"{separator} ".join(rows[index])
            opens_with_a_name = len(roles) > 1 and known_roles(rows[index][:1], source.columns)
            is_prose = separator in ",;" and spaced in source.head and not opens_with_a_name
            layouts.append(_Layout(len(roles), width > 1, regular, width, has_content, is_prose, len(body), separator))
    return max(layouts, key=lambda layout: layout[:4], default=None)


def separator_of(source: Source) -> str:
    layout = _layout(source)
    return layout.separator if layout else ","


def sniff(source: Source) -> bool:
    layout = _layout(source)
    if layout is None or source.suffix in READS:
        return layout is not None
    # Prose has commas too, so without the suffix a table has to look like one.
    if layout.is_prose:
        return False
    if layout.known > 2 or (layout.is_split and layout.regular >= 0.5 and (layout.known == 2 or layout.has_content)):
        return True
    return layout.separator == "\t" and layout.width > 2 and layout.rows > 0 and layout.regular == 1


def rows(source: Source, separator: str) -> Iterator[_grid.Row]:
    """Each row's place and cells. A quotation mark that is never closed costs its own line, not those below it."""
    lines, again = source.lines(), deque[tuple[int, str]]()
    taken: list[tuple[int, str]] = []
    options: dict[str, Any] = {"delimiter": separator, "skipinitialspace": separator != "\t"}

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, None)):
            taken.append(line)
            # Spaces after a closing quotation mark are harmless, but the strict reader refuses them.
            is_padded = line[1].endswith(" \n") and line[1].rstrip(" \n").endswith('"')
            is_closed = is_padded and sum(text.count('"') for _, text in taken) % 2 == 0
            yield line[1].rstrip(" \n") + "\n" if is_closed else line[1]

    reader = csv.reader(feed(), strict=True, **options)
    while True:
        taken.clear()
        cells = None
        with suppress(csv.Error):
            if (cells := next(reader, None)) is None:
                return
        number, first = taken[0]
        # Web of Science quotes nothing, so two titles with a quotation mark can pass for one long cell.
        if separator == "\t" and cells and len(taken) > 1 and len(cells) > 1:
            cells = None if all(line.count("\t") >= len(cells) - 1 for _, line in taken) else cells
        if cells is None:
            again.extendleft(reversed(taken[1:]))
            reader = csv.reader(feed(), strict=True, **options)
            if separator == "\t":
                cells = first.rstrip("\n").split("\t")
            else:
                cells = next(csv.reader([first.rstrip("\n")], **options))
                if not re.fullmatch(rf'(\s*("([^"]|"")*"\s*|[^"{separator}]*)([{separator}]|$))+', first[:20_000]):
                    source.warn(f"line {number}", "a stray quotation mark; read as one line, so check it")
        yield f"line {number}", [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]


def read(source: Source) -> Iterator[Record]:
    return _grid.records(source, rows(source, separator_of(source)))


def _as_text(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def write(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    # Excel takes a file for UTF-8 only if it has the byte-order mark.
    with (
        _rows.table(rows) as (header, body),
        path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(map(_as_text, header))
        writer.writerows(map(_as_text, cells) for cells in body)
