"""Gives freed memory back to the system.

glibc keeps what a gradient pass frees, in pieces that the next pass, of another length, cannot all reuse. Over a few
hundred abstracts that adds more than a gigabyte.
"""

import ctypes
import sys

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def trim() -> None:
    if _TRIM is not None:
        _TRIM(0)
