"""The settings of a training run. Nothing slow is imported here, so that the command can offer them as flags."""

from dataclasses import dataclass, field
from typing import Any

from claim_localization.errors import InputError
from claim_localization.pretrained import DEBERTA, MINILM, MPNET, REVISIONS

KINDS = ("labels", "pairs", "sentences")
CONTEXTS = ("none", "neighbours", "abstract")


def _flag(default: Any, about: str, in_repr: bool = True, **options: Any) -> Any:
    """A checkpoint knows its run by the recipe's `repr`, so a new setting stays out of that: see `recipes._run_id`."""
    return field(default=default, repr=in_repr, metadata={"help": about, **options})


@dataclass(frozen=True)
class Recipe:
    """`kind` is "labels" (any number of labels for a text), "pairs" (a verdict on a claim) or "sentences" (roles)."""

    kind: str
    encoder: str = _flag(MINILM, "a Hub id or a folder")
    revision: str | None = _flag(None, "the encoder's commit on the Hub", type=str)
    epochs: int = _flag(6, "passes over the data")
    batch_size: int = _flag(8, "texts in a step, over all processes")
    adapter_rank: int = _flag(16, "the rank of the LoRA adapter; 0 trains the whole encoder")
    learning_rate: float | None = _flag(None, "by default 1e-3 for an adapter and 3e-5 for a whole encoder", type=float)
    seed: int = _flag(0, "makes the run repeat")
    patience: int = _flag(3, "stop after this many epochs without a better validation score")
    validation_share: float = _flag(0.15, "the share held out where a corpus has no validation split; may be 0")
    class_weights: bool = _flag(True, "weigh each label by 1 over the root of its frequency")
    evidence_share: float = _flag(1.0, "the share of the examples whose evidence spans are used")
    injection: bool = _flag(True, "thin out texts around their evidence")
    head: bool = _flag(True, "train a head that scores words in one pass")
    head_epochs: int = _flag(4, "further passes in which the head learns from a teacher, where evidence is missing")
    negatives: int = _flag(0, "pairs: retrieved abstracts without evidence, for each claim and epoch")
    population_swaps: bool = _flag(False, "pairs: add claims moved to another population, as NOT_ENOUGH_INFO")
    context: str = _flag("neighbours", "sentences: what is seen beside each sentence", choices=CONTEXTS)
    mixed_precision: str = _flag("auto", "auto is bf16 on a GPU that has it", choices=("auto", "no", "bf16"))
    tracker: str | None = _flag(None, "an Accelerate tracker, such as tensorboard", type=str)
    top_layers: int = _flag(0, "train only this many of the encoder's last layers; 0 is all", in_repr=False)
    phrases: bool = _flag(True, "labels, pairs: a linear model of phrases votes beside the encoder", in_repr=False)

    def __post_init__(self) -> None:
        checks = {
            "kind": self.kind in KINDS,
            "context": self.context in CONTEXTS,
            "learning_rate": self.learning_rate is None or self.learning_rate > 0,
            "validation_share": 0 <= self.validation_share < 1,
            "evidence_share": 0 <= self.evidence_share <= 1,
            **{name: getattr(self, name) >= 1 for name in ("epochs", "batch_size", "patience", "head_epochs")},
            **{name: getattr(self, name) >= 0 for name in ("adapter_rank", "negatives", "seed", "top_layers")},
        }
        for name, holds in checks.items():
            if not holds:
                raise InputError(f"{name} cannot be {getattr(self, name)!r}")

    @property
    def rate(self) -> float:
        return self.learning_rate or (1e-3 if self.adapter_rank else 3e-5)


@dataclass(frozen=True)
class Bundled:
    """How a bundled model is made."""

    recipe: Recipe
    corpora: tuple[str, ...]


def _on(encoder: str, kind: str, **settings: Any) -> Recipe:
    return Recipe(kind, encoder, REVISIONS[encoder], **settings)


_ROLE_CORPORA = ("sciark", "abstrct")
BUNDLED = {
    "scifact": Bundled(
        _on(DEBERTA, "pairs", epochs=4, batch_size=16, validation_share=0, negatives=1, population_swaps=True),
        ("scifact",),
    ),
    "inas": Bundled(_on(MPNET, "labels", epochs=7, head_epochs=3), ("inas",)),
    "claims": Bundled(_on(DEBERTA, "sentences", epochs=5, learning_rate=5e-4, context="abstract"), _ROLE_CORPORA),
    "claims-small": Bundled(_on(MINILM, "sentences", epochs=3, batch_size=4), _ROLE_CORPORA),
}
