"""The flags that the commands which read exports share."""

import argparse
import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from claim_localization.errors import InputError
from claim_localization.records import Document

logger = logging.getLogger(__name__)
_ROLES = ("id", "title", "abstract", "doi")


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="an export, a folder of them, or - for standard input")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--deduplicate", action="store_true", help="merge records with the same DOI, then title")
    for role in _ROLES:
        group.add_argument(f"--{role}-column", metavar="NAME", help=f"the {role}'s column, if it has an unusual name")
    group.add_argument("--encoding", metavar="NAME", help="such as cp1250 (default: told from the content)")


def add_output(parser: argparse.ArgumentParser) -> None:
    about = "a .jsonl, .json, .csv, .tsv, .xlsx, .ris or .html file (default: standard output)"
    parser.add_argument("--output", metavar="FILE", type=lambda path: None if path == "-" else path, help=about)


def check_output(output: str | None, inputs: Sequence[str | None]) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    from claim_localization import formats

    if output is not None:
        formats.writer_for(output)
        if any(path and Path(path).resolve() == Path(output).resolve() for path in inputs):
            raise InputError(f"{output}: is also an input; write to another file")


def documents(
    args: argparse.Namespace, paths: Sequence[str], say: Callable[[str], None] = logger.info
) -> Iterator[Document]:
    """The records of `paths`, read as the flags say, and once all are read, their count to `say`."""
    from claim_localization import formats

    columns = {role: name for role in _ROLES if (name := getattr(args, f"{role}_column"))}
    count = without = 0
    for document in formats.read_documents(
        paths, columns=columns, encoding=args.encoding, deduplicate=args.deduplicate
    ):
        count += 1
        without += not document.meta["abstract"].strip()
        yield document
    advice = " Name their column with --abstract-column, or look them up with `fetch`." if without == count else ""
    say(f"Read {count:,} record{'s' * (count != 1)}, {without:,} without an abstract.{advice}")


def label_map(pairs: list[str]) -> dict[str, str]:
    split = [pair.partition("=") for given in pairs for pair in given.split(",")]
    if not all(label and verdict for label, _, verdict in split):
        raise InputError(f"--label-map takes pairs such as LABEL_0=SUPPORT, not {' '.join(pairs)!r}")
    return {label.strip(): verdict.strip() for label, _, verdict in split}
