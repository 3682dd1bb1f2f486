import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora and exports."""
    folder = os.environ.get("CLAIM_LOCALIZATION_TEST_DATA")
    if not folder:
        pytest.skip("needs the real corpora: set CLAIM_LOCALIZATION_TEST_DATA")
    return Path(folder).resolve()
