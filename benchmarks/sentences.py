"""Throughput from text to claim findings against BERT-base on the same sentences, and memory over a long run."""

import argparse
import os
import resource
import time
from itertools import cycle, islice

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from claim_localization import load, segment
from claim_localization.corpora import load_corpus

BERT = "google-bert/bert-base-uncased"


def bert_seconds(texts: list[str]) -> float:
    """Batches of 32 sentences, sorted by length so that the baseline wastes little on padding."""
    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModelForSequenceClassification.from_pretrained(BERT)
    sentences = sorted((text[s.start : s.end] for text in texts for s in segment.sentences(text)), key=len)
    start = time.perf_counter()
    with torch.inference_mode():
        for at in range(0, len(sentences), 32):
            model(**tokenizer(sentences[at : at + 32], padding=True, truncation=True, return_tensors="pt"))
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("speed", "memory"))
    parser.add_argument("--models", nargs="+", default=["claims-small", "default"], help="memory uses the first")
    parser.add_argument("--count", type=int, default=64, help="abstracts for the speed run")
    args = parser.parse_args()
    texts = list(load_corpus("sciark", None, os.environ.get("CLAIM_LOCALIZATION_TEST_DATA"))["train"]["text"])
    if args.measure == "memory":
        peaks = {}
        for done, _ in enumerate(load(args.models[0], "cpu")(islice(cycle(texts), 10_000)), 1):
            if done % 1000 == 0:
                peaks[done] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
                print(f"{done:,} abstracts: peak {peaks[done]:.0f} MB", flush=True)
        print(f"10,000 abstracts take {peaks[10_000] / peaks[1000]:.2f} times the memory of 1,000")
        return
    texts = texts[: args.count]
    baseline = bert_seconds(texts)
    print(f"BERT-base: {len(texts) / baseline:.1f} abstracts a second")
    for model in args.models:
        pipe = load(model, "cpu")
        pipe(texts[0])
        start = time.perf_counter()
        pipe(texts)
        seconds = time.perf_counter() - start
        print(f"{model}: {len(texts) / seconds:.1f} abstracts a second, {baseline / seconds:.1f} times BERT-base")


if __name__ == "__main__":
    main()
