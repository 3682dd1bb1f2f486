"""MaRC (Brinner and Zarrieß 2023): learn a soft mask that keeps the prediction while its complement loses it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from claim_localization.encoding import batches
from claim_localization.methods import Method, _heap
from claim_localization.methods.fast import Fast
from claim_localization.scorer import Scorer, masked_log_odds

_GROUP = 32  # masks learned together; each has a [words, words] kernel
_SETTLED_MEAN, _SETTLED_CHANGE, _CHECK_EVERY, _FEWEST_STEPS = 0.45, 0.01, 50, 200


@dataclass(frozen=True)
class MaRC(Method):
    """The mask is sigmoid(start + sum_i weight_i exp(-(i - j)^2 / width_i^2)), so that neighbours move together.

    start: where the mask begins, or None for the flat start of the paper, from which AdamW learns it. From a start,
        gradients are scaled for each text as a whole, so that only the words that matter move.
    sentence_head_share: the share of `rate` that applies to a start from a sentence head, which was taught on evidence
        and has more to lose.
    shares: from a start, step n keeps about `shares[n]` of the words, cycling. That takes the place of the sparsity
        term, and makes the ranking hold wherever it is cut.
    sharpness: the spread of the starting logits that the model sees.
    solved: a text stops early once its mask gives the target this probability, and the complement 1 minus it.
    weight, width: what each word's begin as; the width is learned only from a flat start.
    keep_weight, width_weight: the weights of keeping the prediction and of wide kernels, beside 1 for losing it.
    blend: mask word embeddings, not attention.
    flip, noise: the share of the mask set to 0, and to 1, at each step; the noise added to embeddings.
    """

    steps: int = 2
    rate: float = 0.08
    sentence_head_share: float = 0.4
    start: Fast | None = field(default_factory=Fast)
    shares: tuple[float, ...] = (0.15, 0.4)
    sharpness: float = 1.0
    solved: float = 0.9
    weight: float = 0.0
    width: float = 1.5
    keep_weight: float = 0.2
    width_weight: float = 1.2
    blend: bool = False
    flip: float = 0.0
    noise: float = 0.0

    @classmethod
    def published(cls) -> "MaRC":
        """The settings of the paper: minutes for an abstract."""
        return cls(
            steps=900, rate=0.03, start=None, weight=1.2, width=2.0, keep_weight=1.0, blend=True, flip=0.05, noise=0.03
        )

    def __call__(self, scorers: Sequence[Scorer], seed: int) -> list[torch.Tensor]:
        if self.start:
            logits = self.start.logits(scorers)
        else:
            logits = [torch.zeros(scorer.window.word_count) for scorer in scorers]
        work = [index for index, scorer in enumerate(scorers) if scorer.promising or not self.start]
        for at in range(0, len(work), _GROUP):
            group = work[at : at + _GROUP]
            with torch.enable_grad():
                learned = self._learn([scorers[index] for index in group], [logits[index] for index in group], seed)
            for index, row in zip(group, learned, strict=True):
                logits[index] = row[: len(logits[index])]
        return [row.sigmoid() for row in logits]

    def _learn(self, scorers: list[Scorer], starts: list[torch.Tensor], seed: int) -> torch.Tensor:
        """The final mask logits [scorers, words]."""
        start = pad_sequence(starts, batch_first=True)
        real = pad_sequence([torch.ones_like(row) for row in starts], batch_first=True)
        count = real.sum(1)
        # The unit in which a mask moves is the spread of its start, so that one rate suits every model.
        unit = torch.stack([row.std(correction=0).clamp(min=0.5) if self.start else torch.ones(()) for row in starts])[
            :, None
        ]
        index = torch.arange(start.shape[1])
        distance = (index[:, None] - index).square()
        weights = torch.full_like(start, self.weight, requires_grad=True)
        widths = torch.full_like(start, self.width, requires_grad=True)
        optimizer = torch.optim.AdamW([weights, widths], self.rate) if not self.start else None
        generators = [torch.Generator().manual_seed(seed) for _ in scorers]

        def mask_logits() -> torch.Tensor:
            kernel = (-distance / widths.clamp(min=0.1).square()[:, :, None]).clamp(min=-30).exp()
            return start + unit * ((weights * real)[:, None] @ kernel)[:, 0]

        logits = mask_logits()
        final, active, last_mean = logits.detach().clone(), torch.ones(len(scorers), dtype=torch.bool), count * 0 + 1
        for step in range(self.steps):
            masks = self._masks(logits, unit, real, step)
            gradient, kept, lost = self._gradient(scorers, masks.detach(), active, generators)
            mean = (masks * real).sum(1) / count
            loss = (masks * gradient).sum()
            if optimizer:
                loss += (mean.square() - self.width_weight * (widths.clamp(min=0.1).log() * real).sum(1) / count).sum()
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
            else:
                (slope,) = torch.autograd.grad(loss, weights)
                spread = (slope.square().sum(1) / count).sqrt()[:, None]
                rate = self.rate * (self.sentence_head_share if scorers[0].classifier.head == "sentence" else 1)
                weights.data -= rate / self.width * slope / (spread + 1e-6)
            logits = mask_logits()
            final[active] = logits.detach()[active]
            if self.start:
                active &= (kept < self.solved) | (lost > 1 - self.solved)
            elif (step + 1) % _CHECK_EVERY == 0:
                settled = (mean < _SETTLED_MEAN) & ((mean - last_mean).abs() < _SETTLED_CHANGE)
                active &= ~settled | (step + 1 < _FEWEST_STEPS)
                last_mean = mean.detach()
            if not active.any():
                break
        return final

    def _masks(self, logits: torch.Tensor, unit: torch.Tensor, real: torch.Tensor, step: int) -> torch.Tensor:
        if not self.start:
            return logits.sigmoid()
        values = logits.detach().masked_fill(real == 0, torch.nan)
        cut = values.nanquantile(1 - self.shares[step % len(self.shares)], dim=1, keepdim=True)
        return (self.sharpness * (logits - cut) / unit).sigmoid()

    def _gradient(
        self, scorers: list[Scorer], masks: torch.Tensor, active: torch.Tensor, generators: list[torch.Generator]
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The slope in the masks of -log p(masked) - log(1 - p(complement)), and those two probabilities."""
        masks.requires_grad_()
        rows = [(index, side) for index in active.nonzero()[:, 0].tolist() for side in (0, 1)]
        draws = {index: self._draw(scorers[index], masks.shape[1], generators[index]) for index, side in rows if side}
        gradient, probabilities = torch.zeros_like(masks), torch.zeros(2, len(scorers))
        for batch in batches([scorers[index].window for index, _ in rows], scorers[0].classifier.gradient_budget):
            chosen, sides = map(list, zip(*(rows[row] for row in batch), strict=True))
            chance, complement = torch.stack([draws[index][0] for index in chosen]), torch.tensor(sides).bool()
            keep = masks[chosen].masked_fill(chance < self.flip, 0).masked_fill(chance > 1 - self.flip, 1)
            keep = torch.where(complement[:, None], 1 - keep, keep)
            noise = pad_sequence([draws[index][1] for index in chosen], batch_first=True) if self.noise else None
            if scorers[0].classifier.model.device.type == "cpu":
                _heap.trim()
            odds = masked_log_odds([scorers[index] for index in chosen], keep, self.blend, noise)
            loss = torch.where(complement, functional.softplus(odds), self.keep_weight * functional.softplus(-odds))
            gradient += torch.autograd.grad(loss.sum(), masks)[0]
            probabilities[sides, chosen] = odds.detach().sigmoid()
        return gradient, *probabilities

    def _draw(self, scorer: Scorer, words: int, generator: torch.Generator) -> tuple[torch.Tensor, torch.Tensor]:
        """One step's random numbers, from the scorer's own generator and in its own sizes, whatever the batch."""
        own = scorer.window.word_count
        chance = functional.pad(torch.rand(own, generator=generator), (0, words - own), value=0.5)
        width = scorer.classifier.embeddings.shape[1] if self.noise else 0
        return chance, self.noise * torch.randn(len(scorer.window), width, generator=generator)


METHOD = MaRC
