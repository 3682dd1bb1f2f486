"""Where only an encoder's last layers learn, the others give the same states in every epoch, and are run once."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm

from claim_localization.classifier import Classifier
from claim_localization.encoding import Window, batches
from claim_localization.errors import InputError

States = dict[bytes, torch.Tensor]  # by a window's token ids, [tokens, width]
_MAX_BYTES = 2**31  # Windows past this are run whole each time.


def _stack(backbone: Any) -> tuple[nn.Module, str]:
    """The module that holds the encoder's layers, and the name that it holds them under."""
    for parent in backbone.base_model.modules():
        for name, child in parent.named_children():
            if isinstance(child, nn.ModuleList) and len(child) == backbone.config.num_hidden_layers:
                return parent, name
    raise InputError("top_layers needs an encoder that is a stack of separate layers")


def last_layers(backbone: Any, count: int) -> nn.ModuleList:
    return getattr(*_stack(backbone))[-count:]


def remember(classifier: Classifier, windows: Sequence[Window], count: int, states: States) -> None:
    """Add to `states` what the last `count` layers are given for each window."""
    new = list({key: w for w in windows if (key := w.ids.tobytes()) not in states}.values())
    size, model = sum(state.nbytes for state in states.values()), classifier.model
    with classifier.frozen():
        for batch in tqdm(list(batches(new, classifier.forward_budget)), "Lower layers", delay=2, disable=None):
            if size > _MAX_BYTES:
                break
            inputs, _ = classifier.encoder.pad([new[index] for index in batch], model.device)
            given = model.backbone(**inputs, output_hidden_states=True).hidden_states[:-1][-count:][0]
            for index, row in zip(batch, given, strict=True):
                states[new[index].ids.tobytes()] = state = row[: len(new[index])].to("cpu", copy=True)
                size += state.nbytes


def skip(backbone: Any, count: int, states: States) -> None:
    """From now on, a batch whose rows are all in `states` starts at the last `count` layers."""
    parent, name = _stack(backbone)
    layers, found = getattr(parent, name), []

    def look_up(_: nn.Module, args: tuple, inputs: dict[str, torch.Tensor]) -> None:
        rows = zip(inputs["input_ids"].cpu(), inputs["attention_mask"].cpu(), strict=True)
        keys = [ids[present.bool()].numpy().tobytes() for ids, present in rows]
        if all(key in states for key in keys):
            found.append(pad_sequence([states[key] for key in keys], batch_first=True))
            setattr(parent, name, layers[-count:])

    def hand_over(_: nn.Module, args: tuple) -> tuple | None:
        return (found.pop().to(args[0]), *args[1:]) if found else None

    backbone.register_forward_pre_hook(look_up, with_kwargs=True)
    layers[-count:][0].register_forward_pre_hook(hand_over)
    backbone.register_forward_hook(lambda *_: setattr(parent, name, layers), always_call=True)
