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


@pytest.fixture(scope="session")
def toy_classifier(tmp_path_factory):
    """A folder with a single-label model: "present" where the text holds `toys.PLANTED`, else "absent"."""
    import toys

    model = toys.trained(["absent", "present"], [((), 0), ((toys.PLANTED,), 1)])
    return toys.save(tmp_path_factory.mktemp("classifier"), model)


@pytest.fixture(scope="session")
def toy_multi_label(tmp_path_factory):
    """A folder with a multi-label model: "drugs" for `toys.PLANTED`, "insects" for `toys.OTHER`."""
    import toys

    cases = [((), [0.0, 0.0]), ((toys.PLANTED,), [1.0, 0.0]), ((toys.OTHER,), [0.0, 1.0])]
    cases.append(((toys.PLANTED, toys.OTHER), [1.0, 1.0]))
    model = toys.trained(["drugs", "insects"], cases, problem_type="multi_label_classification")
    return toys.save(tmp_path_factory.mktemp("multi_label"), model)


@pytest.fixture(scope="session")
def toy_nli(tmp_path_factory):
    """A folder with an NLI model for `toys.CLAIM`: `toys.PLANTED` supports it, `toys.OPPOSITE` contradicts it."""
    import toys

    cases = [((), 0), ((toys.OPPOSITE,), 1), ((toys.PLANTED,), 2)]
    model = toys.trained(["neutral", "contradiction", "entailment"], cases, toys.CLAIM)
    return toys.save(tmp_path_factory.mktemp("nli"), model)


@pytest.fixture(scope="session")
def toy_encoder(tmp_path_factory):
    """A folder with an untrained encoder to train from."""
    import toys

    return toys.save(tmp_path_factory.mktemp("encoder"), toys.untrained(["a", "b"]).bert)
