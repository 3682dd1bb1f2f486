"""What the writers share: a row's own fields, what has been added to it, and its findings as columns."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from claim_localization.errors import InputError
from claim_localization.formats._fields import ORIGINAL, unique
from claim_localization.formats._spool import spooled
from claim_localization.records import VERDICTS

Row = Mapping[str, Any]
_SHOWN_OTHERWISE = {"id", "title", "abstract", "doi", "text", "sentences", "findings", "labels", "claim", ORIGINAL}
_SHARED_ROLES = ("title", "abstract", "doi")


def abstract(row: Row) -> str:
    """The row's abstract. A row of findings has it only as the part of `text` below the title."""
    if "abstract" in row:
        return row["abstract"]
    text, title = row.get("text", ""), row.get("title", "")
    return "" if text == title else text.removeprefix(title + "\n")


def filled_in(row: Row) -> dict[str, str]:
    """The abstract and DOI that a row has gained since it was read, from a duplicate or a service."""
    now = {"abstract": abstract(row), "doi": row.get("doi", "")}
    return {role: value for role, value in now.items() if value and not row[ORIGINAL]["had"][role]}


def added(row: Row) -> dict[str, Any]:
    """The other keys that a row has gained since it was read."""
    known = _SHOWN_OTHERWISE.union(row.get(ORIGINAL, {}).get("keys", ()))
    return {key: value for key, value in row.items() if key not in known}


def cell(value: Any) -> Any:
    """A string or a number."""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "; ".join(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else value


def _own(row: Row, shared: dict[str, str]) -> dict[str, Any]:
    """The user's columns. Titles, abstracts and DOIs from several files share the column of the first, `shared`."""
    original = row.get(ORIGINAL, {})
    if original.get("kind") == "table":
        cells, roles = dict(original["fields"]), dict(original["roles"])
        for role, value in filled_in(row).items():
            cells[roles.setdefault(role, role)] = value
        cells |= {unique(key, cells): value for key, value in added(row).items()}
    else:
        cells = {"id": row.get("id"), "title": row.get("title"), "abstract": abstract(row), "doi": row.get("doi")}
        cells |= {key: value for key, value in row.items() if key not in _SHOWN_OTHERWISE}
        cells |= {key: row[key] for key in ("claim", "labels") if key in row and key in original.get("keys", ())}
        roles = {role: role for role in _SHARED_ROLES}
    renamed = {roles[role]: shared.setdefault(role, roles[role]) for role in _SHARED_ROLES if role in roles}
    own: dict[str, Any] = {}
    for name, value in cells.items():
        own[renamed.get(name) or unique(name, {*own, *renamed.values()} if name in shared.values() else own)] = value
    return {name: cell(value) for name, value in own.items()}


def _quoted(finding: Row) -> str:
    return " | ".join(span["text"] for span in finding["spans"])


def _found(row: Row) -> dict[str, Any]:
    if "findings" not in row:
        return {}
    cells: dict[str, Any] = {"finding_label": "", "finding_score": "", "finding_text": ""}
    for best in row["findings"][:1]:
        cells.update(finding_label=best["label"], finding_score=round(best["score"], 4), finding_text=_quoted(best))
    if row.get("claim"):
        cells["finding_claim"] = row["claim"]
    for finding in row["findings"]:
        if finding["label"] not in VERDICTS or len(row["findings"]) > 1:
            cells[f"{finding['label']}: score"] = round(finding["score"], 4)
            cells[f"{finding['label']}: text"] = _quoted(finding)
    return cells


def _parts(value: Any, most: int | None) -> list[Any]:
    if not (most and isinstance(value, str) and len(value) > most // 2):
        return [value]
    step = most if max(value) <= "\uffff" else most // 2  # Excel counts UTF-16 units.
    return [value[at : at + step] for at in range(0, len(value), step)]


@contextmanager
def table(
    rows: Iterable[Row], longest_cell: int | None = None, most_rows: int | None = None
) -> Iterator[tuple[list[str], Iterator[list[Any]]]]:
    """A header and the rows below it. A cell that is too long goes on in further columns."""
    shared: dict[str, str] = {}
    widths: tuple[dict[str, int], ...] = ({}, {})

    def measured(row: Row) -> list[dict[str, list[Any]]]:
        groups = [
            {name: _parts(value, longest_cell) for name, value in g.items()} for g in (_own(row, shared), _found(row))
        ]
        for group, width in zip(groups, widths, strict=True):
            width.update((name, max(len(parts), width.get(name, 1))) for name, parts in group.items())
        return groups

    def cells(groups: list[dict[str, list[Any]]]) -> Iterator[Any]:
        for group, width in zip(groups, widths, strict=True):
            for name, count in width.items():
                yield from (group.get(name, []) + [""] * count)[:count]

    with spooled(map(measured, rows)) as spool:
        if most_rows and len(spool) > most_rows:
            raise InputError(f"a sheet holds at most {most_rows:,} records; write CSV or JSON Lines instead")
        header: dict[str, None] = {}
        for name, count in (column for width in widths for column in width.items()):
            for part in range(count):
                header[unique(f"{name} (continued)" if part else name, header)] = None
        yield list(header) or ["id", *_SHARED_ROLES], (list(cells(groups)) for groups in spool)
