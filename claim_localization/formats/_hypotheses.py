"""A reviewer's hypotheses, from a table, JSON or lines of text."""

import json
import os
from collections.abc import Iterator, Sequence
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


def _columns(header: Sequence[Any]) -> tuple[int, int] | None:
    """Where the name and the definition are, if this is a header. One column may be both."""
    names = [simple(as_text(cell)) for cell in header]
    definition = next((names.index(name) for name in _DEFINITIONS if name in names), None)
    if definition is None:
        return None
    return next(
        (names.index(name) for name in _NAMES if name in names and name != names[definition]), definition
    ), definition


def _from_grid(rows: list[tuple[str, list[str]]]) -> Iterator[Pair]:
    rows = [row for row in rows if any(row[1])]
    headers = [(index, found) for index, (_, cells) in enumerate(rows[:10]) if (found := _columns(cells))]
    index, found = max(headers, key=lambda header: len(set(header[1])), default=(-1, None))
    for where, cells in rows[index + 1 :]:
        if found:
            name, definition = (cells[at] if at < len(cells) else "" for at in found)
            if found[1] == len(rows[index][1]) - 1 and any(cells[found[1] + 1 :]):
                raise InputError(f"{where}: more cells than the header; put the definition in quotation marks")
            yield where, name, definition
            continue
        filled = list(filter(None, cells))
        if len(filled) > 2:  # A column of numbers beside the names, as INAS has.
            filled = [cell for cell in filled if not cell.isdecimal()]
        if len(filled) not in (1, 2):
            raise InputError(f"{where}: expected a name and a definition; add a header that names those two columns")
        yield where, filled[0], filled[-1]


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
            grid = [row for sheet in workbook.sheets(source) for row in sheet]
    elif jsonl.sniff(source):
        return _from_json(source)
    elif source.suffix in csv.READS or "\t" in source.head.strip():
        grid = list(csv.rows(source, "\t" if "\t" in source.head.strip() else csv.separator_of(source)))
    elif len(_columns(source.head.partition("\n")[0].split(",")) or ()) and "," in source.head.partition("\n")[0]:
        grid = list(csv.rows(source, ","))
    else:
        grid = [(f"line {number}", line.split(": ", 1)) for number, line in source.lines() if line[:1] != "#"]
    return _from_grid([(where, [as_text(cell).strip() for cell in cells]) for where, cells in grid])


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
