"""A corpus, by name or from a folder that `corpus` wrote, as far as its terms allow. It needs no package to load."""

import shutil
from pathlib import Path

from pyarrow import parquet

from claim_localization import registry
from claim_localization.corpora._export import export_corpus, read_manifest
from claim_localization.corpora._open import corpus_name
from claim_localization.errors import InputError
from claim_localization.publishing._target import Target

REPO_TYPE = "dataset"


def default_name(source: str) -> str:
    if name := corpus_name(source):
        return name
    raise InputError(
        f"{source}: neither a folder that `corpus` wrote, nor one of {', '.join(registry.names('corpora'))}"
    )


def _copy_export(source: Path, folder: Path) -> None:
    """Only what the export wrote, so that nothing that has since been put beside it is uploaded."""
    own = set(read_manifest(source)["files"])
    present = {path.relative_to(source).as_posix() for path in source.rglob("*")}
    if missing := own - present:
        raise InputError(f"{source}: {min(missing)} is missing; export the corpus again")
    for name in own:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, folder / name)


def _holds_text(folder: Path) -> bool:
    return any(
        any(parquet.read_table(file, columns=["text"])["text"].to_pylist()) for file in folder.rglob("*.parquet")
    )


def stage(source: str, folder: Path, target: Target, data_dir: str | None = None) -> None:
    name = default_name(source)
    builder = registry.module("corpora", name, "corpus").Builder
    if builder.SHAREABLE == "nothing" and not target.private:
        raise InputError(f"{builder.TITLE}: {builder.TERMS} --private uploads a copy for yourself.")
    if source == name:
        export_corpus(name, folder, data_dir)
    else:
        _copy_export(Path(source), folder)
    if builder.SHAREABLE == "without texts" and _holds_text(folder):
        raise InputError(f"{builder.TITLE}: {builder.TERMS} `publish corpus {name}`, with no --data-dir, has none.")
