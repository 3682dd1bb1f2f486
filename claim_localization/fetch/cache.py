"""The services' answers on disk, one small file each, so that a run can be killed or repeated at no cost."""

import hashlib
import json
import os
import time
from dataclasses import dataclass
from pathlib import Path

from claim_localization.files import atomic

_VERSION = "v1"  # A folder of its own for each format, so that no version reads another's.
MISS_SECONDS = 30 * 24 * 3600  # Services gain abstracts, so "none" is asked again in time.


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "claim-localization", "abstracts")


@dataclass(frozen=True)
class Cache:
    folder: Path

    def _path(self, key: str) -> Path:
        return self.folder / _VERSION / f"{hashlib.sha256(key.encode()).hexdigest()}.json"

    def get(self, key: str) -> str | None:
        """The abstract, "" if the service had none, or None if it must be asked."""
        path = self._path(key)
        try:
            abstract = json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        is_fresh = abstract or time.time() - path.stat().st_mtime < MISS_SECONDS
        return abstract if is_fresh and isinstance(abstract, str) else None

    def put(self, key: str, abstract: str) -> None:
        with atomic(self._path(key)) as draft:
            draft.write_text(json.dumps(abstract), encoding="ascii")
