"""An index on disk: reused while it fits its corpus, and built again when it does not."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from claim_localization.errors import InputError
from claim_localization.files import atomic

logger = logging.getLogger(__name__)

# Raise this whenever a ranker's terms, weights or files change, so that older indexes are built again.
FORMAT_VERSION = 1
MANIFEST = "index.json"


class Saveable(Protocol):
    def save(self, folder: Path) -> None: ...


Stored = TypeVar("Stored", bound=Saveable)


def _fingerprint(texts: Sequence[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest())
    return digest.hexdigest()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        manifest = None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format_version"), int):
        raise InputError(f"{folder}: not an index, for it has no readable {MANIFEST}; delete it or use another folder")
    return manifest


def _fault(folder: Path, fingerprint: str) -> str | None:
    """Why the index cannot be used, if it cannot."""
    manifest = _manifest(folder)
    version, files = manifest["format_version"], manifest.get("files")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder}: the index has format {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade claim-localization or use another folder"
        )
    if version < FORMAT_VERSION:
        return "the index has an older format"
    if manifest.get("corpus") != fingerprint:
        return "the corpus has changed"
    present = _files(folder)
    if not isinstance(files, dict) or not files or any(present.get(name) != value for name, value in files.items()):
        return "the index is damaged"
    return None


def _files(folder: Path) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): _checksum(path) for path in folder.rglob("*") if path.is_file()}


def load_or_build(
    folder: Path, texts: Sequence[str], load: Callable[[Path], Stored], build: Callable[[], Stored]
) -> Stored:
    fingerprint = _fingerprint(texts)
    if folder.parent.is_file():
        raise InputError(f"{folder.parent}: an index needs a folder, and this is a file")
    if folder.exists():
        if not (fault := _fault(folder, fingerprint)):
            return load(folder)
        logger.warning("%s: %s, so it is being indexed again", folder, fault)
    ranker = build()
    with atomic(folder) as draft:
        draft.mkdir()
        ranker.save(draft)
        manifest = {"format_version": FORMAT_VERSION, "corpus": fingerprint, "files": _files(draft)}
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=2))
    return ranker
