"""Builds SciFact for `datasets.load_dataset`: python dataset_scripts/scifact.py --output DIR [--data-dir DIR]"""

import sys

from claim_localization.cli import main
from claim_localization.corpora.scifact import Builder

__all__ = ["Builder"]

if __name__ == "__main__":
    sys.exit(main(["corpus", "scifact", *sys.argv[1:]]))
