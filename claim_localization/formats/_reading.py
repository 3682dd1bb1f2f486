"""Finds the files, tells their formats, and reads them a record at a time."""

import logging
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from claim_localization import registry
from claim_localization.errors import InputError
from claim_localization.formats._duplicates import deduplicated
from claim_localization.formats._fields import Record, simple, to_document
from claim_localization.formats._source import MAX_FILE_BYTES, MB, Source
from claim_localization.records import Document

logger = logging.getLogger(__name__)
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@cache
def modules(verb: str) -> list[ModuleType]:
    """The formats that have the function `verb`."""
    found = (registry.module("formats", name, "format") for name in registry.names("formats"))
    return sorted((module for module in found if hasattr(module, verb)), key=lambda module: getattr(module, "ORDER", 0))


def format_of(source: Source) -> ModuleType:
    """The first format to recognise the content. Anything is plain text, unless its suffix promises more."""
    *structured, plain = modules("read")
    if found := next((module for module in structured if module.sniff(source)), None):
        return found
    if source.head.strip() and any(source.suffix in module.READS for module in structured):
        raise InputError(f"{source.name}: no readable record; the content is not {source.suffix} or any other export")
    return plain


@contextmanager
def opened(path: str | os.PathLike[str], columns: Mapping[str, str], encoding: str | None = None) -> Iterator[Source]:
    """A file, or for "-" standard input. Failures to read it become InputErrors that name it."""
    name = "standard input" if path == "-" else os.fspath(path)
    try:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(path)
            if path == "-" or not file.is_file():  # A pipe can be read only once, and telling the format takes more.
                file = Path(folder, "piped")
                with (
                    file.open("wb") as copy,
                    nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as pipe,
                ):
                    while copy.tell() <= MAX_FILE_BYTES and (block := pipe.read(MB)):
                        copy.write(block)
            source = Source(file, name, columns, encoding)
            source.limit(MAX_FILE_BYTES)
            yield source
    except UnicodeError as error:
        raise InputError(f"{name}: cannot be decoded ({error}); give the right --encoding") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from None


def files_in(paths: Paths) -> Iterator[str | os.PathLike[str]]:
    """The paths, with each folder replaced by the exports anywhere below it, in order of name."""
    suffixes = {suffix for module in modules("read") for suffix in module.READS} - {""}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if path == "-" or not Path(path).is_dir():
            yield path
            continue
        below = (file for file in sorted(Path(path).rglob("*")) if file.is_file())
        visible = [file for file in below if not any(p.startswith((".", "~$")) for p in file.relative_to(path).parts)]
        if not (known := [file for file in visible if file.suffix.lower() in suffixes]):
            raise InputError(f"{path}: the folder has no file that ends in {', '.join(sorted(suffixes))}")
        if others := [file.name for file in visible if file.suffix.lower() not in suffixes]:
            logger.warning(
                "%s: passed over %d of its files for their suffix: %s", path, len(others), ", ".join(others[:5])
            )
        yield from known


def _documents(paths: Paths, columns: Mapping[str, str], encoding: str | None) -> Iterator[Document]:
    position, unseen = 0, {simple(name): name for name in columns.values()}
    files = list(files_in(paths))

    def check_names(where: str, among: str = "") -> None:
        for name in unseen.values():
            raise InputError(f"{where}: no column or field is named {name!r}{among}")

    for number, path in enumerate(files, 1):
        with opened(path, columns, encoding) as source:
            for record in format_of(source).read(source):
                for name, _ in record.fields if unseen else ():
                    unseen.pop(simple(name), None)
                if unseen and record.kind == "table" and number == len(files):
                    check_names(source.name, f"; it has {', '.join(name for name, _ in record.fields)[:400]}")
                try:
                    document = to_document(record, source.name, columns, position + 1)
                except InputError as error:
                    source.skip(record.where, str(error))
                    continue
                if record.kind == "table" and not (document.text or document.meta["doi"] or document.meta.get("pmid")):
                    source.warn(record.where, "no title, abstract or DOI, so it may be no paper; kept")
                position += 1
                source.release()
                yield document
            if source.held is not None:
                raise source.unreadable()
            if number == len(files):
                check_names(source.name)


def read_documents(
    paths: Paths, *, columns: Mapping[str, str] | None = None, encoding: str | None = None, deduplicate: bool = False
) -> Iterator[Document]:
    """The records of files, folders and standard input ("-"), in order, a record at a time.

    `columns` names the field for "id", "title", "abstract" or "doi" where its name is not a usual one. A document's
    `meta` has `abstract`, `doi`, the other fields and `_original`, which is for the writers: see `as_row`.
    A bad record is logged and passed over; a file with no good one raises InputError.
    """
    documents = _documents(paths, columns or {}, encoding)
    return deduplicated(documents) if deduplicate else documents


def checked(source: Source, records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        source.release()
        yield record
    if source.held is not None:
        raise source.unreadable()


def read_text(path: str | os.PathLike[str]) -> str:
    """A whole file as text, whatever its encoding and line ends."""
    with opened(path, {}) as source:
        text = source.whole()
        source.release()
        return text


def read_table(path: str | os.PathLike[str], strict: bool = False) -> Iterator[dict[str, Any]]:
    """The rows of a CSV, TSV, Excel, JSON or JSON Lines file, under the file's own names and not cleaned.

    A damaged record is logged and passed over, or with `strict` is an error.
    """
    with opened(path, {}) as source:
        source.strict = strict
        for record in checked(source, format_of(source).read(source)):
            yield dict(record.fields)
