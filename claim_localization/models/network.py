"""An encoder with our heads on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn.utils import rnn
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedModel

from claim_localization.encoding import POSITION_FEATURES, mean_by, sentence_positions
from claim_localization.models import storage
from claim_localization.models.config import ClaimConfig
from claim_localization.models.phrases import EvidencePhrases, LabelPhrases, Phrases

_HIDDEN = 128


@dataclass
class Output:
    logits: torch.Tensor  # [batch, labels]; for "hypotheses", the unit-length embedding
    token_logits: torch.Tensor | None = None  # [batch, tokens, labels], or [batch, tokens, 1] for "pairs"


class ClaimModel(PreTrainedModel):
    config_class = ClaimConfig
    config: ClaimConfig

    def __init__(self, config: ClaimConfig, backbone: Any = None, tokenizer: Any = None) -> None:
        super().__init__(config)
        self.backbone, self.tokenizer = backbone, tokenizer
        self.anchor = nn.Parameter(torch.zeros(0), requires_grad=False)  # Gives a model without weights a device.
        width, labels = backbone.config.hidden_size if backbone else 0, config.num_labels
        if config.kind in ("labels", "sentences"):
            self.classifier = nn.Linear(width, labels)
        if config.kind == "sentences" and config.context != "none":
            self.reader = nn.GRU(width + POSITION_FEATURES, _HIDDEN, batch_first=True, bidirectional=True)
            self.context_classifier = nn.Linear(2 * _HIDDEN, labels)
        if config.head:
            outputs = 1 if config.kind == "pairs" else labels
            self.head = nn.Sequential(nn.Linear(width, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, outputs))
        self.phrases: Phrases | None = None
        if count := config.phrases:
            self.phrases = EvidencePhrases(count) if config.kind == "pairs" else LabelPhrases(count, labels)

    def use_phrases(self, phrases: Phrases | None) -> None:
        self.phrases, self.config.phrases = phrases, len(phrases.known) if phrases else 0

    @property
    def dtype(self) -> torch.dtype:
        return self.anchor.dtype

    def get_input_embeddings(self) -> nn.Module:
        return self.backbone.get_input_embeddings()

    def forward(self, keep: torch.Tensor | None = None, **inputs: torch.Tensor) -> Output:
        """`keep` [batch, tokens] weighs the tokens in the mean, so that a masked word leaves that too."""
        if self.config.kind == "pairs":
            output = self.backbone(**inputs, output_hidden_states=True)
            states, logits = output.hidden_states[-1], output.logits
        else:
            states = self.backbone(**inputs).last_hidden_state
            weights = (inputs["attention_mask"] * (1 if keep is None else keep))[..., None]
            pooled = (states * weights).sum(1) / weights.sum(1)
            logits = self.classifier(pooled) if self.config.kind == "labels" else nn.functional.normalize(pooled)
        return Output(logits.float(), self.head(states).float() if self.config.head else None)

    def sentence_logits(self, batches: Sequence[tuple[dict, torch.Tensor]], counts: Sequence[int]) -> torch.Tensor:
        """[sentences, roles] for texts with `counts` sentences each. A batch is inputs and each token's sentence."""
        states = torch.cat([self.backbone(**inputs).last_hidden_state.flatten(0, 1) for inputs, _ in batches])
        vectors = mean_by(states, torch.cat([sentence.flatten() for _, sentence in batches]), sum(counts))
        vectors = nn.functional.dropout(vectors, 0.2, self.training)
        logits = self.classifier(vectors).float()
        if self.config.context != "none":
            placed = torch.cat([vectors, torch.cat([sentence_positions(count) for count in counts]).to(vectors)], dim=1)
            with torch.autocast(placed.device.type, enabled=False):
                read, _ = self.reader(rnn.pack_sequence(list(placed.split(list(counts))), enforce_sorted=False))
            padded, lengths = rnn.pad_packed_sequence(read, batch_first=True)
            logits = logits + self.context_classifier(padded[torch.arange(padded.shape[1]) < lengths[:, None]])
        return self.config.scale * logits

    @classmethod
    def from_pretrained(cls, source: str | Path, *, config: ClaimConfig | None = None, **options: Any) -> "ClaimModel":
        hub = {key: options[key] for key in storage.HUB_OPTIONS if options.get(key) is not None}
        config = config or ClaimConfig.from_pretrained(source, **hub)
        return storage.load(cls, str(source), config, hub).eval()

    def save_pretrained(self, save_directory: str | Path, **options: Any) -> None:
        storage.save(self, Path(save_directory))


AutoConfig.register(ClaimConfig.model_type, ClaimConfig, exist_ok=True)
AutoModelForSequenceClassification.register(ClaimConfig, ClaimModel, exist_ok=True)
