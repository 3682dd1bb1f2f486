"""Shows where a scientific abstract states a claim.

Importing the package registers the `claim-localization` task with `transformers.pipeline`. The names in `__all__`
are the public interface; every other module is internal.
"""

from importlib import import_module
from typing import Any

from claim_localization.lazy import import_after

__version__ = "0.1.0"

_HOMES = {
    "ClaimLocalizationPipeline": "localization",
    "EvidenceInjectionCollator": "train.injection",
    "InputError": "errors",
    "MaRC": "methods.marc",
    "Verifier": "verification",
    "load": "localization",
    "load_corpus": "corpora",
    "load_metric": "hub_metrics",
    "metric_path": "hub_metrics",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


# Importing the pipelines takes seconds, which commands that need no model should not pay.
import_after("transformers.pipelines", f"{__name__}.localization")
