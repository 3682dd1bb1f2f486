"""The `claim-localization` pipeline."""

import json
import threading
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, cast

import torch
from tqdm.auto import tqdm
from transformers import AutoModelForSequenceClassification, Pipeline, pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from claim_localization import localizer, methods, queries, roles, segment
from claim_localization.classifier import Classifier
from claim_localization.errors import InputError
from claim_localization.judging import Judge
from claim_localization.models import bundled
from claim_localization.models.network import ClaimModel
from claim_localization.pretrained import loading
from claim_localization.queries import Query
from claim_localization.records import Annotation

TASK = "claim-localization"
_OPTIONS = ("claim", "labels", "splitter"), ("hypotheses", "method", "seed", "threshold", "label_map")
_TEXTS_TOGETHER = 32
_SHIM = """from claim_localization.localization import ClaimLocalizationPipeline  # noqa: F401
from claim_localization.models.config import ClaimConfig  # noqa: F401
"""
_CARD = """---
library_name: transformers
tags: [claim-localization]
---
# A claim localization pipeline
Marks the words of a text that carry this model's prediction. It needs the `claim_localization` package.

```python
import claim_localization
from transformers import pipeline

pipe = pipeline("claim-localization", model="THIS FOLDER OR REPOSITORY")
```
"""

Finding = dict[str, Any]


def _finding(annotation: Annotation, text: str, words: list[tuple[int, int]]) -> Finding:
    return {
        "label": annotation.label,
        "score": min(annotation.confidence or 0.0, 1.0),
        "spans": [
            {"start": span.start, "end": span.end, "text": text[span.start : span.end], "score": span.score}
            for span in annotation.spans or ()
        ],
        "words": [
            {"start": start, "end": end, "score": round(score, 7)}
            for (start, end), score in zip(words, annotation.word_scores or (), strict=True)
        ],
    }


