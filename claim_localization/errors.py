"""The error that users can act on."""


class InputError(ValueError):
    """Bad input, a missing model or a limit passed. The message is one line that names the file, record and cause."""
