"""Runs a builder and writes a dataset repository: Parquet files and the card that lists them."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets
from huggingface_hub import DatasetCardData

from claim_localization import registry
from claim_localization.corpora._builder import CorpusBuilder
from claim_localization.errors import InputError
from claim_localization.files import atomic, read_jsonl, write_jsonl

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST = ".claim-localization.json"

CARD = """---
{metadata}
---

# {builder.TITLE}

{builder.DESCRIPTION}

Source: <{builder.HOMEPAGE}>. Converted by `claim-localization corpus {name}`.

## Configs and splits

Open one with `datasets.load_dataset(folder_or_repository, config)`. The first is the default.

| Config | Rows | What it holds |
|---|---|---|
{table}

## Features

Offsets are half-open and count code points of `text`. Null means "not annotated"; an empty list, "annotated, empty".

| Feature | Holds |
|---|---|
| `id`, `title`, `text` | Strings |
| `sentences` | `start` and `end` of each sentence |
| `claim` | The claim that the row is about, if any |
| `labels` | Labels of the whole text |
| `evidence` | `start`, `end`, `label` and `group` of each annotated span |

## Licence

{builder.TERMS}

## Citation

```bibtex
{builder.CITATION}
```
"""


@contextmanager
def quietly() -> Iterator[None]:
    """Hide the progress bars of `datasets`, which would draw several for each split that takes a blink to write."""
    shown = datasets.is_progress_bar_enabled()
    datasets.disable_progress_bars()
    try:
        yield
    finally:
        if shown:
            datasets.enable_progress_bars()


def read_manifest(folder: Path) -> dict[str, Any]:
    """The `corpus` and the `files` that `export_corpus` wrote to `folder`: None and none if it wrote nothing there."""
    if not (folder / MANIFEST).is_file():
        return {"corpus": None, "files": []}
    manifest = next(read_jsonl(folder / MANIFEST), {})
    if manifest.get("version") != FORMAT_VERSION:
        raise InputError(f"{folder}: format {manifest.get('version')} needs a newer claim-localization")
    return manifest


def _check_replaceable(output: Path) -> None:
    if not output.exists():
        return
    if not output.is_dir():
        raise InputError(f"{output}: is a file; give a new or empty folder")
    own = read_manifest(output)["files"]
    files = (path.relative_to(output).as_posix() for path in sorted(output.rglob("*")) if not path.is_dir())
    if other := [file for file in files if file not in own]:
        raise InputError(f"{output}: holds {other[0]}, which an export would delete; give a new or empty folder")


def _write_config(builder: CorpusBuilder, folder: Path) -> tuple[dict[str, Any], str]:
    """Write one config's Parquet files. Returns its entry in the card's metadata, and its line in the card's table."""
    try:
        builder.download_and_prepare()
    except datasets.exceptions.DatasetGenerationError as error:
        where = f"{builder.source()}, config {builder.config.name}"
        raise InputError(f"{where}: a record does not fit the features ({error.__cause__})") from None
    config, files, sizes = builder.config, [], []
    for split, rows in builder.as_dataset(in_memory=True).items():
        path = folder / config.name / f"{split}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        rows.to_parquet(path)
        # `load_dataset` keys its cache by file names, not by contents, so changed rows need a changed name.
        path = path.rename(path.with_stem(f"{split}-{hashlib.sha256(path.read_bytes()).hexdigest()[:16]}"))
        files.append({"split": str(split), "path": path.relative_to(folder).as_posix()})
        sizes.append(f"{split} {len(rows):,}")
    entry = {"config_name": config.name, "data_files": files}
    return entry, f"| `{config.name}` | {', '.join(sizes)} | {config.description} |"


def _card(name: str, builder: CorpusBuilder, entries: Sequence[dict[str, Any]], lines: Sequence[str]) -> str:
    metadata = DatasetCardData(
        pretty_name=builder.TITLE,
        language=["en"],
        license=list(builder.LICENSE),
        task_categories=["text-classification"],
        configs=[entries[0] | {"default": True}, *entries[1:]],
    )
    return CARD.format(metadata=metadata.to_yaml(), builder=builder, name=name, table="\n".join(lines))


def export_corpus(
    name: str, output: str | Path, data_dir: str | Path | None = None, configs: Sequence[str | None] | None = None
) -> list[str]:
    """Write `configs`, or all that the source has files for, to `output`, whole or not at all. Returns their names."""
    builder_class, output = registry.module("corpora", name, "corpus").Builder, Path(output)
    _check_replaceable(output)
    with TemporaryDirectory() as cache, quietly(), atomic(output) as draft:
        wanted = configs or [config.name for config in builder_class.BUILDER_CONFIGS]
        builders = [builder_class(config, data_dir, cache_dir=cache) for config in wanted]
        if absent := ", ".join(builder.config.name for builder in builders if not builder.has_files()):
            problem = f"{builders[0].source()}: no files for {absent}"
            builders = [builder for builder in builders if builder.has_files()]
            if configs or not builders:
                raise InputError(problem)
            logger.warning("%s; exporting the other configs", problem)
        entries, lines = zip(*(_write_config(builder, draft) for builder in builders), strict=True)
        (draft / "README.md").write_text(_card(name, builders[0], entries, lines), "utf-8")
        for file, rows in builders[0].extra_files().items():
            write_jsonl(draft / file, rows)
        files = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
        write_jsonl(draft / MANIFEST, [{"version": FORMAT_VERSION, "corpus": name, "files": [MANIFEST, *files]}])
    return [builder.config.name for builder in builders]
