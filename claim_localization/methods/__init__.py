"""Ways to score words. Each module's `METHOD` is a dataclass of settings that maps scorers to word scores."""

from collections.abc import Sequence
from typing import ClassVar

import torch

from claim_localization import registry
from claim_localization.scorer import Scorer


class Method:
    # Whether scores are probabilities already. Signed attributions are brought to 0..1 over the whole text.
    gives_probabilities: ClassVar[bool] = True

    def __call__(self, scorers: Sequence[Scorer], seed: int) -> list[torch.Tensor]:
        """One score for each word of each scorer's window, which the other scorers have no bearing on."""
        raise NotImplementedError


class Attribution(Method):
    """A method that takes one scorer at a time, and may draw on torch's global random numbers."""

    gives_probabilities = False

    def attribute(self, scorer: Scorer) -> torch.Tensor:
        raise NotImplementedError

    def __call__(self, scorers: Sequence[Scorer], seed: int) -> list[torch.Tensor]:
        scores = []
        for scorer in scorers:
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(seed)
                scores.append(self.attribute(scorer).detach().flatten().float())
        return scores


def get(method: str | Method) -> Method:
    return method if isinstance(method, Method) else registry.module("methods", method, "method").METHOD()
