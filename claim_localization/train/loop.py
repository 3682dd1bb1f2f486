"""The one training loop.

Every random choice is drawn from the seed and the step's number, so a resumed run needs no generator's state.
"""

import logging
import random
import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from tqdm.auto import tqdm

from claim_localization.train import checkpoint
from claim_localization.train.examples import Example
from claim_localization.train.task import Task

logger = logging.getLogger(__name__)
CHECKPOINT_SECONDS = 120
_WARM_UP = 0.08
_BATCHES_SORTED_TOGETHER = 8
_HEAD_RATE = 1e-3
_CPU_CHARACTERS = 2500


def plan(examples: Sequence[Example], size: int, rng: random.Random) -> list[list[Example]]:
    """One epoch's batches in random order, each of texts of like length."""
    drawn = [example for example in examples if rng.random() < example.chance]
    rng.shuffle(drawn)
    pool, batches = size * _BATCHES_SORTED_TOGETHER, []
    for start in range(0, len(drawn), pool):
        alike = sorted(drawn[start : start + pool], key=lambda example: len(example.document.text))
        batches += [alike[at : at + size] for at in range(0, len(alike), size)]
    rng.shuffle(batches)
    return batches


def _accumulate(accelerator: Accelerator, task: torch.nn.Module, batch: Sequence[Example], rng: random.Random) -> float:
    """Add up a batch's gradients. A CPU takes a few texts at a time, which is quicker and needs little memory."""
    size = len(batch)
    if accelerator.device.type == "cpu":
        size = max(1, _CPU_CHARACTERS // max(len(example.document.text) for example in batch))
    total = 0.0
    for at in range(0, len(batch), size):
        part = batch[at : at + size]
        with accelerator.no_sync(task) if at + size < len(batch) else nullcontext():
            loss = task.train()(part, rng) * len(part) / len(batch)
            accelerator.backward(loss)
        total += loss.item()
    return total


def fit(
    accelerator: Accelerator,
    task: Task,
    examples: Sequence[Example],
    validation: Sequence[Example],
    epochs: int,
    state: Path,
    run: str,
) -> None:
    """Train, resuming from the file `state` if it exists, and leave the task with its best epoch's weights."""
    recipe = task.recipe
    weights = {name: weight for name, weight in task.named_parameters() if weight.requires_grad}
    groups = [[w for name, w in weights.items() if (".backbone." in name) == inside] for inside in (True, False)]
    rates = recipe.rate, max(recipe.rate, _HEAD_RATE)
    optimizer = torch.optim.AdamW([{"params": group} for group in groups])
    progress: checkpoint.Progress = checkpoint.Progress(run)
    best: checkpoint.Weights = {}
    if state.exists():
        progress, best = checkpoint.restore(state, run, weights, optimizer)
        logger.info("Resuming from step %d of %s", progress.step, state)
    wrapped = accelerator.prepare(task)
    plans = [plan(examples, recipe.batch_size, random.Random(f"{recipe.seed} {epoch}")) for epoch in range(epochs)]
    ends = np.cumsum([len(batches) for batches in plans]).tolist()
    steps, saved = [batch for batches in plans for batch in batches], time.monotonic()
    bar = tqdm(
        total=len(steps), initial=progress.step, unit="step", disable=None if accelerator.is_main_process else True
    )
    while progress.step < len(steps) and not _stalled(progress.scores, recipe.patience):
        rng = random.Random(f"{recipe.seed} {progress.step} {accelerator.process_index}")
        torch.manual_seed(rng.getrandbits(63))
        done = (progress.step + 1) / (len(steps) + 1)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        # Every process must take part in every step, so one that would get no example repeats the first.
        batch = steps[progress.step]
        loss = _accumulate(
            accelerator, wrapped, batch[accelerator.process_index :: accelerator.num_processes] or batch[:1], rng
        )
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        progress.step += 1
        bar.update()
        logged = {"loss": loss}
        if progress.step in ends and validation:
            score = accelerator.reduce(
                torch.tensor(task.validate(validation), device=accelerator.device), "mean"
            ).item()
            if score >= max(progress.scores, default=0):
                best = {name: weight.detach().cpu().clone() for name, weight in weights.items()}
            progress.scores.append(score)
            logged["validation"] = score
            if accelerator.is_main_process:
                logger.info("Epoch %d: validation score %.4f", len(progress.scores), score)
        accelerator.log(logged, step=progress.step)
        if accelerator.is_main_process and (progress.step in ends or time.monotonic() - saved > CHECKPOINT_SECONDS):
            checkpoint.save(state, progress, weights, best, optimizer)
            saved = time.monotonic()
    bar.close()
    for name, weight in best.items():
        weights[name].data.copy_(weight)
    accelerator.unwrap_model(wrapped, keep_fp32_wrapper=False).eval()
    accelerator.free_memory()


def _stalled(scores: Sequence[float], patience: int) -> bool:
    return len(scores) > patience and max(scores[-patience:]) < max(scores)
