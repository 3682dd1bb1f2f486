"""What config.json holds for a model of ours."""

from typing import Any

from transformers import PreTrainedConfig

from claim_localization.errors import InputError

FORMAT_VERSION = 2


class ClaimConfig(PreTrainedConfig):
    """Settings beside `id2label`.

    kind: "labels" (multi-label), "pairs" (verdicts on a claim), "sentences" (roles), "hypotheses" (similarity to
        definitions), or "default", which has no weights and stands for the bundled model that each question needs.
    base_model, base_revision: where the encoder and tokenizer come from, unless the folder holds them itself.
    backbone: the encoder's own configuration, where the folder holds the whole encoder.
    adapter_scale: what the product of an adapter's two matrices is multiplied by.
    head: the unit that the one-pass head scores, "word" or "sentence", or None for no head.
    context: what a "sentences" model sees beside each sentence: "none", "neighbours" or "abstract".
    phrases: how many phrases the linear model beside the encoder knows, or 0 for no such model. Since version 2.
    thresholds: the probability from which each label is reported.
    scale, shift: calibration; a logit is `scale` times the network's output plus `shift`.
    name_weight: what a sentence adds to a hypothesis's logit by using its name. Since version 2.
    """

    model_type = "claim-localization"

    def __init__(self, **settings: Any) -> None:
        self.format_version = settings.pop("format_version", FORMAT_VERSION)
        if self.format_version > FORMAT_VERSION:
            raise InputError(
                f"the model has format version {self.format_version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade claim-localization"
            )
        self.kind = settings.pop("kind", "default")
        self.base_model = settings.pop("base_model", None)
        self.base_revision = settings.pop("base_revision", None)
        self.backbone = settings.pop("backbone", None)
        self.adapter_scale = settings.pop("adapter_scale", 1.0)
        self.head = settings.pop("head", None)
        self.context = settings.pop("context", "none")
        self.phrases = settings.pop("phrases", 0)
        self.thresholds = settings.pop("thresholds", {})
        self.scale = settings.pop("scale", 1.0)
        self.shift = settings.pop("shift", 0.0)
        self.name_weight = settings.pop("name_weight", 0.0)
        super().__init__(**settings)
