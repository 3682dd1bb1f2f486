"""Boundary F1 and speed of the sentence splitters on SciARK, and how their time grows with the text.

    CLAIM_LOCALIZATION_TEST_DATA=DIR python benchmarks/splitting.py [train|dev|test]

scispaCy and pysbd are measured where they are installed.
"""

import json
import os
import sys
import textwrap
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from claim_localization import segment
from claim_localization.records import join_sentences

Splitter = Callable[[str], set[int]]


def ours(name: str) -> Splitter:
    return lambda text: {span.start for span in segment.sentences(text, name)}


def splitters() -> dict[str, Splitter]:
    found = {"rules": ours("rules")}
    if find_spec("scispacy"):
        found["scispacy"] = ours("scispacy")
    if find_spec("pysbd"):
        import pysbd

        segmenter = pysbd.Segmenter(char_span=True)
        found["pysbd alone"] = lambda text: {span.start for span in segmenter.segment(text)}
    return found


def compare(papers: list[list[str]]) -> None:
    bodies = [join_sentences(sentences[1:]) for sentences in papers]
    print(f"{'splitter':12} precision recall    F1 abstracts/s")
    for name, split in splitters().items():
        split("Load what is needed.")
        began = time.process_time()
        found = [split(text) - {0} for text, _ in bodies]
        seconds = time.process_time() - began
        gold = [{span.start for span in spans[1:]} for _, spans in bodies]
        hits = sum(len(a & b) for a, b in zip(found, gold, strict=True))
        predicted, expected = sum(map(len, found)), sum(map(len, gold))
        scores = f"{hits / predicted:9.3f} {hits / expected:6.3f} {2 * hits / (predicted + expected):5.3f}"
        print(f"{name:12} {scores} {len(bodies) / seconds:11.0f}")


def wrapping(papers: list[list[str]]) -> None:
    split, same, titled = ours("rules"), 0, 0
    for title, *body in papers:
        text = " ".join(body)
        wrapped = textwrap.fill(text, 80, break_long_words=False, break_on_hyphens=False)
        same += split(wrapped) == split(text)
        titled += len(title) + 1 in split(f"{title}\n{wrapped}")
    print(f"wrapped at 80 columns, of {len(papers)}: same sentences {same}, title above it found {titled}")


def growth(papers: list[list[str]]) -> None:
    units = [" ".join(papers[0]) + " ", "a", ".", "A. ", "(", " ", "\n", "a\n", "AIM ", "© 2020 ", "(c) 2020 A", "a.B"]
    for unit in units:
        seconds = []
        for size in (100_000, 1_000_000):
            began = time.process_time()
            segment.sentences(unit * (size // len(unit)))
            seconds.append(time.process_time() - began)
        print(f"{unit[:12]!r:16} a million characters: {seconds[1]:.2f} s, {seconds[1] / seconds[0]:.0f} times a tenth")


if __name__ == "__main__":
    part = sys.argv[1] if len(sys.argv) > 1 else "test"
    path = Path(os.environ["CLAIM_LOCALIZATION_TEST_DATA"], "sciark", "folds", "fold1", f"{part}.json")
    records = json.loads(path.read_text(encoding="utf-8")).values()
    corpus = [[" ".join(line.split()) for line in record["sentences"] if line.strip()] for record in records]
    compare(corpus)
    wrapping(corpus)
    growth(corpus)
