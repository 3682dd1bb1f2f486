"""Learning each sentence's role: claim, evidence or neither."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from claim_localization import roles, segment
from claim_localization.evaluation.roles import gold_roles
from claim_localization.models.network import ClaimModel
from claim_localization.records import ROLES
from claim_localization.train import lower_layers
from claim_localization.train.examples import Example
from claim_localization.train.settings import Recipe
from claim_localization.train.task import Task, best_threshold, class_weights, mean_average_precision

_WITHOUT_TITLE, _TITLE_ALONE = 0.25, 0.02
_TEXTS_TOGETHER = 32


def _gold(examples: Sequence[Example]) -> torch.Tensor:
    rows = [
        {"sentences": [s.to_json() for s in e.sentences], "evidence": [s.to_json() for s in e.evidence or ()]}
        for e in examples
    ]
    return torch.tensor([ROLES.index(role) for row in rows for role in gold_roles(row)])


def _varied(example: Example, rng: random.Random) -> Example:
    """The corpora always have a title and an abstract, and users often bring only one of them."""
    document, draw = example.document, rng.random()
    texts = [document.text[sentence.start : sentence.end] for sentence in example.sentences]
    if len(texts) < 3 or not document.title or document.title.strip() not in texts[0]:
        return example
    if draw < _TITLE_ALONE:
        return example.only([0])
    if draw < _WITHOUT_TITLE:
        return example.only(range(1 + segment.is_boilerplate(texts[1]), len(texts)))
    return example


class Sentences(Task):
    def __init__(self, model: ClaimModel, recipe: Recipe, examples: Sequence[Example]) -> None:
        super().__init__(model, recipe)
        self.weights = class_weights(np.bincount(_gold(examples), minlength=len(ROLES)), recipe.class_weights)

    def skip_lower_layers(self, examples: Sequence[Example], states: lower_layers.States) -> None:
        windows = [window for e in examples for window in roles.encode(self.classifier, e.document).windows]
        lower_layers.remember(self.classifier, windows, self.recipe.top_layers, states)
        lower_layers.skip(self.model.backbone, self.recipe.top_layers, states)

    def _logits(self, examples: Sequence[Example]) -> torch.Tensor:
        texts = [roles.encode(self.classifier, example.document) for example in examples]
        return roles.role_logits(self.classifier, texts, self.budget)

    def forward(self, examples: Sequence[Example], rng: random.Random) -> torch.Tensor:
        examples = [_varied(example, rng) for example in examples]
        logits = self._logits(examples)
        gold = _gold(examples).to(logits.device)
        return functional.cross_entropy(logits, gold, self.weights.to(logits), reduction="none").mean()

    def _predict(self, examples: Sequence[Example]) -> torch.Tensor:
        with self.classifier.frozen():
            starts = range(0, len(examples), _TEXTS_TOGETHER)
            return torch.cat([self._logits(examples[at : at + _TEXTS_TOGETHER]).cpu() for at in starts])

    def validate(self, examples: Sequence[Example]) -> float:
        gold = np.eye(len(ROLES), dtype=bool)[_gold(examples)]
        return mean_average_precision(gold[:, 1:], self._predict(examples).softmax(-1).numpy()[:, 1:])

    def calibrate(self, examples: Sequence[Example]) -> dict[str, float]:
        """Fit a temperature and a bias for each role, which undoes the class weights; then choose thresholds."""
        logits, gold = self._predict(examples), _gold(examples)
        fitted = torch.zeros(1 + len(ROLES), requires_grad=True)
        optimizer = torch.optim.LBFGS([fitted], max_iter=100, line_search_fn="strong_wolfe")

        def calibrated() -> torch.Tensor:
            return fitted[0].exp() * (logits + fitted[1:])

        def loss() -> torch.Tensor:
            optimizer.zero_grad()
            # The penalty keeps a small validation set without errors from driving the scale to infinity.
            value = functional.cross_entropy(calibrated(), gold) + fitted.square().sum() / len(gold)
            value.backward()
            return value

        optimizer.step(loss)
        fitted = fitted.detach()
        self.model.classifier.bias.data += fitted[1:].to(self.model.device)
        self.model.config.scale = float(fitted[0].exp())
        found, truth = calibrated().softmax(-1).numpy(), np.eye(len(ROLES), dtype=bool)[gold]
        scores = {}
        for index, role in enumerate(ROLES[1:], 1):
            threshold, scores[f"{role}_f1"] = best_threshold(truth[:, [index]], found[:, [index]])
            self.model.config.thresholds[role] = threshold
        return scores | {"mean_average_precision": mean_average_precision(truth[:, 1:], found[:, 1:])}
