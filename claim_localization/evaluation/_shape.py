"""Says which record of a user's file has the wrong shape."""

from collections.abc import Iterator
from contextlib import contextmanager

from claim_localization.errors import InputError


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
