"""Pairs without evidence that look as if they had some. A model that has seen none finds evidence everywhere."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from claim_localization import retrieval
from claim_localization.records import NOT_ENOUGH_INFO, Document
from claim_localization.train.examples import Example

_POOL = 4  # times as many abstracts are retrieved as an epoch uses
# Each population, the words that show that a text speaks of it, and the populations to put in its place.
_POPULATIONS = {
    "mice": ("mice|mouse|murine|rodent", ("humans", "children", "zebrafish")),
    "rats": (r"\brats?\b|rodent", ("humans", "dogs")),
    "humans": ("human|patient|people|participant|adult", ("mice", "dogs", "zebrafish")),
    "patients": ("patient", ("mice", "dogs", "children")),
    "people": ("people|participant|patient|adult", ("rats", "infants")),
    "children": ("child|infant|p(a)?ediatric|adolescen", ("adults", "mice")),
    "infants": ("infant|child|neonat|newborn", ("adults", "rats")),
    "adults": ("adult|elderly|older", ("children", "infants", "mice")),
    "women": ("women|female", ("men", "children")),
    "men": (r"\bmen\b|\bmales?\b", ("women", "children")),
    "dogs": (r"\bdogs?\b|canine", ()),
    "zebrafish": ("zebrafish", ("mice", "humans")),
}


def retrieved(examples: Sequence[Example], library: Sequence[Document], each_epoch: int) -> list[Example]:
    """For each claim, the abstracts that BM25 ranks highest among those that it is not paired with."""
    paired = defaultdict(set)
    for example in examples:
        paired[example.claim or ""].add(example.document.text)
    count = _POOL * each_epoch
    found = retrieval.build(library, "bm25").search(list(paired), count + max(map(len, paired.values())))
    return [
        Example(document, claim, (NOT_ENOUGH_INFO,), (), chance=1 / _POOL)
        for claim, documents in zip(paired, found, strict=True)
        for document in [document for document in documents if document.text not in paired[claim]][:count]
    ]


def other_populations(examples: Sequence[Example]) -> list[Example]:
    """Claims with evidence, moved by rule to a population that their abstract never mentions."""
    moved = []
    for example in examples:
        if example.labels == (NOT_ENOUGH_INFO,):
            continue
        text, claim = example.document.text.lower(), example.claim or ""
        for name, (signs, others) in _POPULATIONS.items():
            if not re.search(signs, text):
                continue
            for other in (other for other in others if not re.search(_POPULATIONS[other][0], text)):
                swapped, count = re.subn(rf"\b{name}\b", other, claim, flags=re.IGNORECASE)
                if count:
                    swapped = swapped[0].upper() + swapped[1:]
                    moved.append(replace(example, claim=swapped, labels=(NOT_ENOUGH_INFO,), evidence=(), chance=0.5))
    return moved
