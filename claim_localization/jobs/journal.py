"""`OUTPUT.partial`: a job's results so far, from which `--resume` goes on.

Its first line holds the format's version and the job's settings, and each later line one record's result.
"""

import json
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import IO, Any

from claim_localization.errors import InputError

logger = logging.getLogger(__name__)
VERSION = 1


def digest(value: Any) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=12).hexdigest()


def whole_lines(file: IO[bytes]) -> Iterator[dict[str, Any]]:
    """The objects up to the first line that a kill or a full disk cut short, where it leaves the file's position."""
    while line := file.readline():
        try:
            value = json.loads(line) if line.endswith(b"\n") else None
        except ValueError:
            value = None
        if not isinstance(value, dict):
            file.seek(-len(line), os.SEEK_CUR)
            return
        yield value


class Journal:
    def __init__(self, path: Path, file: IO[bytes], settings: dict[str, Any]) -> None:
        self.path, self._file, self._settings = path, file, json.loads(json.dumps(settings))
        self._keep = 0  # Bytes. What lies past them is dropped by the first `add`, so a false start costs nothing.

    @property
    def is_empty(self) -> bool:
        return os.fstat(self._file.fileno()).st_size == 0

    def resume(self, inputs: Iterable[Any]) -> int:
        """How many of `inputs` are done, having checked that the journal is this job's."""
        self._file.seek(0)
        lines, done, inputs = whole_lines(self._file), 0, iter(inputs)
        if (head := next(lines, None)) is None:
            return 0
        if head.get("version") != VERSION:
            raise InputError(f"{self.path}: has format {head.get('version')}, and this release reads {VERSION}")
        for name, value in self._settings.items():
            if (was := head.get("settings", {}).get(name)) != value:
                raise InputError(f"{self.path}: was begun with {name} {was!r}; give the same, or leave out --resume")
        for done, line in enumerate(lines, 1):
            if line.get("input") != digest(next(inputs, None)):
                raise InputError(f"{self.path}: record {done} has changed since it was begun; leave out --resume")
        self._keep = self._file.tell()
        return done

    def add(self, given: Any, result: Any) -> None:
        self._file.truncate(self._keep)
        lines = [{"version": VERSION, "settings": self._settings}] * (not self._keep)
        self._keep += self._file.write(
            b"".join(json.dumps(line).encode() + b"\n" for line in [*lines, {"input": digest(given), "result": result}])
        )
        self._file.flush()

    def clear(self) -> None:
        self._keep = self._file.truncate(0)

    def results(self) -> Iterator[Any]:
        self._file.seek(0)
        return (line["result"] for line in whole_lines(self._file) if "result" in line)


@contextmanager
def kept_for(output: str, settings: dict[str, Any]) -> Iterator[Journal]:
    """The journal beside `output`. It is removed when the block succeeds, and stays when it does not."""
    path = Path(f"{output}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"{output}: another job is writing it") from None
            except OSError:  # Some network disks have no locks.
                logger.debug("%s cannot be locked", path)
        journal = Journal(path, file, settings)
        try:
            yield journal
        except BaseException:
            if journal.is_empty:
                file.close()
                path.unlink()
            raise
    path.unlink()
