"""Excel workbooks. The old .xls is read too, as Web of Science and ProQuest still export it."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from claim_localization.errors import InputError
from claim_localization.formats import _grid, _rows
from claim_localization.formats._fields import Record
from claim_localization.formats._source import MAX_WHOLE_BYTES, Source

ORDER = 0
READS = (".xlsx", ".xlsm", ".xls")
WRITES = (".xlsx",)
MAX_CELL, MAX_ROWS = 32_767, 1_048_575  # Excel's own limits.

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# XML cannot hold these, so Excel writes them as `_x001B_`; an underscore that would look like that is escaped too.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")

Sheet = tuple[str, Iterator[Iterable[Any]]]


def sniff(source: Source) -> bool:
    return source.magic.startswith((_ZIP, _OLE))


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), cell).replace("\r\n", "\n")
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else cell


def _old_sheets(source: Source) -> Iterator[Sheet]:
    import xlrd

    def value(cell: Any) -> Any:
        return xlrd.xldate_as_datetime(cell.value, book.datemode) if cell.ctype == xlrd.XL_CELL_DATE else cell.value

    source.limit(MAX_WHOLE_BYTES)
    try:
        book = xlrd.open_workbook(source.path, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ValueError(error) from None
    for sheet in book.sheets():
        yield sheet.name, (map(value, row) for row in sheet.get_rows())


def _new_sheets(source: Source) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(source.path) as archive:
        source.limit(4 * MAX_WHOLE_BYTES, sum(member.file_size for member in archive.infolist()))
    with source.path.open("rb") as file:
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            book = load_workbook(file, read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Exporters often state the wrong size, and rows past it would be dropped.
            yield sheet.title, sheet.iter_rows(values_only=True)


def _numbered(name: str, rows: Iterator[Iterable[Any]]) -> Iterator[_grid.Row]:
    for number, row in enumerate(rows, 1):
        # The empty cell tells a row whose later cells are blank from a line of CSV that is no row at all.
        if _grid.filled(cells := [*map(_value, row), ""]):
            yield f"sheet {name}, row {number}", cells


def sheets(source: Source) -> Iterator[Iterator[_grid.Row]]:
    """Every sheet that has titles, abstracts or ids of papers; where none has, the first that is not empty."""
    other = None
    found, passed = False, []
    opened = _old_sheets if source.magic.startswith(_OLE) else _new_sheets
    for name, cells in opened(source):
        rows = _numbered(name, cells)
        if not (top := list(islice(rows, _grid.HEADER_ROWS))):
            continue
        if _grid.find_header([row for _, row in top], source.columns)[1] & _grid.CONTENT:
            found = True
            yield chain(top, rows)
        else:
            other = other or name
            passed.append(name)
    if not found:
        for name, cells in opened(source):
            if name == other:
                passed.remove(name)
                yield _numbered(name, cells)
    for name in passed:
        source.warn(f"sheet {name}", "no title or abstract column; skipped")


@contextmanager
def failures(source: Source) -> Iterator[None]:
    """A damaged workbook fails in whichever of the libraries' layers meets the damage."""
    try:
        yield
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise InputError(f"{source.name}: not an Excel workbook that can be read ({error})") from None


def read(source: Source) -> Iterator[Record]:
    with failures(source):
        for rows in sheets(source):
            yield from _grid.records(source, rows)


def write(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def cell(value: Any, font: Any = None) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else str(value) if isinstance(value, int) and abs(value) >= 10**15 else value
        made = WriteOnlyCell(sheet)
        # Set directly: openpyxl would take "=1+1" for a formula, and cut the escaped text to MAX_CELL.
        made._value, made.data_type = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", value), "s"
        if font:
            made.font = font
        return made

    with _rows.table(rows, MAX_CELL, MAX_ROWS) as (header, body):
        book = Workbook(write_only=True)
        sheet = book.create_sheet("Records")
        sheet.freeze_panes = "A2"
        for number, name in enumerate(header, 1):
            is_wide = name.lower().endswith(("title", "abstract", "text"))
            sheet.column_dimensions[get_column_letter(number)].width = 60 if is_wide else 16
        sheet.append([cell(name, Font(bold=True)) for name in header])
        count = 1
        for cells in body:
            sheet.append([cell(value) for value in cells])
            count += 1
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{count}"
        book.save(path)
