import pytest

from claim_localization import formats


@pytest.fixture
def save(tmp_path):
    """Saves text or bytes under a name, byte for byte."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def read():
    """The rows that the `read` command would write."""

    def read(paths, **options):
        rows = map(formats.as_row, formats.read_documents(paths, **options))
        return [{key: value for key, value in row.items() if key != formats.ORIGINAL} for row in rows]

    return read
