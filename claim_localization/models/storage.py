"""Model folders: config.json and one safetensors file of heads, with either an adapter or the whole encoder."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import cached_file

from claim_localization.errors import InputError
from claim_localization.models.config import ClaimConfig
from claim_localization.pretrained import loading

WEIGHTS = "model.safetensors"
HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only")
_DOWN, _UP = ".lora_A.default.weight", ".lora_B.default.weight"


def _auto_class(config: ClaimConfig) -> Any:
    # A verdict comes from the encoder's own classifier, so that what an NLI model knows is kept.
    return AutoModelForSequenceClassification if config.kind == "pairs" else AutoModel


def load_base(config: ClaimConfig, **hub: Any) -> tuple[Any, Any]:
    """The public encoder that `config` names, and its tokenizer."""
    hub |= {"revision": config.base_revision}
    labels = {"num_labels": config.num_labels, "ignore_mismatched_sizes": True} if config.kind == "pairs" else {}
    with loading(config.base_model):
        backbone = _auto_class(config).from_pretrained(config.base_model, dtype=torch.float32, **labels, **hub)
        return backbone, AutoTokenizer.from_pretrained(config.base_model, **hub)


def load(build: Callable[..., Any], source: str, config: ClaimConfig, hub: dict[str, Any]) -> Any:
    if config.kind == "default":
        return build(config)
    if config.backbone:
        backbone = _auto_class(config).from_config(AutoConfig.for_model(**config.backbone), dtype=torch.float32)
        model = build(config, backbone, AutoTokenizer.from_pretrained(source, config=backbone.config, **hub))
    else:
        model = build(config, *load_base(config, **hub))
        if config.kind == "hypotheses":  # The public encoder is all there is.
            return model
    stored, weights = load_file(cached_file(source, WEIGHTS, **hub)), model.state_dict()
    for name in [name.removesuffix(_DOWN) for name in stored if name.endswith(_DOWN)]:
        update = stored.pop(name + _UP).float() @ stored.pop(name + _DOWN).float()
        weights[f"{name}.weight"] += config.adapter_scale * update  # Merged, an adapter costs nothing to run.
    missing, unexpected = model.load_state_dict(stored, strict=False)
    missing = [name for name in missing if name != "anchor" and (config.backbone or not name.startswith("backbone."))]
    if missing or unexpected:
        raise InputError(f"{source}: {WEIGHTS} does not fit config.json, at {[*missing, *unexpected][0]}")
    return model


def _write(folder: Path, config: dict[str, Any], weights: dict[str, torch.Tensor]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n", "utf-8")
    if weights:
        copies = {name: weight.detach().cpu().contiguous().clone() for name, weight in weights.items()}
        save_file(copies, folder / WEIGHTS, {"format": "pt"})
        shutil.copymode(folder / "config.json", folder / WEIGHTS)  # safetensors lets only the owner read its files.


def _settings(config: ClaimConfig) -> dict[str, Any]:
    return {key: value for key, value in json.loads(config.to_json_string(use_diff=False)).items() if key in _STORED}


_STORED = {
    *("format_version", "model_type", "kind", "base_model", "base_revision", "backbone", "adapter_scale"),
    *("head", "context", "phrases", "thresholds", "scale", "shift", "name_weight", "id2label"),
}


def save(model: Any, folder: Path) -> None:
    """Write a folder that needs no other model."""
    if model.backbone is None:
        return _write(folder, _settings(model.config), {})
    backbone = json.loads(model.backbone.config.to_json_string(use_diff=False))
    backbone.pop("_name_or_path", None)
    _write(folder, _settings(model.config) | {"backbone": backbone}, model.state_dict())
    model.tokenizer.save_pretrained(folder)
    return None


def save_adapter(model: Any, folder: Path) -> None:
    """Write only what was trained, the network in half precision; the encoder and tokenizer come from `base_model`."""
    trained = {name: weight.half() for name, weight in model.named_parameters() if weight.requires_grad}
    phrases = {name: weight for name, weight in model.named_buffers() if name.startswith("phrases.")}
    _write(folder, _settings(model.config) | {"backbone": None}, trained | phrases)
