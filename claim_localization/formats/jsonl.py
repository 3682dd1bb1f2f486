"""JSON Lines, whose text is never altered, and JSON: a list of records, or an object that holds them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from claim_localization.errors import InputError
from claim_localization.formats._fields import ORIGINAL, Record, known_roles
from claim_localization.formats._source import Source

ORDER = 10
READS = WRITES = (".jsonl", ".ndjson", ".json")
_HOLDERS = ("records", "results", "data", "items", "papers", "articles", "references", "rows", "message")


def sniff(source: Source) -> bool:
    if source.suffix in READS and re.search(r'^\s*\{\s*"', source.head, re.M):
        return True  # Its first line may be the broken one.
    return re.match(r'\s*(\{\s*["}]|\[\s*([{"]|\]\s*$))', source.head) is not None


def _loads(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=lambda _: None)  # Python writes NaN for an empty cell.
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _is_lines(source: Source) -> bool:
    """Whether the file has a value on each line. The inner lines of one value are indented or end in a comma."""
    if source.head.lstrip().startswith("["):
        return False
    lines = list(islice((line.rstrip() for _, line in source.lines() if line.strip()), 20))
    return lines[0].endswith("}") or any(line.startswith("{") and line.endswith("}") for line in lines)


def _unwrapped(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and known_roles(value, {}) & {"abstract", "text"}:  # pandas saves column by column.
        if all(isinstance(column, dict) for column in value.values()):
            keys = dict.fromkeys(key for column in value.values() for key in column)
            return [{name: column.get(key) for name, column in value.items()} for key in keys]
        if all(isinstance(column, list) for column in value.values()) and len(set(map(len, value.values()))) == 1:
            return [dict(zip(value, cells, strict=True)) for cells in zip(*value.values(), strict=True)]
    if isinstance(value, dict) and not known_roles(value, {}) & {"abstract", "text", "claim"}:
        for holder in _HOLDERS:
            inner = value.get(holder)
            if isinstance(inner, dict) or (isinstance(inner, list) and all(isinstance(row, dict) for row in inner)):
                return _unwrapped(inner)
        if value and all(isinstance(inner, dict) for inner in value.values()):
            return [{"id": key, **inner} for key, inner in value.items()]
    return [value]


def _values(source: Source) -> Iterator[tuple[str, str, Any]]:
    if not _is_lines(source):
        try:
            rows = _unwrapped(_loads(source.whole()))
        except (InputError, UnicodeError):
            raise
        except ValueError as error:
            raise InputError(f"{source.name}: not valid JSON ({error})") from None
        yield from (("json", f"record {number}", row) for number, row in enumerate(rows, 1))
        return
    for number, line in source.lines():
        if not line.strip():
            continue
        try:
            value = _loads(line.rstrip().removesuffix(","))
        except ValueError as error:
            source.skip(f"line {number}", f"not valid JSON ({getattr(error, 'msg', error)})")
            continue
        rows = _unwrapped(value) if number == 1 and source.suffix not in (".jsonl", ".ndjson") else [value]
        if rows and rows[0] is value:
            yield "jsonl", f"line {number}", value
        else:
            yield from (("json", f"record {index}", row) for index, row in enumerate(rows, 1))


def read(source: Source) -> Iterator[Record]:
    for kind, where, value in _values(source):
        if isinstance(value, dict):
            yield Record(where, list(value.items()), kind)
        elif isinstance(value, str):
            yield Record(where, [("text", value)], kind)
        else:
            source.skip(where, f"expected a JSON object, found {type(value).__name__}")


def line(row: Mapping[str, Any]) -> str:
    """One row as JSON. Characters that some readers take for line ends, or that UTF-8 lacks, are escaped."""
    text = json.dumps({key: value for key, value in row.items() if key != ORIGINAL}, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def write(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        if path.suffix.lower() != ".json":
            file.writelines(line(row) + "\n" for row in rows)
            return
        file.write("[")
        file.writelines(("\n" if number == 0 else ",\n") + line(row) for number, row in enumerate(rows))
        file.write("\n]\n")
