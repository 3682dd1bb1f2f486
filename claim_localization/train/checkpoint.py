"""A run's state in one safetensors file, which is replaced whole. Nothing is pickled."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from claim_localization.errors import InputError
from claim_localization.files import atomic

FORMAT_VERSION = 1
Weights = dict[str, torch.Tensor]


@dataclass
class Progress:
    """`run` identifies the recipe and data. `scores` has the validation score of each finished epoch."""

    run: str
    step: int = 0
    scores: list[float] = field(default_factory=list)
    format_version: int = FORMAT_VERSION


def save(path: Path, progress: Progress, weights: Weights, best: Weights, optimizer: torch.optim.Optimizer) -> None:
    parts = {"weights": weights, "best": best} | optimizer.state_dict()["state"]
    tensors = {f"{part}/{name}": value.detach().cpu() for part, named in parts.items() for name, value in named.items()}
    with atomic(path) as draft:
        save_file(tensors, draft, {"progress": json.dumps(asdict(progress))})


def restore(path: Path, run: str, weights: Weights, optimizer: torch.optim.Optimizer) -> tuple[Progress, Weights]:
    """Put the stored state into `weights` and `optimizer`; return the progress and the best weights so far."""
    try:
        with safe_open(path, "pt") as file:
            stored = json.loads(file.metadata()["progress"])
    except SafetensorError as error:
        raise InputError(f"{path}: not a checkpoint ({error}); delete it to start again") from None
    if stored["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later release; upgrade claim-localization")
    if stored["run"] != run:
        raise InputError(f"{path} is from a run with other settings or data; delete it, or choose another output")
    parts: dict[str, Weights] = {}
    for key, value in load_file(path).items():
        part, name = key.split("/", 1)
        parts.setdefault(part, {})[name] = value.clone()
    for name, value in parts.pop("weights").items():
        weights[name].data.copy_(value)
    best = parts.pop("best", {})
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(index): state for index, state in parts.items()}})
    return Progress(**stored), best
