"""Score a file of predictions against a corpus, with bootstrap intervals and error analysis."""

import argparse
from pathlib import Path

from claim_localization.commands._gold import add_gold_arguments, check_options, write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predictions", help="JSON Lines, as `localize` or `verify` writes")
    add_gold_arguments(parser)
    parser.add_argument("--output", type=Path, help=".json or .jsonl for scores; .html for a page with the mistakes")


def run(args: argparse.Namespace) -> None:
    from claim_localization.corpora._gold import measure_files
    from claim_localization.evaluation import analysis, results

    check_options(args, [args.predictions], (".json", ".jsonl", ".html"))
    (result,), split = measure_files([args.predictions], args.corpus, args.split, args.data_dir, args.task)
    summary = (
        {"corpus": args.corpus, "split": split} | results.summarize(result, args.seed) | analysis.breakdown(result)
    )
    as_page = args.output and args.output.suffix.lower() == ".html"
    write(args.output, analysis.page(result, summary) if as_page else summary)
