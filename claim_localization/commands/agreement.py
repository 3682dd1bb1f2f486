"""Measure how well annotators agree.

Prints Cohen's and Fleiss' kappa, Krippendorff's alpha and span IoU, overall, by label and by domain.
"""

import argparse
import json
import sys
from pathlib import Path

from claim_localization.errors import InputError
from claim_localization.files import atomic


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "Label Studio exports, a corpus from `annotate import`, or a CSV, TSV or XLSX with a column an annotator"
    parser.add_argument("files", nargs="+", metavar="FILE", type=Path, help=about)
    about = "also write a page (.html) or every figure (.json); may be given twice"
    parser.add_argument("--output", action="append", default=[], metavar="FILE", type=Path, help=about)


def run(args: argparse.Namespace) -> None:
    from claim_localization.annotate import corpus, exports, ratings, report

    for output in args.output:
        if output.suffix.lower() not in (".html", ".json"):
            raise InputError(f"{output}: the suffix names no format; use .html or .json")
        if output.resolve() in (path.resolve() for path in args.files):
            raise InputError(f"{output}: is also an input; write to another file")
    first, project = args.files[0], None
    if len(args.files) == 1 and first.suffix.lower() in ratings.TABLE_SUFFIXES:
        result = ratings.table_agreement(first)
    else:
        is_corpus = len(args.files) == 1 and first.suffix.lower() == ".jsonl"
        project = corpus.read_corpus(first) if is_corpus else exports.read_exports(args.files)
        result = ratings.project_agreement(project)
    for output in args.output:
        is_page = output.suffix.lower() == ".html"
        content = report.page(result, project) if is_page else json.dumps(result, indent=1, allow_nan=False) + "\n"
        with atomic(output) as draft:
            draft.write_text(content, encoding="utf-8", errors="backslashreplace")
    encoding = sys.stdout.encoding or "utf-8"  # Names and labels may hold what the console cannot show.
    print(report.table(result).encode(encoding, "backslashreplace").decode(encoding))
