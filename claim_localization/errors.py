"""The error that users can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input, a missing model or a limit passed. The message is one line that names the file, record and cause."""


@contextmanager
def reading(where: object) -> Iterator[None]:
    """Turn a record of the wrong shape into an `InputError` that starts with `where`."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{where}: no field {error}") from None
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"{where}: not in the expected shape ({error})") from None
