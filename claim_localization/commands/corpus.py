"""Write a corpus as a dataset repository: Parquet files and a card, for datasets.load_dataset."""

import argparse
import logging

from claim_localization import registry

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=registry.names("corpora"))
    parser.add_argument("--output", metavar="DIR", required=True, help="a new or empty folder, or an earlier export")
    parser.add_argument("--data-dir", metavar="DIR", help="a local copy of the corpus, instead of a download")


def run(args: argparse.Namespace) -> None:
    from claim_localization.corpora._export import export_corpus

    configs = export_corpus(args.name, args.output, args.data_dir)
    logger.info("Wrote %s, with configs %s", args.output, ", ".join(configs))
