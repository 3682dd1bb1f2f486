"""Agreement between annotators: every coefficient, overall, by label and by domain."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from claim_localization.errors import InputError
from claim_localization.evaluation.coefficients import (
    cohen_kappa,
    fleiss_kappa,
    krippendorff_alpha,
    mean_of,
    mean_share,
)

MAX_ANNOTATORS = 200
MAX_LABELS = 200
_MISSING = -1


@dataclass(frozen=True)
class Marks:
    """The words that each annotator (by column) marked in one text, as (label, word number)."""

    words: Mapping[int, frozenset[tuple[str, int]]]
    domain: str | None = None


def _encode(ratings: Sequence[Sequence[Hashable]], width: int) -> tuple[np.ndarray, list[Hashable]]:
    """[items, annotators] label numbers, and the labels."""
    numbers: dict[Hashable, int] = {}
    table = np.full((len(ratings), width), _MISSING, dtype=np.int32)
    for item, row in enumerate(ratings):
        for column, label in enumerate(row):
            if label is not None and label == label and label != "":  # NaN and "" are how tables spell None.
                table[item, column] = numbers.setdefault(label, len(numbers))
    if len(numbers) > MAX_LABELS:
        raise InputError(f"the ratings hold {len(numbers)} different labels; the limit is {MAX_LABELS}")
    return table, list(numbers)


def _overlaps(marks: Iterable[Marks], label: str | None) -> dict[tuple[int, int] | None, list[float]]:
    """Each text's IoU for each pair of annotators that marked anything, and under None its mean over those pairs."""
    overlaps: dict[tuple[int, int] | None, list[float]] = defaultdict(list)
    for text in marks:
        words = {who: {word for word in found if label in (None, word[0])} for who, found in text.words.items()}
        pairs = [(a, b) for a, b in combinations(sorted(words), 2) if words[a] or words[b]]
        for a, b in pairs:
            overlaps[a, b].append(len(words[a] & words[b]) / len(words[a] | words[b]))
        if pairs:
            overlaps[None].append(fmean(overlaps[pair][-1] for pair in pairs))
    return overlaps


def _section(table: np.ndarray, names: Sequence[str], marks: Sequence[Marks], label: str | None) -> dict[str, Any]:
    rated = table != _MISSING
    counts = np.stack([(table == number).sum(1) for number in range(table.max(initial=0) + 1)], axis=1)
    members = defaultdict(list)
    for item in np.flatnonzero(rated.sum(1) > 1):
        members[tuple(np.flatnonzero(rated[item]).tolist())].append(item)
    groups = {group: fleiss_kappa(counts[items]) for group, items in sorted(members.items())}
    overlaps, pairs = _overlaps(marks, label), []
    for a, b in sorted({pair for group in groups for pair in combinations(group, 2)}):
        both = rated[:, a] & rated[:, b]
        kappa = cohen_kappa(table[both, a], table[both, b]).to_json()
        iou = mean_share(overlaps[a, b]).to_json()
        pairs.append({"annotators": [names[a], names[b]], "cohen_kappa": kappa, "span_iou": iou})
    estimates = {
        "fleiss_kappa": fleiss_kappa(counts),
        "macro_fleiss_kappa": mean_of(list(groups.values())),
        "krippendorff_alpha": krippendorff_alpha(counts),
        "span_iou": mean_share(overlaps[None]),
    }
    return {
        **{name: estimate.value for name, estimate in estimates.items()},
        "raw_agreement": estimates["fleiss_kappa"].raw_agreement,
        "estimates": {name: estimate.to_json() for name, estimate in estimates.items()},
        "pairs": pairs,
        "groups": [
            {"annotators": [names[column] for column in group], "fleiss_kappa": kappa.to_json()}
            for group, kappa in groups.items()
        ],
    }


def agreement(
    ratings: Sequence[Sequence[Hashable]],
    annotators: Sequence[str] | None = None,
    domains: Sequence[str | None] | None = None,
    marks: Sequence[Marks] = (),
    questions: Sequence[str] | None = None,
) -> dict[str, Any]:
    """`ratings` has a label for each item and annotator, or None. Whatever is undefined comes back as None.

    By label means that label against the rest. Where an item may have several labels, give a yes-or-no row for each,
    and name each row's label in `questions`.
    """
    width = max(map(len, ratings), default=0)
    names = [str(number + 1) for number in range(width)] if annotators is None else list(annotators)
    if len(names) < width:
        raise InputError(f"an item has {width} ratings, but only {len(names)} annotators are named")
    if len(names) > MAX_ANNOTATORS:
        raise InputError(f"an item has {len(names)} annotators; the limit is {MAX_ANNOTATORS}. Give one list an item")
    if domains is not None and len(domains) != len(ratings):
        raise InputError(f"there are {len(ratings)} items, but {len(domains)} domains")
    table, labels = _encode(ratings, len(names))
    if not ((table != _MISSING).sum(1) > 1).any():
        raise InputError("no item was rated by two annotators, so there is no agreement to measure")

    def with_labels(rows: np.ndarray, texts: Sequence[Marks]) -> dict[str, Any]:
        part = table[rows]
        if questions is None:
            views = {str(label): np.where(part == _MISSING, part, part == n) for n, label in enumerate(labels)}
        else:
            asked = np.array(questions)[rows]
            views = {label: part[asked == label] for label in set(asked.tolist())}
        by_label = {label: _section(views[label], names, texts, label) for label in sorted(views)}
        return _section(part, names, texts, None) | {"by_label": by_label}

    rows_of = defaultdict(list)
    for row, domain in enumerate(() if domains is None else domains):
        if domain not in (None, ""):
            rows_of[str(domain)].append(row)
    by_domain = {
        domain: with_labels(np.array(rows), [text for text in marks if text.domain == domain])
        for domain, rows in sorted(rows_of.items())
    }
    return with_labels(np.arange(len(table)), marks) | {"by_domain": by_domain, "annotators": names}
