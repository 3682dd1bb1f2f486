"""From rows and a recipe to a model folder."""

import hashlib
import logging
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import is_bf16_available
from peft import LoraConfig, inject_adapter_in_model
from transformers.utils import cached_file

from claim_localization.errors import InputError
from claim_localization.files import atomic
from claim_localization.labels import verdicts_of
from claim_localization.models import storage
from claim_localization.models.config import ClaimConfig
from claim_localization.models.network import ClaimModel
from claim_localization.records import NOT_ENOUGH_INFO, ROLES, VERDICTS, Document
from claim_localization.train import card, loop, lower_layers, negatives
from claim_localization.train.classification import Classification
from claim_localization.train.examples import Example, Row, example_of, held_out, with_evidence_share
from claim_localization.train.sentences import Sentences
from claim_localization.train.settings import Recipe

__all__ = ["Recipe", "train"]
logger = logging.getLogger(__name__)


def check_output(folder: Path) -> None:
    """A trained model takes the place of its folder, so the folder may hold an earlier model and nothing else."""
    ours = ("config.json", "README.md", storage.WEIGHTS, "tokenizer.json", "tokenizer_config.json")
    found = sorted(path.name for path in folder.iterdir()) if folder.is_dir() else [folder.name] * folder.exists()
    is_model = "config.json" in found and ClaimConfig.model_type in (folder / "config.json").read_text("utf-8")
    if found and not (is_model and set(found) <= set(ours)):
        raise InputError(f"{folder} holds other things than a trained model; choose a new or empty folder")


def _label_names(recipe: Recipe, examples: Sequence[Example]) -> Sequence[str]:
    if recipe.kind != "labels":
        return VERDICTS if recipe.kind == "pairs" else ROLES
    if not (names := sorted({label for example in examples for label in example.labels})):
        raise InputError("no training record has a label")
    return names


def _in_verdict_order(backbone: torch.nn.Module) -> None:
    """Reorder an NLI model's outputs, so that training starts from what it knows."""
    config = backbone.config
    verdicts = verdicts_of([config.id2label[index] for index in range(config.num_labels)], None)
    if verdicts and set(verdicts) == set(VERDICTS):
        last = [layer for layer in backbone.modules() if isinstance(layer, torch.nn.Linear)][-1]
        for weight in last.parameters():
            weight.data = weight.data[[verdicts.index(verdict) for verdict in VERDICTS]]
    config.id2label, config.label2id = dict(enumerate(VERDICTS)), {name: i for i, name in enumerate(VERDICTS)}


def _build(recipe: Recipe, labels: Sequence[str]) -> ClaimModel:
    torch.manual_seed(recipe.seed)
    config = ClaimConfig(
        kind=recipe.kind,
        base_model=recipe.encoder,
        base_revision=recipe.revision,
        id2label=dict(enumerate(labels)),
        head={"labels": "word", "pairs": "sentence"}.get(recipe.kind) if recipe.head else None,
        context=recipe.context if recipe.kind == "sentences" else "none",
    )
    backbone, tokenizer = storage.load_base(config)
    if not recipe.revision and not Path(recipe.encoder).is_dir():  # The cache names a snapshot after its commit.
        config.base_revision = Path(cached_file(recipe.encoder, "config.json")).parent.name
    if recipe.kind == "pairs":
        _in_verdict_order(backbone)
    inner = {layer for name, layer in backbone.base_model.named_modules() if "pooler" not in name}
    learning = set(lower_layers.last_layers(backbone, recipe.top_layers).modules()) if recipe.top_layers else inner
    for layer in inner - learning:
        for weight in layer.parameters(recurse=False):
            weight.requires_grad_(False)
    if recipe.adapter_rank:
        linear = {name: layer for name, layer in backbone.named_modules() if isinstance(layer, torch.nn.Linear)}
        targets, rank = [name for name, layer in linear.items() if layer in learning], recipe.adapter_rank
        inject_adapter_in_model(
            LoraConfig(r=rank, lora_alpha=rank, lora_dropout=0.05, target_modules=targets), backbone
        )
        for layer in linear.values():  # A classifier's own last layers may be new, so they are trained whole.
            layer.requires_grad_(recipe.kind == "pairs" and layer not in inner)
    return ClaimModel(config, backbone, tokenizer)


def _save(model: ClaimModel, recipe: Recipe, folder: Path) -> None:
    if not recipe.adapter_rank:
        storage.save(model, folder)
        return
    storage.save_adapter(model, folder)
    if Path(recipe.encoder).is_dir():  # An adapter over a local folder would load nowhere else.
        storage.save(ClaimModel.from_pretrained(folder), folder)


