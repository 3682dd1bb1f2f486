"""Retrain the bundled `claims-small` model: python training/claims_small.py --output FOLDER [--data-dir FOLDER].

Its settings are in claim_localization/train/settings.py; any flag of `claim-localization train` overrides them.
"""

import sys

from claim_localization.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", "claims-small", *sys.argv[1:]]))
