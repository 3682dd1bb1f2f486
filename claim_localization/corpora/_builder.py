"""The `datasets` builder that every corpus extends, and the features that they share."""

import hashlib
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal

import datasets
from datasets import List, Value

from claim_localization import __version__
from claim_localization.corpora._download import Origin
from claim_localization.corpora._rows import Row
from claim_localization.errors import InputError

STRING, INTEGER = Value("string"), Value("int64")
SHARED_FEATURES = {
    "id": STRING,
    "title": STRING,
    "text": STRING,
    "sentences": List({"start": INTEGER, "end": INTEGER}),
    "claim": STRING,
    "labels": List(STRING),
    "evidence": List({"start": INTEGER, "end": INTEGER, "label": STRING, "group": INTEGER}),
}


def configs(descriptions: dict[str, str]) -> list[datasets.BuilderConfig]:
    return [datasets.BuilderConfig(name=name, description=about) for name, about in descriptions.items()]


class CorpusBuilder(datasets.GeneratorBasedBuilder):
    """A corpus fills in the class attributes and `read_splits`. Its first config is its default."""

    TITLE: ClassVar[str]
    DESCRIPTION: ClassVar[str]
    HOMEPAGE: ClassVar[str]
    CITATION: ClassVar[str]
    LICENSE: ClassVar[tuple[str, ...]]  # The Hub's identifiers.
    TERMS: ClassVar[str]
    SHAREABLE: ClassVar[Literal["all", "without texts", "nothing"]]  # What the terms let `publish` make public.
    ORIGIN: ClassVar[Origin]
    FOLDERS: ClassVar[tuple[str, ...]]  # Where, below `data_dir`, the corpus's own folder may lie.
    MARKERS: ClassVar[tuple[str, ...]]  # That folder is known by holding one of these.

    def __init__(self, config_name: str | None = None, data_dir: str | Path | None = None, **options: Any) -> None:
        names = [config.name for config in self.BUILDER_CONFIGS]
        if config_name is not None and config_name not in names:
            raise InputError(f"{self.TITLE} has no config {config_name!r}; choose from {', '.join(names)}")
        self.local = None if data_dir is None else self._find(Path(data_dir).expanduser())
        super().__init__(config_name=config_name or names[0], hash=self._fingerprint(), **options)

    @abstractmethod
    def read_splits(self) -> dict[str, list[Row]]:
        """The rows of each split of `self.config`."""

    def own_features(self) -> dict[str, Any]:
        return {}

    def has_files(self) -> bool:
        """Whether the source holds this config's files; a local copy may be partial."""
        return True

    def extra_files(self) -> dict[str, list[Row]]:
        """JSON Lines files to put beside the card."""
        return {}

    def source(self) -> Path:
        return self.local or self.download(self.ORIGIN)

    @staticmethod
    def download(origin: Origin) -> Path:
        return origin.download(Path(datasets.config.HF_DATASETS_CACHE) / "claim_localization_downloads")

    def _find(self, data_dir: Path) -> Path:
        if not data_dir.is_dir():
            raise InputError(f"{data_dir}: no such folder")
        for folder in (data_dir / name for name in ("", *self.FOLDERS)):
            if any((folder / marker).exists() for marker in self.MARKERS):
                return folder
        wanted = " or ".join(self.MARKERS)
        raise InputError(f"{data_dir}: no copy of {self.TITLE}; expected {wanted} there or in {self.FOLDERS[0]}/")

    def _fingerprint(self) -> str:
        """`datasets` keys its cache by this, and would otherwise ignore edits to the source files."""
        digest = hashlib.sha256(f"{__version__} {self.ORIGIN}".encode())
        for path in sorted(self.local.rglob("*")) if self.local else ():
            if path.suffix in (".json", ".jsonl", ".tsv", ".txt") and path.is_file():
                digest.update(bytes(path) + path.read_bytes())
        return digest.hexdigest()[:16]

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            description=self.DESCRIPTION,
            features=datasets.Features(SHARED_FEATURES | self.own_features()),
            homepage=self.HOMEPAGE,
            license=self.TERMS,
            citation=self.CITATION,
        )

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        # Reading happens here because `datasets` hides any error in `_generate_examples` behind one of its own.
        splits = self.read_splits()
        if empty := [split for split, rows in splits.items() if not rows]:
            raise InputError(f"{self.source()}: no records for the {empty[0]} split of config {self.config.name}")
        return [datasets.SplitGenerator(name=split, gen_kwargs={"rows": tuple(rows)}) for split, rows in splits.items()]

    def _generate_examples(self, rows: tuple[Row, ...]) -> Iterator[tuple[int, Row]]:
        yield from enumerate(rows)