def _accelerator(recipe: Recipe, output: Path) -> Accelerator:
    quick = recipe.mixed_precision == "auto" and torch.cuda.is_available() and is_bf16_available()
    accelerator = Accelerator(
        mixed_precision="bf16" if quick or recipe.mixed_precision == "bf16" else "no",
        log_with=recipe.tracker,
        project_dir=f"{output}.logs" if recipe.tracker else None,
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
    if recipe.tracker and not accelerator.log_with:
        raise InputError(f"the tracker {recipe.tracker!r} is not installed")
    accelerator.init_trackers("claim-localization", {key: str(value) for key, value in asdict(recipe).items()})
    return accelerator


def _with_negatives(recipe: Recipe, examples: list[Example], library: Sequence[Document]) -> list[Example]:
    added = negatives.retrieved(examples, library, recipe.negatives) if recipe.negatives and examples else []
    return examples + added + (negatives.other_populations(examples) if recipe.population_swaps else [])


def _run_id(recipe: Recipe, examples: Sequence[Example]) -> str:
    """What a checkpoint must match. A setting at its default adds nothing, so earlier releases' checkpoints resume."""
    digest = hashlib.sha256(repr(replace(recipe, tracker=None)).encode())
    if recipe.top_layers:
        digest.update(f"top_layers={recipe.top_layers}".encode())
    for example in examples:
        digest.update(ascii((example.document.text, example.claim, example.labels, example.evidence)).encode())
    return digest.hexdigest()


def train(
    recipe: Recipe,
    rows: Iterable[Row],
    validation_rows: Iterable[Row] | None,
    output: str | Path,
    library: Sequence[Document] = (),
    sources: Sequence[str] = (),
    states: lower_layers.States | None = None,
) -> dict[str, float]:
    """Train on rows in the shared features, write the model to `output`, and return its validation scores.

    Without `validation_rows`, a share of `rows` is held out. Hard negatives are retrieved from `library`, or else from
    the texts of `rows`. `sources` describes the data in the model card. A killed run resumes when it is run again.
    Runs of `sentences` with the same encoder and `top_layers` can share a dict as `states`, to save each other work.
    """
    output = Path(output).resolve()
    check_output(output)
    examples = [example_of(row, recipe.kind) for row in rows]
    validation = [example_of(row, recipe.kind) for row in validation_rows or ()]
    labels = _label_names(recipe, examples) if examples else ()
    if examples and validation_rows is None:
        examples, validation = held_out(examples, recipe.validation_share)
    if not examples:
        raise InputError("there are no records to train on")
    if recipe.kind != "sentences" and (unknown := {x for e in validation for x in e.labels} - set(labels)):
        raise InputError(f"the validation label {min(unknown)!r} does not occur in the training data")
    sizes = len(examples), len(validation)
    if recipe.kind == "pairs":
        library = library or list({example.document.text: example.document for example in examples}.values())
        examples = _with_negatives(recipe, examples, library)
        validation = _with_negatives(replace(recipe, negatives=min(recipe.negatives, 1)), validation, library)
    if recipe.kind != "sentences":
        examples = with_evidence_share(examples, recipe.evidence_share, recipe.seed)
        validation = with_evidence_share(validation, float(recipe.evidence_share > 0), recipe.seed)
    run = _run_id(recipe, examples + validation)

    accelerator, state = _accelerator(recipe, output), Path(f"{output}.checkpoint")
    if accelerator.is_main_process:
        logger.info("Training in %d process(es) on %s", accelerator.num_processes, accelerator.device.type)
    model = _build(recipe, labels).to(accelerator.device)
    task = (Sentences if recipe.kind == "sentences" else Classification)(model, recipe, examples)
    if isinstance(task, Sentences) and recipe.top_layers:  # The other kinds see their texts cut anew in each epoch.
        task.skip_lower_layers(examples + validation, {} if states is None else states)
    loop.fit(accelerator, task, examples, validation, recipe.epochs, state / "labels.safetensors", run)
    unexplained = [e for e in examples if e.evidence is None and set(e.labels) - {NOT_ENOUGH_INFO}]
    if isinstance(task, Classification) and recipe.head and unexplained:
        examples, validation = task.taught(examples), task.taught(validation)
        loop.fit(accelerator, task, examples, validation, recipe.head_epochs, state / "head.safetensors", run)
    if isinstance(task, Classification) and recipe.phrases:
        task.add_phrases(examples, validation)
    scores = task.calibrate(validation) if validation else {}
    if accelerator.is_main_process:
        with atomic(output) as draft:
            _save(model, recipe, draft)
            (draft / "README.md").write_text(card.text(model.config, recipe, sizes, sources, scores), "utf-8")
        shutil.rmtree(state)
    accelerator.wait_for_everyone()
    for tracker in accelerator.trackers:
        tracker.finish()
    return scores
