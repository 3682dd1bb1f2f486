"""Defers one import until another module has been imported."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


class _Watcher:
    """An import finder that finds `trigger` as usual, and imports `follower` once that has run."""

    def __init__(self, trigger: str, follower: str) -> None:
        self.trigger, self.follower = trigger, follower

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name == self.trigger else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_follow(module: ModuleType) -> None:
            execute(module)
            import_module(self.follower)

        spec.loader.exec_module = execute_and_follow  # type: ignore[method-assign]
        return spec


def import_after(trigger: str, follower: str) -> None:
    """Import `follower` as soon as `trigger` has been imported, which may be now."""
    if trigger in sys.modules:
        import_module(follower)
    else:
        sys.meta_path.insert(0, _Watcher(trigger, follower))
