"""Rows in the shared features, and what every corpus needs to read its source files."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from claim_localization.errors import InputError
from claim_localization.records import Span

Row = dict[str, Any]


def make_row(
    id: Any,
    title: str,
    text: str,
    sentences: Iterable[Span],
    *,
    claim: str | None = None,
    labels: list[str] | None = None,
    evidence: Iterable[Span] | None = None,
    **own_columns: Any,
) -> Row:
    """`labels` and `evidence` are None where nobody annotated them, and empty where somebody found none."""
    marked = None
    if evidence is not None:
        marked = [{"start": s.start, "end": s.end, "label": s.label, "group": s.group} for s in evidence]
    offsets = [{"start": span.start, "end": span.end} for span in sentences]
    shared = {"title": title, "text": text, "sentences": offsets, "claim": claim, "labels": labels, "evidence": marked}
    return {"id": str(id), **shared, **own_columns}


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_keyed_json(path: Path) -> dict[str, Any]:
    """A file that holds one JSON object, with a member for each record."""
    try:
        records = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from None
    if not isinstance(records, dict):
        raise InputError(f"{path}: expected one JSON object keyed by record, found {type(records).__name__}")
    return records