class ClaimLocalizationPipeline(Pipeline):
    """Finds what a text claims, or where it bears on a claim, a hypothesis or a class.

    An input is a string, or a dict with `text` (or `title` and `abstract`, or `sentences`) and optionally its own
    `claim` and `labels`. Its result is a list of findings `{label, score, spans, words}`, best first. A collection of
    inputs gives a list of results, and an iterator an iterator.

    Options, for the call or as defaults when the pipeline is made:
        claim: a statement to judge as SUPPORT, CONTRADICT or NOT_ENOUGH_INFO.
        hypotheses: `{name: definition}`; reports those that the text addresses.
        labels: names or ids to localize, whatever the model predicts.
        method: "marc", "fast", "occlusion", "integrated_gradients", "lime", "shapley", "saliency", or a `MaRC`.
        seed: for the methods that draw random numbers; 0 unless given.
        threshold: the probability from which a hypothesis, label, verdict or sentence is reported.
        label_map: `{model's label: verdict}`, for an NLI model whose labels say nothing.
        splitter: how sentences are split.
        batch_size: how many texts are worked on together; memory is bounded by a token budget whatever it is.
    """

    _load_tokenizer = None  # An adapter's folder has none: our models bring their encoder's.
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(self, model: Any, **options: Any) -> None:
        for loading_option in ("local_files_only", "trust_remote_code"):
            options.pop(loading_option, None)
        super().__init__(model, **options)
        if isinstance(model, ClaimModel):
            self.tokenizer = model.tokenizer
        self._is_default = isinstance(model, ClaimModel) and model.config.kind == "default"
        self._classifiers = {} if self._is_default else {"own": Classifier(model, self.tokenizer)}
        self._lock = threading.Lock()  # Freezing the weights and restoring them must not interleave.

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        given = {name: value for name, value in options.items() if value is not None}
        if unknown := given.keys() - {*_OPTIONS[0], *_OPTIONS[1]}:
            raise TypeError(f"unknown option {min(unknown)!r}; choose from {', '.join(_OPTIONS[0] + _OPTIONS[1])}")
        if "method" in given:
            given["method"] = methods.get(given["method"])
        if "hypotheses" in given:
            queries.check_hypotheses(given["hypotheses"])
        if not 0 <= given.get("threshold", 0) <= 1:
            raise InputError(f"the threshold is a probability from 0 to 1, not {given['threshold']}")
        reading, judging = ({name: given[name] for name in names if name in given} for names in _OPTIONS)
        return reading, judging, {}

    def __call__(self, inputs: Any, *, batch_size: int | None = None, num_workers: Any = None, **options: Any) -> Any:
        reading, judging, _ = self._sanitize_parameters(**options)
        reading, judging = self._preprocess_params | reading, self._forward_params | judging
        size = batch_size or self._batch_size or _TEXTS_TOGETHER

        def results(rows: Iterable[Any]) -> Iterator[list[Finding]]:
            numbered = enumerate(rows, 1)
            while batch := list(islice(numbered, size)):
                yield from self.run_single(batch, reading, judging, {})

        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable | Sized):
            return next(results([inputs]))
        if hasattr(inputs, "itertuples"):
            inputs = queries.table_rows(inputs)
        found = results(cast(Iterable[Any], inputs))  # A torch dataset has no `__iter__`, and iterates all the same.
        if not isinstance(inputs, Sized):
            return found
        quiet = True if len(inputs) <= 2 * size else None
        return list(tqdm(found, total=len(inputs), unit="text", delay=5, leave=False, disable=quiet))

    def preprocess(
        self, batch: list[tuple[int, Any]], claim: str | None = None, labels: Any = None, splitter: str | None = None
    ) -> list[Query]:
        parsed = [queries.parse(given, number, claim, labels) for number, given in batch]
        for index, query in enumerate(parsed):
            if splitter and query.document.sentences is None:
                document = replace(query.document, sentences=segment.sentences(query.document.text, splitter))
                parsed[index] = replace(query, document=document)
        return parsed

    def _panel(self, question: str) -> dict[Classifier, float]:
        """The bundled models for a question, loaded on first use, or else the model that the pipeline was given."""
        shares = bundled.DEFAULTS[question] if self._is_default else {"own": 1.0}
        for name in (name for name in shares if name not in self._classifiers):
            with torch.inference_mode(False):
                self._classifiers[name] = Classifier(ClaimModel.from_pretrained(bundled.resolve(name)).to(self.device))
        return {self._classifiers[name]: share for name, share in shares.items()}

    def _forward(
        self, batch: list[Query], hypotheses: Mapping[str, str] | None = None, **options: Any
    ) -> list[tuple[str, list[Annotation]]]:
        if hypotheses and any(query.claim is not None for query in batch):
            raise InputError("give a claim or hypotheses, not both")
        needs = ["hypotheses" if hypotheses else "roles" if query.claim is None else "verdict" for query in batch]
        answers = {}
        with self._lock:
            for name in dict.fromkeys(needs):
                panel = self._panel(name)
                with ExitStack() as stack:
                    for classifier in panel:
                        stack.enter_context(classifier.frozen())
                    group = [query for query, need in zip(batch, needs, strict=True) if need == name]
                    answers[name] = iter(_answer(panel, group, hypotheses, **options))
        return [(query.document.text, next(answers[need])) for query, need in zip(batch, needs, strict=True)]

    def postprocess(self, outputs: list[tuple[str, list[Annotation]]]) -> list[list[Finding]]:
        results = []
        for text, annotations in outputs:
            words = segment.words(text) if annotations else []
            results.append(sorted((_finding(found, text, words) for found in annotations), key=lambda f: -f["score"]))
        return results

    def save_pretrained(self, save_directory: str | Path, **options: Any) -> None:
        """Write a folder that loads by the task's name once the package is imported, with no remote code."""
        folder = Path(save_directory)
        self.model.save_pretrained(folder, **options)
        if self.tokenizer is not None:
            self.tokenizer.save_pretrained(folder)
        config = json.loads((folder / "config.json").read_text("utf-8"))
        # Listed under the task's own name, the pipeline would demand trust_remote_code even from those who have
        # imported it. Under another, `pipeline(model=folder, trust_remote_code=True)` works without the import.
        entry = {"impl": f"claim_pipeline.{type(self).__name__}", "pt": ["AutoModelForSequenceClassification"]}
        config["custom_pipelines"] = {f"{TASK}-saved": entry}
        if isinstance(self.model, ClaimModel):
            config["auto_map"] = {"AutoConfig": "claim_pipeline.ClaimConfig"}
        (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n", "utf-8")
        (folder / "claim_pipeline.py").write_text(_SHIM, "utf-8")
        if not (folder / "README.md").exists():
            (folder / "README.md").write_text(_CARD, "utf-8")


def _answer(
    panel: Mapping[Classifier, float],
    batch: list[Query],
    hypotheses: Mapping[str, str] | None,
    method: str | methods.Method = "marc",
    seed: int = 0,
    threshold: float | None = None,
    label_map: Mapping[Any, str] | None = None,
) -> list[list[Annotation]]:
    classifier = next(iter(panel))
    if classifier.kind == "sentences":
        if hypotheses or batch[0].claim is not None:
            raise InputError("this model labels sentences and takes no claim or hypotheses; leave out model=")
        return roles.identify(panel, batch, threshold)
    if classifier.kind == "hypotheses":
        if not hypotheses:
            raise InputError("this model compares a text with definitions: give hypotheses")
        return localizer.localize(Judge(classifier.asking(hypotheses), threshold), batch, methods.get(method), seed)
    judge = Judge(classifier, threshold, label_map)
    if hypotheses:
        return localizer.addressed(judge, batch, hypotheses, methods.get(method), seed)
    return localizer.localize(judge, batch, methods.get(method), seed)


def load(model: str | Path | None = None, device: Any = None) -> ClaimLocalizationPipeline:
    """The pipeline for a bundled model's name, a folder or a Hub id; with none, the one that answers every question."""
    source = bundled.resolve("default" if model is None else model)
    if not Path(source).is_dir() and (source.startswith((".", "/", "~")) or source.count("/") > 1):
        raise InputError(f"no model folder at {source}; the bundled models are {', '.join(bundled.names())}")
    try:
        torch.empty(0, device=None if device in (None, -1) else device)
    except (RuntimeError, AssertionError):
        raise InputError(f"the device {device!r} is not available") from None
    with loading(str(model)):
        return pipeline(TASK, model=source, device=device, trust_remote_code=False)


PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=ClaimLocalizationPipeline,
    pt_model=AutoModelForSequenceClassification,
    default={"model": (bundled.resolve("default"), "main")},
    type="text",
)
