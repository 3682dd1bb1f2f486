"""Packs the installed package back into a wheel, which needs no checkout, build tool or network."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from claim_localization import __version__
from claim_localization.errors import InputError

WHEEL_NAME = f"claim_localization-{__version__}-py3-none-any.whl"
_INFO = f"claim_localization-{__version__}.dist-info"
_PACKAGE = Path(__file__).resolve().parent.parent


def _metadata() -> dict[str, str]:
    try:
        installed = distribution("claim-localization")
    except PackageNotFoundError:
        raise InputError("claim-localization is not installed, so no wheel can be made; give --package-url") from None
    if installed.version != __version__:
        raise InputError(f"version {__version__} is installed as {installed.version}; reinstall, or give --package-url")
    licence = _PACKAGE.parent / "LICENSE"  # Where an editable install keeps it.
    files = {
        "METADATA": installed.read_text("METADATA") or installed.read_text("PKG-INFO"),
        "entry_points.txt": installed.read_text("entry_points.txt"),
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or (licence.is_file() and licence.read_text()),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: claim-localization\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    return {f"{_INFO}/{name}": text for name, text in files.items() if text}


def _members() -> Iterator[tuple[str, bytes]]:
    for path in sorted(_PACKAGE.rglob("*")):
        name = path.relative_to(_PACKAGE.parent)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
            yield name.as_posix(), path.read_bytes()
    yield from ((name, text.encode()) for name, text in _metadata().items())


def write_wheel(folder: Path) -> Path:
    """The same installation always gives the same bytes, so the Hub need not store the wheel twice."""
    record = []
    with ZipFile(folder / WHEEL_NAME, "w") as wheel:

        def add(name: str, data: bytes) -> None:
            member = ZipInfo(name)
            member.external_attr = 0o100644 << 16
            wheel.writestr(member, data, ZIP_STORED if name.endswith(".safetensors") else ZIP_DEFLATED)

        for name, data in _members():
            add(name, data)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            record.append(f"{name},sha256={digest},{len(data)}\n")
        add(f"{_INFO}/RECORD", "".join([*record, f"{_INFO}/RECORD,,\n"]).encode())
    return folder / WHEEL_NAME
