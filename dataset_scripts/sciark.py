"""Builds SciARK for `datasets.load_dataset`: python dataset_scripts/sciark.py --output DIR [--data-dir DIR]"""

import sys

from claim_localization.cli import main
from claim_localization.corpora.sciark import Builder

__all__ = ["Builder"]

if __name__ == "__main__":
    sys.exit(main(["corpus", "sciark", *sys.argv[1:]]))
