"""Every method's time, span quality and faithfulness on one model, with MaRC's speed and memory targets.

    python benchmarks/methods.py --model cross-encoder/nli-deberta-v3-xsmall --count 6

Each text's gold label is localized. Faithfulness deletes words from the text and runs the model on what is left.
"""

import argparse
import os
import random
import resource
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from tqdm.auto import tqdm

from claim_localization import load, registry, segment
from claim_localization.classifier import Classifier
from claim_localization.corpora import load_corpus
from claim_localization.evaluation.faithfulness import faithfulness
from claim_localization.evaluation.words import score_text, sentence_marks
from claim_localization.judging import Judge
from claim_localization.localizer import scorers_for
from claim_localization.queries import Query, document_of
from claim_localization.records import Document, Span
from claim_localization.scorer import masked_log_odds

REFERENCE_STEPS = 300
COLUMNS = ("seconds", "auprc", "iou_f1", "precision_at_k", "sufficiency", "comprehensiveness")
Row = dict[str, Any]


def annotated(corpus: str, count: int | None) -> list[Row]:
    config, split = {"scifact": ("pairs", "validation"), "inas": ("2022", "test")}[corpus]
    rows = [
        row
        for row in load_corpus(corpus, config, os.environ.get("CLAIM_LOCALIZATION_TEST_DATA"))[split]
        if row["evidence"]
    ]
    # Sentences are left to the splitter, as they are when a user gives a text.
    rows = [row | {"labels": row["labels"][:1], "sentences": None} for row in rows]
    return random.Random(0).sample(rows, count) if count else rows


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def probability(judge: Judge, row: Row, masks: np.ndarray) -> list[float]:
    """The label's probability in the text with only the masks' words left."""
    text, starts = row["text"], [start for start, _ in segment.words(row["text"])]
    # A word takes the space before it along, and a gap where words were deleted is one space.
    words = [text[a:b] for a, b in segment.words(text)]
    spaced = [start > 0 and text[start - 1].isspace() for start in starts]
    texts = [
        "".join(" " * bool(spaced[i] or not mask[i - 1]) + words[i] for i in np.flatnonzero(mask)).strip()
        for mask in masks
    ]
    queries = [Query(Document(0, text, sentences=(Span(0, len(text)),)), row["claim"]) for text in texts]
    return [min(1.0, judge.questions(reading, row["labels"])[0].confidence) for reading in judge.read(queries)]


def reference_seconds(judge: Judge, row: Row, steps: int = 2) -> float:
    """300 steps as published, from the time of a few: a mask and its complement, with the weights not frozen."""
    with judge.classifier.frozen():
        (reading,) = judge.read([Query(document_of(row), row["claim"])])
        scorers = scorers_for(judge, reading, judge.questions(reading, row["labels"])[0])

    def step() -> None:
        for scorer in scorers:
            mask = torch.full((scorer.window.word_count,), 0.7, requires_grad=True)
            odds = masked_log_odds([scorer, scorer], torch.stack([mask, 1 - mask]), blend=True)
            (functional.softplus(-odds[0]) + functional.softplus(odds[1])).backward()

    return min(timed(step)[1] for _ in range(steps)) * REFERENCE_STEPS


def measure(pipe: Any, judge: Judge, row: Row, method: str, quality: bool) -> dict[str, float]:
    offsets, seconds = segment.words(row["text"]), 0.0
    if method == "chance":
        scores = np.random.default_rng(len(offsets)).random(len(offsets))
    elif method == "position":  # Findings come late in an abstract, and hypotheses early.
        scores = np.linspace(0, 1, len(offsets))[:: 1 if row["claim"] else -1]
    else:
        (found,), seconds = timed(lambda: pipe(row, method=method))
        scores = np.array([word["score"] for word in found["words"]])
    if not quality:
        return {"seconds": seconds}
    words = [{"start": start, "end": end, "score": score} for (start, end), score in zip(offsets, scores, strict=True)]
    with judge.classifier.frozen():
        faithful = faithfulness(scores, partial(probability, judge, row), sentence_marks(row["text"], offsets))
    return {"seconds": seconds} | (score_text(row["text"], words, row["evidence"]) or {}) | faithful


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="scifact")
    parser.add_argument("--corpus", choices=("scifact", "inas"), default="scifact")
    parser.add_argument("--count", type=int, help="a random sample of this many texts")
    parser.add_argument("--methods", nargs="+", default=[*registry.names("methods"), "chance", "position"])
    parser.add_argument("--only", choices=("speed", "quality"))
    parser.add_argument("--device")
    args = parser.parse_args()
    rows, pipe = annotated(args.corpus, args.count), load(args.model, args.device)
    judge, results = Judge(Classifier(pipe.model, pipe.tokenizer)), {}
    pipe(rows[0], method="fast")
    columns = COLUMNS[:1] if args.only == "speed" else COLUMNS
    print(f"| method | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
    for method in sorted(args.methods, key=lambda name: name != "marc"):  # First, so that peak memory is its own.
        progress = tqdm(rows, desc=method, leave=False, disable=None)
        results[method] = [measure(pipe, judge, row, method, args.only != "speed") for row in progress]
        means = (np.mean([result[column] for result in results[method]]) for column in columns)
        print(f"| {method} | {' | '.join(f'{mean:.3f}' for mean in means)} |", flush=True)
        if method == "marc":
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    if "marc" not in results:
        return
    print(f"\nMaRC's peak memory: {peak:.2f} GB (target: under 3)")
    if args.only == "quality":
        return
    seconds = {method: np.array([result["seconds"] for result in found]) for method, found in results.items()}
    with judge.classifier.frozen():
        windows = [judge.classifier.encoder(row["text"], row["claim"]).windows for row in rows]
        forward = sum(timed(partial(judge.classifier.predict, some))[1] for some in windows)
    seconds["the reference"] = np.array([reference_seconds(judge, row) for row in rows])
    for rival, target in (("the reference", 50), ("integrated_gradients", 2.5)):
        if rival in seconds:
            ratio, least = seconds[rival].sum() / seconds["marc"].sum(), (seconds[rival] / seconds["marc"]).min()
            print(f"MaRC is {ratio:.1f} times as fast as {rival}, at worst {least:.1f} times (target: {target})")
    if "fast" in seconds:
        print(f"fast costs {seconds['fast'].sum() / forward:.2f} forward passes (target with a head: at most 1.5)")


if __name__ == "__main__":
    main()
