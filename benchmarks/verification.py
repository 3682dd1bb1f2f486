"""What a claim costs beside its model passes, how indexing grows, retrieval's recall, and the defaults' rivals.

    CLAIM_LOCALIZATION_TEST_DATA=DIR python benchmarks/verification.py [cost] [scaling] [recall] [choices]

With no part named, `cost` and `scaling` run. The exit status is 1 if a figure misses its target.
"""

import argparse
import os
import random
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from claim_localization import registry, retrieval
from claim_localization.files import read_jsonl
from claim_localization.records import Document

MOST_COST = 1.2  # times the model passes
MOST_GROWTH = 1.3  # in time or memory for each abstract, from the small corpus to the large
LEAST_RECALL = 0.85
SIZES = (5_000, 50_000)
SLICE = 150  # training claims
RIVALS: list[dict[str, Any]] = [
    {},
    *({"retriever": name} for name in ("bm25", "tfidf")),
    *({"match_weight": weight} for weight in (0, 1)),
    *({"k": k} for k in (1, 2)),
    *({"label_threshold": threshold} for threshold in (0.3, 0.7)),
]


def documents(data: Path) -> list[Document]:
    papers = read_jsonl(data / "corpus.jsonl")
    return [Document(paper["doc_id"], " ".join(paper["abstract"]), paper["title"]) for paper in papers]


def seconds(work: Callable[[], Any]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def cost(data: Path, args: argparse.Namespace) -> bool:
    """The bare passes are the model alone on each retrieved pair, already tokenized, unpadded and cut at 512 tokens.

    Each claim is verified by itself, right after its bare passes. The hybrid has its candidates' vectors by then, as it
    has from a saved index.
    """
    import torch

    from claim_localization import Verifier, load, verification

    pipe, name = load(args.model, "cpu"), args.retriever or verification.DEFAULT_RETRIEVER
    claims = [row["claim"] for row in read_jsonl(data / "claims_train.jsonl")][::80]
    index = retrieval.build(documents(data), name, "cpu", args.index)
    verifier = Verifier(data / "corpus.jsonl", model=pipe, retriever=index)
    verifier(claims[0])
    passes = whole = 0.0
    for claim, hits in zip(claims, index.search(claims, verifier.k), strict=True):
        for found in hits:
            pair = pipe.tokenizer(found.text, claim, truncation="only_first", max_length=512, return_tensors="pt")
            with torch.no_grad():
                passes += seconds(partial(pipe.model, **pair))
        whole += seconds(partial(verifier, claim))
    print(f"cost: {len(claims)} claims, k = {verifier.k}, {name}: {whole / len(claims):.2f} s a claim, ", end="")
    print(f"{whole / passes:.2f} times its passes (target: at most {MOST_COST})")
    return whole / passes <= MOST_COST


def _index(data: Path, name: str, size: int) -> tuple[float, float]:
    """Seconds and megabytes of peak memory to index simulated abstracts.

    Each is drawn from SciFact's sentences and has words of its own, so that the vocabulary grows as a real one does.
    """
    papers, rng = list(read_jsonl(data / "corpus.jsonl")), random.Random(0)
    sentences = [sentence for paper in papers for sentence in paper["abstract"]]

    def text() -> str:
        own = ("".join(rng.choices("bcdfghklmnprtv", k=8)) for _ in range(3))
        return " ".join([*rng.choices(sentences, k=9), *own])

    corpus = [Document(number, text(), rng.choice(papers)["title"]) for number in range(size)]
    retrieval.build(corpus[:10], name)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    took = seconds(lambda: retrieval.build(corpus, name))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return took, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / unit


def scaling(data: Path, args: argparse.Namespace) -> bool:
    met = True
    for name in [args.retriever] if args.retriever else ["bm25", "tfidf"]:
        # A process for each run, since a process's peak memory never falls.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            small, large = (pool.submit(_index, data, name, size).result() for size in SIZES)
        for unit, few, many in zip(("s", "MB"), small, large, strict=True):
            growth = (many / SIZES[1]) / (few / SIZES[0])
            print(f"scaling: {name}: {few:.1f} {unit} for {SIZES[0]:,}, {many:.1f} {unit} for {SIZES[1]:,}; ", end="")
            print(f"{growth:.2f} times as much an abstract (target: at most {MOST_GROWTH})")
            met &= growth <= MOST_GROWTH
    return met


def recall(data: Path, args: argparse.Namespace) -> bool:
    from claim_localization.evaluation.scifact import recall_at_k

    corpus, best = documents(data), 0.0
    claims = [row for row in read_jsonl(data / f"claims_{args.split}.jsonl") if row["evidence"]]
    for name in [args.retriever] if args.retriever else registry.names("retrieval"):
        hits = retrieval.build(corpus, name, folder=args.index).search([row["claim"] for row in claims], 10)
        ids, gold = [[found.id for found in some] for some in hits], [row["evidence"] for row in claims]
        scores = {k: recall_at_k(ids, gold, k) for k in (1, 3, 5, 10)}
        print(f"recall: {name}, {args.split}: " + ", ".join(f"{score:.3f} at {k}" for k, score in scores.items()))
        best = max(best, scores[3])
    return best >= LEAST_RECALL


def choices(data: Path, args: argparse.Namespace) -> bool:
    """End-to-end F1 on a slice of train, for the default settings and for one change at a time."""
    from claim_localization import Verifier, load
    from claim_localization.evaluation.scifact import scifact_scores

    claims, pipe, known = list(read_jsonl(data / "claims_train.jsonl")), load(args.model), {}
    random.Random(0).shuffle(claims)
    claims = claims[:SLICE]

    def once(inputs: list[dict[str, Any]], **options: Any) -> list[Any]:
        for given in inputs:
            if (given["claim"], given["text"]) not in known:
                known[given["claim"], given["text"]] = pipe(given, **options)
        return [known[given["claim"], given["text"]] for given in inputs]

    found = []
    for settings in RIVALS:
        results = Verifier(data / "corpus.jsonl", model=once, index=args.index, **settings)(claims)
        predicted = [{str(finding["doc_id"]): finding for finding in findings} for findings in results]
        found.append(scifact_scores(predicted, [claim["evidence"] for claim in claims])["abstract_label_only_f1"])
        print(f"choices: {settings or 'the defaults'}: abstract label F1 {found[-1]:.3f}", flush=True)
    return found[0] == max(found)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cost, scaling, recall, choices)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", type=parts.__getitem__, default=[cost, scaling])
    parser.add_argument("--model", default="scifact")
    parser.add_argument("--retriever", choices=registry.names("retrieval"))
    parser.add_argument("--index", help="a folder to keep indexes in")
    parser.add_argument("--split", choices=("train", "dev"), default="dev")
    arguments = parser.parse_args()
    folder = Path(os.environ["CLAIM_LOCALIZATION_TEST_DATA"], "scifact")
    results = [part(folder, arguments) for part in arguments.parts]
    sys.exit(not all(results))
