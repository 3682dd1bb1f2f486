"""From word scores to the spans that a person would highlight, and from findings back to sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from claim_localization.records import Span

MOST_SPANS = 4
_CUT = 0.5  # of the best score
_BRIDGED_WORDS = 4
_FEWEST_WORDS = 3
_BRACKETS = {")": "(", "]": "["}


def _trimmed(text: str, words: np.ndarray, first: int, last: int) -> tuple[int, int]:
    """Drop marks at either end, but not a % or a bracket whose partner is inside."""
    inner = text[words[first, 0] : words[last, 1]]

    def loose(index: int) -> bool:
        mark = text[words[index, 0]]
        paired = _BRACKETS[mark] in inner if mark in _BRACKETS else mark == "(" and ")" in inner
        return not (mark.isalnum() or mark == "%" or paired)

    solid = [index for index in range(first, last + 1) if not loose(index)]
    return (solid[0], solid[-1]) if solid else (first, last)


def highlight(text: str, words: np.ndarray, sentence_of: np.ndarray, scores: np.ndarray) -> tuple[Span, ...]:
    """At most `MOST_SPANS` runs of whole words, each inside a sentence, in reading order.

    Words above half the best score are taken and short gaps bridged. Only the best span may be very short.
    """
    if not len(scores) or scores.max() <= 0:
        return ()
    chosen = np.flatnonzero(scores >= _CUT * scores.max())
    breaks = (np.diff(chosen) > _BRIDGED_WORDS + 1) | (np.diff(sentence_of[chosen]) != 0)
    runs = [_trimmed(text, words, run[0], run[-1]) for run in np.split(chosen, np.flatnonzero(breaks) + 1)]
    runs.sort(key=lambda run: -scores[run[0] : run[1] + 1].max())
    runs = [runs[0], *(run for run in runs[1:] if run[1] - run[0] + 1 >= _FEWEST_WORDS)][:MOST_SPANS]
    return tuple(
        Span(int(words[first, 0]), int(words[last, 1]), score=float(scores[first : last + 1].mean()))
        for first, last in sorted(runs)
    )


def sentence_scores(finding: Mapping[str, Any], sentences: Sequence[Span]) -> list[float]:
    """The mean score of each sentence's words in one finding; 0 for a sentence without words."""
    starts = [word["start"] for word in finding["words"]]
    scores = np.array([word["score"] for word in finding["words"]])
    ranges = (np.searchsorted(starts, (sentence.start, sentence.end)) for sentence in sentences)
    return [float(scores[first:stop].mean()) if stop > first else 0.0 for first, stop in ranges]


def sentence_labels(findings: Sequence[Mapping[str, Any]], sentences: Sequence[Span]) -> list[str]:
    """For each sentence, the label of the best finding with a span in it, or "none"."""
    ends, labels = [sentence.end for sentence in sentences], ["none"] * len(sentences)
    for finding in reversed(findings):
        for span in finding["spans"]:
            labels[int(np.searchsorted(ends, span["start"], side="right"))] = finding["label"]
    return labels
