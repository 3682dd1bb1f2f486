"""Builds INAS for `datasets.load_dataset`: python dataset_scripts/inas.py --output DIR [--data-dir DIR]"""

import sys

from claim_localization.cli import main
from claim_localization.corpora.inas import Builder

__all__ = ["Builder"]

if __name__ == "__main__":
    sys.exit(main(["corpus", "inas", *sys.argv[1:]]))
