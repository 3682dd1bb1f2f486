"""Downloads a corpus's archive once, and keeps the files that its builder reads."""

import gzip
import hashlib
import shutil
import tarfile
import zlib
from dataclasses import dataclass
from fnmatch import fnmatch
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import IO, Self
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from tqdm import tqdm

from claim_localization.errors import InputError
from claim_localization.files import atomic

TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Origin:
    """A `.tar.gz` with one top folder. Of the files in `folder` below that, those that match `patterns` are kept."""

    url: str
    folder: str
    patterns: tuple[str, ...]

    @classmethod
    def github(cls, repository: str, commit: str, folder: str, *patterns: str) -> Self:
        return cls(f"https://github.com/{repository}/archive/{commit}.tar.gz", folder, patterns)

    def download(self, cache: Path) -> Path:
        """The folder of kept files. It appears only once the whole archive has arrived and passed its checksum."""
        target = cache / hashlib.sha256(repr(self).encode()).hexdigest()[:16]
        if target.is_dir():
            return target
        try:
            with urlopen(self.url, timeout=TIMEOUT_SECONDS) as response, atomic(target) as draft:
                bar = tqdm.wrapattr(response, "read", total=response.length, desc="Downloading", disable=None)
                with bar as body, gzip.GzipFile(fileobj=body) as archive:
                    self._extract(archive, draft)  # type: ignore[arg-type]
        except HTTPError as error:
            cause = f"the server answered {error.code} {error.reason}"
        except (EOFError, HTTPException, ConnectionError, TimeoutError):
            cause = "the transfer was cut off"
        except (tarfile.TarError, gzip.BadGzipFile, zlib.error):
            cause = "the download is not a whole .tar.gz archive"
        except URLError as error:
            cause = f"the server cannot be reached ({error.reason})"
        else:
            return target
        raise InputError(f"{self.url}: {cause}; try again, or give a local copy as data_dir (--data-dir)")

    def _extract(self, archive: IO[bytes], target: Path) -> None:
        kept = []
        with tarfile.open(fileobj=archive, mode="r|") as members:
            for member in members:
                path = PurePosixPath(*PurePosixPath(member.name).parts[1:])
                if not member.isfile() or ".." in path.parts or not path.is_relative_to(self.folder):
                    continue
                name = path.relative_to(self.folder).as_posix()
                if any(fnmatch(name, pattern) for pattern in self.patterns) and (source := members.extractfile(member)):
                    (target / name).parent.mkdir(parents=True, exist_ok=True)
                    with (target / name).open("wb") as file:
                        shutil.copyfileobj(source, file)
                    kept.append(name)
        while archive.read(1 << 20):  # gzip checks its length and checksum only at the very end.
            pass
        for pattern in self.patterns:
            if not any(fnmatch(name, pattern) for name in kept):
                raise InputError(f"{self.url}: the archive has no {PurePosixPath(self.folder, pattern)}")
