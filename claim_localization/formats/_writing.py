"""Writes rows in the format that a path's suffix names."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from claim_localization.errors import InputError
from claim_localization.files import atomic
from claim_localization.formats import jsonl
from claim_localization.formats._reading import modules


def writer_for(path: str | os.PathLike[str]) -> ModuleType:
    """The format of an output path. Call it before long work, to refuse a bad path at once."""
    writers = {suffix: module for module in modules("write") for suffix in module.WRITES}
    if Path(path).is_dir():
        raise InputError(f"{path}: is a folder; name a file to write")
    if Path(path).suffix.lower() not in writers:
        raise InputError(f"{path}: the suffix names no format; use one of {', '.join(sorted(writers))}")
    return writers[Path(path).suffix.lower()]


def write_rows(path: str | os.PathLike[str] | None, rows: Iterable[Mapping[str, Any]]) -> None:
    """Write rows of `as_row` or `jobs.localize_documents`, whole or not at all. No path means standard output."""
    if path is None or path == "-":
        for row in rows:
            # Bytes, as JSON Lines is UTF-8 whatever the console's code page.
            if hasattr(sys.stdout, "buffer"):
                sys.stdout.buffer.write(jsonl.line(row).encode() + b"\n")
            else:
                print(jsonl.line(row))
            sys.stdout.flush()
        return
    writer = writer_for(path)
    with atomic(Path(path)) as draft:
        writer.write(draft, rows)
