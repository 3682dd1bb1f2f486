"""One input file: its name in messages, its encoding, and its bad records."""

import codecs
import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TextIO

from claim_localization.errors import InputError

logger = logging.getLogger(__name__)

MB = 2**20
MAX_FILE_BYTES = 4096 * MB
MAX_WHOLE_BYTES = 256 * MB  # For the formats that cannot be read a record at a time.
MAX_RECORD_CHARACTERS = 16 * MB
_HEAD = MB // 4

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_MIXED = "claim_localization.windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


def _oddities(text: str) -> int:
    """Accented capitals inside words and unassigned bytes: what the wrong Western code page leaves behind."""
    return sum(letter.isupper() for letter in re.findall("(?<=[a-z])[^\0-\x7f]", text)) + text.count("\ufffd")


codecs.register_error(_MIXED, _as_windows_1252)


@dataclass
class Source:
    """`columns` maps a role, such as "abstract", to the field that the user named for it. See `skip` for `strict`."""

    path: Path
    name: str
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    held: list[str] | None = field(default_factory=list)
    strict: bool = False

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @cached_property
    def magic(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(1024)

    @cached_property
    def head(self) -> str:
        """The start of the text, to tell the format from."""
        with self.open() as file:
            return file.read(_HEAD).lstrip("\ufeff")

    def limit(self, most: int, size: int | None = None) -> None:
        if (self.path.stat().st_size if size is None else size) > most:
            raise InputError(f"{self.name}: holds more than the limit of {most // MB:,} MB; split it")

    def warn(self, where: str, cause: str) -> None:
        """Name a bad record. Warnings wait for a good one, so that a file with none gets one line and no more."""
        if self.held is None:
            logger.warning("%s, %s: %s", self.name, where, cause)
        elif len(self.held) < 10_000:
            self.held.append(f"{where}: {cause}")
        else:
            raise self.unreadable()

    def skip(self, where: str, cause: str) -> None:
        """Pass over a damaged record, unless the file is of no use without all of them."""
        if self.strict:
            raise InputError(f"{self.name}, {where}: {cause}")
        self.warn(where, f"{cause}; skipped")

    def release(self) -> None:
        held, self.held = self.held, None
        for warning in held or ():
            logger.warning("%s, %s", self.name, warning)

    def unreadable(self) -> InputError:
        causes = (
            f" ({cause.removesuffix('; skipped')})" for cause in self.held or () if not cause.startswith("encoding")
        )
        return InputError(f"{self.name}: no readable record{next(causes, '')}")

    def open(self) -> TextIO:
        return self.path.open(encoding=self._codec[0], errors=self._codec[1])

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines. Files that were joined end to end have a byte-order mark at each seam, which is dropped."""
        with self.open() as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_RECORD_CHARACTERS + 1), ""), 1):
                self.limit_record(number, len(line))
                yield number, line.lstrip("\ufeff")

    def limit_record(self, line: int, characters: int) -> None:
        if characters > MAX_RECORD_CHARACTERS:
            raise InputError(f"{self.name}, line {line}: over the limit of {MAX_RECORD_CHARACTERS // MB} MB a record")

    def whole(self) -> str:
        self.limit(MAX_WHOLE_BYTES)
        with self.open() as file:
            return file.read().lstrip("\ufeff")

    @cached_property
    def _codec(self) -> tuple[str, str]:
        if self.encoding:
            try:
                b"\0\0\0\0".decode(self.encoding)
            except LookupError:
                raise InputError(f"unknown encoding {self.encoding!r}") from None
            return self.encoding, "strict"
        for mark, encoding in _MARKS.items():
            if self.magic.startswith(mark):
                return encoding, "strict"
        for encoding, high_bytes in (("utf-16-le", self.magic[1::2]), ("utf-16-be", self.magic[::2])):
            if high_bytes.count(0) > 0.4 * len(self.magic) > self.magic.count(0) - high_bytes.count(0):
                return encoding, "strict"
        controls = len(re.findall(rb"[\x00-\x08]", self.magic))
        if controls > max(2, len(self.magic) / 100) or self.magic.startswith((b"%PDF", b"{\\rtf", b"\x1f\x8b")):
            raise InputError(f"{self.name}: not text or a workbook; unpack it, or export the records as RIS or CSV")
        return self._guess()

    def _guess(self) -> tuple[str, str]:
        sample = b""
        with self.path.open("rb") as file:
            while len(sample) < _HEAD and (block := file.read(_HEAD) + file.readline(_HEAD)):
                try:
                    codecs.utf_8_decode(block.lstrip(bytes(range(0x80, 0xC0))), "strict", False)
                except UnicodeDecodeError:
                    sample += b"\n".join(line for line in block.splitlines() if not line.isascii())
        if not sample:
            return "utf-8", _MIXED
        # Detectors confuse the Western code pages on mostly English text, so one is asked only about other scripts,
        # whose bytes come in runs. Otherwise UTF-8 is kept where it is valid, as pasted-together files mix the two.
        stray = re.findall("[\udc80-\udcff]+", sample.decode("utf-8", "surrogateescape"))
        is_mixed = not sample.decode("utf-8", "ignore").isascii()
        if sum(map(len, stray)) > max(20, 1.5 * len(stray)):
            from charset_normalizer import from_bytes

            if best := from_bytes(sample).best():
                logger.warning("%s: read as %s; if letters look wrong, give --encoding", self.name, best.encoding)
                return best.encoding, "strict"
        if _oddities(sample.decode("mac_roman")) < _oddities(sample.decode("cp1252", "replace")) and not is_mixed:
            self.warn("encoding", "not UTF-8, so read as Mac Roman; if letters look wrong, give --encoding")
            return "mac_roman", "strict"
        self.warn("encoding", "not UTF-8, so read as Windows-1252; if letters look wrong, give --encoding")
        return "utf-8", _MIXED
