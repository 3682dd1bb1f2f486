"""Soft masks over tokens, for any architecture and without touching the model.

Each is a torch function mode: inside it, and in this thread alone, the operations that it names are altered.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

_SOFTMAX = (functional.softmax, torch.softmax, torch.Tensor.softmax)


class AttentionMask(TorchFunctionMode):
    """Adds log `keep` [batch, tokens] to the attention logits of each key, which at 0 is like deleting the token."""

    def __init__(self, keep: torch.Tensor) -> None:
        super().__init__()
        self.bias = (keep + 1e-9).log()[:, None, None, :]
        self.applied = False

    def _bias_for(self, tensor: torch.Tensor, key_axis: int) -> torch.Tensor | None:
        if tensor.dim() != 4 or (len(tensor), tensor.shape[key_axis]) != (len(self.bias), self.bias.shape[-1]):
            return None
        self.applied = True
        return self.bias.to(tensor.dtype)

    def __torch_function__(self, func: Callable, types: Any, args: tuple = (), kwargs: dict | None = None) -> Any:
        kwargs = dict(kwargs or {})
        if func in _SOFTMAX and (bias := self._bias_for(args[0], -1)) is not None:
            args = (args[0] + bias, *args[1:])
        elif func is functional.scaled_dot_product_attention and (bias := self._bias_for(args[1], -2)) is not None:
            query, given = args[0], args[3] if len(args) > 3 else kwargs.get("attn_mask")
            if kwargs.get("is_causal"):
                given = query.new_ones(query.shape[-2], bias.shape[-1], dtype=torch.bool).tril()
            if given is not None:
                bias = (
                    torch.where(given, bias, torch.finfo(bias.dtype).min) if given.dtype == torch.bool else given + bias
                )
            bias = bias.expand(-1, query.shape[1], query.shape[2], -1)
            args, kwargs = args[:3], kwargs | {"attn_mask": bias, "is_causal": False}
        return func(*args, **kwargs)


class EmbeddingMask(TorchFunctionMode):
    """Blends each word embedding towards that of the token `blank` as `keep` falls to 0, and adds `noise`."""

    def __init__(self, keep: torch.Tensor, table: torch.Tensor, blank: int, noise: torch.Tensor | None) -> None:
        super().__init__()
        self.keep, self.table, self.blank, self.noise = keep[..., None].to(table.dtype), table, blank, noise

    def __torch_function__(self, func: Callable, types: Any, args: tuple = (), kwargs: dict | None = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if func is functional.embedding and args[1] is self.table:
            result = self.keep * result + (1 - self.keep) * self.table[self.blank]
            return result if self.noise is None else result + self.noise.to(result)
        return result
