"""The corpora: one module each, whose `Builder` gives rows in the shared features. `datasets` loads on first use."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datasets import DatasetDict


def load_corpus(name: str, config: str | None = None, data_dir: str | Path | None = None) -> "DatasetDict":
    """Build one config of a corpus and open it with `datasets.load_dataset`.

    The files are downloaded from their origin, unless `data_dir` names the corpus's folder or the folder above it.
    """
    from datasets import load_dataset

    from claim_localization.corpora._export import export_corpus, quietly

    with TemporaryDirectory() as scratch, quietly():
        folder = Path(scratch) / name
        (built,) = export_corpus(name, folder, data_dir, [config])
        return load_dataset(str(folder), built)
