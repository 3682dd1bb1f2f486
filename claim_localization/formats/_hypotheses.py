"""A reviewer's hypotheses, from a table, JSON or lines of text."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from claim_localization.errors import InputError
from claim_localization.formats import csv, jsonl, workbook
from claim_localization.formats._fields import as_text, simple
from claim_localization.formats._reading import opened
from claim_localization.formats._source import MB, Source

_NAMES = ("name", "hypothesisname", "label", "title", "hypothesis", "hypotheses", "id", "key", "code")
_DEFINITIONS = ("definition", "description", "statement", "text", "claim", "hypothesis", "hypotheses")

Pair = tuple[str, str, str]
Grid = list[tuple[str, list[str]]]


def _columns(header: Sequence[Any]) -> tuple[int, int] | None:
    """Where the name and the definition are, if this is a header. One column may be both."""
    names = [simple(as_text(cell)) for cell in header]
    definition = next((names.index(name) for name in _DEFINITIONS if name in names), None)
    if definition is None:
        return None
    others = (names.index(name) for name in _NAMES if name in names and name != names[definition])
    return next(others, 0 if len(names) == 2 and all(names) else definition), definition


def _without_header(source: Source, rows: Grid) -> Iterator[Pair]:
    rows = [(where, list(filter(None, cells))) for where, cells in rows]
    # INAS has a column of numbers beside the names.
    rows = [(where, [cell for cell in cells if len(cells) < 3 or not cell.isdecimal()]) for where, cells in rows]
    first = next((index for index, (_, cells) in enumerate(rows) if len(cells) > 1), 0)
    for where, cells in rows[:first]:
        source.warn(where, f"{' '.join(cells)[:40]!r} has no definition and is taken for a title; skipped")
    for where, cells in rows[first:]:
        if len(cells) != len(rows[first][1]) or len(cells) not in (1, 2):
            raise InputError(f"{where}: expected a name and a definition; add a header that names those two columns")
        yield where, cells[0], cells[-1]
    if rows and all(len(cells[0].split()) > len(cells[-1].split()) for _, cells in rows[first:]):
        source.warn(rows[first][0], "the names are longer than the definitions; if they are swapped, add a header")


def _from_grid(source: Source, grid: Iterable[tuple[str, Sequence[Any]]]) -> Iterator[Pair]:
    rows = [(where, texts) for where, cells in grid if any(texts := [as_text(cell).strip() for cell in cells])]
    headers = [(index, found) for index, (_, cells) in enumerate(rows[:10]) if (found := _columns(cells))]
    index, found = max(headers, key=lambda header: len(set(header[1])), default=(0, None))
    is_title = found and found[0] == found[1] and sum(map(bool, rows[index][1])) < sum(map(bool, rows[-1][1]))
    if found is None or is_title:
        yield from _without_header(source, rows)
        return
    for where, cells in rows[index + 1 :]:
        if any(cells[len(rows[index][1]) :]):
            raise InputError(f"{where}: more cells than the header; put the definition in quotation marks")
        name, definition = (cells[at] if at < len(cells) else "" for at in found)
        yield where, name, definition


def _from_lines(source: Source) -> Iterator[Pair]:
    for number, line in source.lines():
        if line.strip() and not line.startswith("#") and not _columns([line]):
            parts = re.split(r":\s(?=.*\S)", line, maxsplit=1)
            yield f"line {number}", parts[0], parts[-1]


def _from_json(source: Source) -> Iterator[Pair]:
    with suppress(json.JSONDecodeError):
        value = json.loads(source.whole())
        if (
            isinstance(value, dict)
            and all(isinstance(inner, str) for inner in value.values())
            and not _columns(list(value))
        ):
            yield from ((f"key {name!r}", name, definition) for name, definition in value.items())
            return
    for record in jsonl.read(source):
        if not (found := _columns([name for name, _ in record.fields])):
            raise InputError(f'{record.where}: expected {{"name": "definition"}}, or rows with those two keys')
        yield record.where, as_text(record.fields[found[0]][1]), as_text(record.fields[found[1]][1])


def _pairs(source: Source) -> Iterator[Pair]:
    if workbook.sniff(source):
        with workbook.failures(source):
            return _from_grid(source, [row for sheet in workbook.sheets(source) for row in sheet])
    if jsonl.sniff(source):
        return _from_json(source)
    lines = [line.strip() for line in source.head.split("\n") if line.strip()]
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return _from_grid(source, csv.rows(source, "\t"))
    if source.suffix in csv.READS or len(set(_columns(re.split("[,;]", lines[0])) or ())) == 2:
        return _from_grid(source, csv.rows(source, csv.separator_of(source)))
    return _from_lines(source)


def read_hypotheses(path: str | os.PathLike[str]) -> dict[str, str]:
    """Names and their definitions, in the file's order. A hypothesis with no name is its own."""
    hypotheses: dict[str, str] = {}
    with opened(path, {}) as source:
        source.limit(16 * MB)
        try:
            for where, name, definition in _pairs(source):
                name, definition = " ".join(name.split()), " ".join(definition.split())
                if not definition:
                    raise InputError(f"{where}: {name!r} has no definition")
                if hypotheses.setdefault(name or definition, definition) != definition:
                    raise InputError(f"{where}: {name!r} is defined twice")
        except InputError as error:
            raise InputError(str(error) if str(error).startswith(source.name) else f"{source.name}, {error}") from None
        if not hypotheses:
            raise InputError(f"{source.name}: no hypotheses; give a name and a definition on each line")
        source.release()
    return hypotheses
