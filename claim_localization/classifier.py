"""Any sequence classifier behind one interface: windows in, logits out, under a token budget."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from claim_localization.encoding import Encoder, Window, batches
from claim_localization.errors import InputError
from claim_localization.masking import AttentionMask, EmbeddingMask
from claim_localization.models.network import ClaimModel, Output
from claim_localization.models.phrases import Phrases

# Tokens times layers times width in a batch that keeps its activations for gradients: about 1.2 GB of them.
_GRADIENT_CELLS = 4_500_000
_FORWARD_TOKENS = 1536
_ACCELERATOR_FACTOR = 4


class Classifier:
    def __init__(self, model: Any, tokenizer: Any = None) -> None:
        self.ours = isinstance(model, ClaimModel)
        tokenizer = tokenizer or (model.tokenizer if self.ours else None)
        if tokenizer is None:
            raise InputError("no tokenizer was found for the model; pass tokenizer= beside model=")
        if model.device.type == "cpu" and model.dtype in (torch.float16, torch.bfloat16):
            model = copy.deepcopy(model).float()  # Half precision is many times slower on most processors.
        self.model, config = model, model.config
        network = model.backbone.config if self.ours else config
        self.encoder = Encoder(tokenizer, getattr(network, "max_position_embeddings", None))
        self.kind: str | None = config.kind if self.ours else None
        self.head: str | None = config.head if self.ours else None
        self.thresholds: dict[str, float] = config.thresholds if self.ours else {}
        self.labels: list[str] = [str(config.id2label[index]) for index in range(config.num_labels)]
        self.multi_label = (
            self.kind in ("labels", "hypotheses")
            or config.problem_type == "multi_label_classification"
            or len(self.labels) == 1
        )
        self.definitions: torch.Tensor | None = None
        size = getattr(network, "num_hidden_layers", 12) * getattr(network, "hidden_size", 768)
        factor = 1 if model.device.type == "cpu" else _ACCELERATOR_FACTOR
        if getattr(network, "pad_token_id", 0) is None:
            factor = 0  # Such a model, like GPT-2, takes one row at a time.
        self.forward_budget = _FORWARD_TOKENS * factor
        self.gradient_budget = min(_GRADIENT_CELLS // max(size, 1), _FORWARD_TOKENS) * factor

    @property
    def phrases(self) -> Phrases | None:
        return self.model.phrases if self.ours else None

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Evaluation mode with frozen weights, whatever the caller's modes are. The model is left as it was."""
        training = [module for module in self.model.modules() if module.training]
        learning = [weight for weight in self.model.parameters() if weight.requires_grad]
        with torch.inference_mode(False), torch.no_grad():
            try:
                self.model.eval().requires_grad_(False)
                yield
            finally:
                for module in training:
                    module.training = True
                for weight in learning:
                    weight.requires_grad_(True)

    def asking(self, hypotheses: Mapping[str, str]) -> "Classifier":
        """For an embedding model: a classifier whose labels are these hypotheses."""
        texts = [self.encoder(f"{name}: {definition}").windows for name, definition in hypotheses.items()]
        flat = torch.stack([output.logits for output in self.predict([window for text in texts for window in text])])
        asked = copy.copy(self)
        asked.labels = list(hypotheses)
        means = torch.stack([part.mean(0) for part in flat.split([len(text) for text in texts])])
        asked.definitions = torch.nn.functional.normalize(means).to(self.model.device)
        asked.thresholds = dict.fromkeys(hypotheses, self.thresholds.get("any", 0.5))
        return asked

    def _run(self, inputs: dict[str, torch.Tensor], keep: torch.Tensor | None = None) -> Output:
        if not self.ours:
            return Output(self.model(**inputs).logits.float())
        output = self.model(keep=keep, **inputs)
        if self.definitions is None:
            return output
        return Output(self.model.config.scale * output.logits @ self.definitions.T + self.model.config.shift)

    def predict(self, windows: Sequence[Window]) -> list[Output]:
        """The unbatched output for each window, on the CPU and without gradients."""
        outputs: dict[int, Output] = {}
        with torch.no_grad():
            for batch in batches(windows, self.forward_budget):
                output = self._run(self.encoder.pad([windows[index] for index in batch], self.model.device)[0])
                logits, tokens = output.logits.cpu(), None if output.token_logits is None else output.token_logits.cpu()
                for row, index in enumerate(batch):
                    outputs[index] = Output(logits[row], None if tokens is None else tokens[row, : len(windows[index])])
        return [outputs[index] for index in range(len(windows))]

    def masked_logits(
        self, windows: Sequence[Window], masks: torch.Tensor, blend: bool, noise: torch.Tensor | None = None
    ) -> torch.Tensor:
        """Logits for one batch, differentiable in its word masks [batch, words]. Claims are never masked.

        A mask acts on attention, or with `blend`, or in a model that has no attention, on the word embeddings.
        """
        inputs, owners = self.encoder.pad(windows, self.model.device)
        keep = torch.where(owners < 0, 1.0, masks.to(owners.device).gather(1, owners.clamp(min=0)))
        if not blend:
            with AttentionMask(keep) as mask:
                logits = self._run(inputs, keep).logits
            if mask.applied:
                return logits.cpu()
        with EmbeddingMask(keep, self.embeddings, self._blank(), noise):
            return self._run(inputs).logits.cpu()

    @property
    def embeddings(self) -> torch.Tensor:
        return self.model.get_input_embeddings().weight

    def _blank(self) -> int:
        """The token that stands for no word: padding, unless that is near zero, so that LayerNorm would undo it."""
        tokenizer, table = self.encoder.tokenizer, self.embeddings
        pad = tokenizer.pad_token_id or 0
        if table[pad].norm() > 0.1 * table[:1000].norm(dim=1).mean() or tokenizer.mask_token_id is None:
            return pad
        return tokenizer.mask_token_id
