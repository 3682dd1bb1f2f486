"""Builds AbstRCT for `datasets.load_dataset`: python dataset_scripts/abstrct.py --output DIR [--data-dir DIR]"""

import sys

from claim_localization.cli import main
from claim_localization.corpora.abstrct import Builder

__all__ = ["Builder"]

if __name__ == "__main__":
    sys.exit(main(["corpus", "abstrct", *sys.argv[1:]]))
