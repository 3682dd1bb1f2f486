"""The metrics for `evaluate.load`. Each module is a loading script with one `evaluate.Metric` class, over `evaluation`.

`evaluate.load` copies a script elsewhere and takes the first concrete metric class in it, imported ones included. So
these modules import absolutely, and their base classes stay abstract.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from claim_localization import registry
from claim_localization.errors import InputError

if TYPE_CHECKING:
    from evaluate import Metric


def metric_path(name: str) -> str:
    """What to give `evaluate.load` for one of our metrics, from any folder and with no network."""
    if name not in (names := registry.names("hub_metrics")):
        raise InputError(f"unknown metric {name!r}; choose from {', '.join(names)}")
    return str(Path(__file__).resolve().with_name(f"{name}.py"))


def load_metric(name: str) -> "Metric":
    """Short for `evaluate.load(metric_path(name))`."""
    path = metric_path(name)
    import evaluate

    return evaluate.load(path)
