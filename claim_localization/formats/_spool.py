"""A list kept on disk, so that a second pass over a stream costs no memory."""

import json
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any


class Spool:
    """JSON values, in the order they came."""

    def __init__(self, file: IO[bytes], values: Iterable[Any]) -> None:
        self._file, self._offsets = file, array("q")
        for value in values:
            self._offsets.append(file.tell())
            file.write(json.dumps(value).encode() + b"\n")

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, index: int) -> Any:
        self._file.seek(self._offsets[index])
        return json.loads(self._file.readline())

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


@contextmanager
def spooled(values: Iterable[Any]) -> Iterator[Spool]:
    with tempfile.TemporaryFile() as file:
        yield Spool(file, values)
