"""Finds the modules of a folder by file name, so that adding a method, format, corpus or command edits no list."""

import pkgutil
from importlib import import_module
from pathlib import Path
from types import ModuleType

from claim_localization.errors import InputError


def names(folder: str) -> list[str]:
    """The public modules of a subpackage, found without importing it."""
    found = pkgutil.iter_modules([str(Path(__file__).parent.joinpath(*folder.split(".")))])
    return sorted(module.name for module in found if not module.name.startswith("_"))


def module(folder: str, name: str, kind: str) -> ModuleType:
    """Import one of `names(folder)`. `kind` is what an error calls it, such as "method"."""
    if name not in names(folder):
        raise InputError(f"unknown {kind} {name!r}; choose from {', '.join(names(folder))}")
    return import_module(f"{__package__}.{folder}.{name}")
