"""Test whether two files of predictions differ significantly, by paired approximate randomization."""

import argparse
from pathlib import Path

from claim_localization.commands._gold import add_gold_arguments, check_options, write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="one system's predictions")
    parser.add_argument("b", metavar="B", help="the other's, for the same texts")
    add_gold_arguments(parser)
    parser.add_argument("--metric", help="any score that `evaluate` gives (default: the task's main one)")
    parser.add_argument("--trials", type=int, default=10_000, help="random swaps, where not all can be tried")
    parser.add_argument("--output", type=Path, help=".json or .jsonl")


def run(args: argparse.Namespace) -> None:
    from claim_localization.corpora._gold import measure_files
    from claim_localization.evaluation import results

    check_options(args, [args.a, args.b], (".json", ".jsonl"))
    (a, b), split = measure_files([args.a, args.b], args.corpus, args.split, args.data_dir, args.task)
    comparison = results.compare(a, b, args.metric, args.trials, args.seed)
    write(args.output, {"corpus": args.corpus, "split": split} | comparison)
