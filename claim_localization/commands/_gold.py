"""What `evaluate` and `compare` share: the options that name the gold, and writing one JSON result."""

import argparse
import json
from pathlib import Path
from typing import Any

from claim_localization.errors import InputError
from claim_localization.files import atomic


def add_gold_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpus", help="the gold: NAME[:CONFIG], a FOLDER[:CONFIG] that `corpus` wrote, or a file")
    parser.add_argument("--split", help="default: test, or validation where test is unlabelled")
    parser.add_argument("--data-dir", metavar="DIR", help="a local copy of the corpus, instead of a download")
    parser.add_argument(
        "--task", help="words, sentences, labels, scifact or faithfulness (default: told from the rows and the gold)"
    )
    parser.add_argument("--seed", type=int, default=0, help="seed of the resampling (default: 0)")


def check_options(args: argparse.Namespace, inputs: list[str], suffixes: tuple[str, ...]) -> None:
    if args.seed < 0:
        raise InputError(f"--seed must be 0 or more, but is {args.seed}")
    if args.output is None:
        return
    if args.output.suffix.lower() not in suffixes:
        raise InputError(f"{args.output}: the output must end in {' or '.join(suffixes)}")
    if args.output.resolve() in (Path(path).resolve() for path in (*inputs, args.corpus) if path):
        raise InputError(f"{args.output}: the output would overwrite an input")


def write(output: Path | None, result: str | dict[str, Any]) -> None:
    if not isinstance(result, str):
        result = json.dumps(result, indent=2 if output and output.suffix.lower() == ".json" else None)
    if output is None:
        print(result)
        return
    with atomic(output) as draft:
        draft.write_text(result + "\n", "utf-8", errors="backslashreplace")
