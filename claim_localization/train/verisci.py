"""The VeriSci arrangement (Wadden et al. 2020): a sentence selector, and a labeller that reads what it selects.

Both are `pairs` models. They differ only in their rows, which are derived here from pairs of a claim and an abstract.
"""

import logging
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from claim_localization.errors import InputError
from claim_localization.records import NOT_ENOUGH_INFO, Document
from claim_localization.train import negatives, recipes
from claim_localization.train.examples import Example, Row, example_of, held_out
from claim_localization.train.settings import Recipe

logger = logging.getLogger(__name__)


def _row(example: Example, kept: Sequence[int]) -> Row:
    """The claim beside these sentences alone. Without evidence among them, the verdict is lost."""
    part = example.only(kept)
    return {
        "id": f"{example.document.id}:{'+'.join(map(str, kept))}",
        "claim": example.claim,
        "text": part.document.text,
        "sentences": [span.to_json() for span in part.sentences],
        "labels": list(example.labels) if part.evidence else [NOT_ENOUGH_INFO],
        "evidence": [span.to_json() for span in part.evidence or ()],
    }


def _filled(example: Example) -> list[int]:
    return [i for i, span in enumerate(example.sentences) if example.document.text[span.start : span.end].strip()]


def selector_rows(examples: Iterable[Example]) -> list[Row]:
    """A row for every sentence."""
    return [_row(example, [index]) for example in examples for index in _filled(example)]


def labeller_rows(examples: Iterable[Example], seed: int) -> list[Row]:
    """For each abstract: each rationale, all of them together, and one or two other sentences drawn at random."""
    rng, rows = random.Random(seed), []
    for example in examples:
        groups, others = defaultdict(list), []
        for index in _filled(example):
            found = {span.group for span in example.evidence_in(example.sentences[index])}
            for group in sorted(found, key=str):
                groups[group].append(index)
            others += [] if found else [index]
        together = sorted({index for group in groups.values() for index in group})
        drawn = sorted(rng.sample(others, min(len(others), rng.randint(1, 2))))
        choices = dict.fromkeys(map(tuple, [*groups.values(), together, drawn]))
        rows += [_row(example, kept) for kept in choices if kept]
    return rows


def _explained(rows: Iterable[Row]) -> list[Example]:
    examples = [example_of(row, "pairs") for row in rows]
    kept = [example for example in examples if example.evidence or example.labels == (NOT_ENOUGH_INFO,)]
    if len(kept) < len(examples):
        logger.warning("Left out %d pair(s) that have a verdict but no evidence spans.", len(examples) - len(kept))
    return kept


def _with_retrieved(examples: list[Example], library: Sequence[Document], count: int) -> list[Example]:
    """With the `count` nearest abstracts that each claim is not paired with."""
    by_claim = defaultdict(list)
    for found in negatives.retrieved(examples, library, count) if count and examples else ():
        by_claim[found.claim].append(found)
    return examples + [found for nearest in by_claim.values() for found in nearest[:count]]


def train(
    recipe: Recipe,
    rows: Iterable[Row],
    validation_rows: Iterable[Row] | None,
    output: str | Path,
    library: Sequence[Document] = (),
    sources: Sequence[str] = (),
) -> dict[str, float]:
    """As `recipes.train` with a `pairs` recipe, but writes two models: `output/selector` and `output/labeller`."""
    output = Path(output)
    if output.is_file() or (output / "config.json").exists():
        raise InputError(f"{output} holds something else than a selector and a labeller; choose a new or empty folder")
    for stage in ("labeller", "selector"):
        recipes.check_output(output / stage)
    examples, validation = _explained(rows), _explained(validation_rows or ())
    if not any(example.evidence for example in examples):
        raise InputError("a sentence selector learns from evidence spans, and no training record has any")
    if validation_rows is None:  # Before the abstracts are cut up, so that none has sentences on both sides.
        examples, validation = held_out(examples, recipe.validation_share)
    library = library or list({example.document.text: example.document for example in examples}.values())
    splits = [_with_retrieved(split, library, recipe.negatives) for split in (examples, validation)]
    # The rows are already cut down to their evidence, so there is nothing left to thin out.
    recipe = replace(recipe, kind="pairs", negatives=0, injection=False, phrases=False)
    stages = {
        "labeller": (recipe, [labeller_rows(split, recipe.seed) for split in splits]),
        "selector": (replace(recipe, population_swaps=False), [selector_rows(split) for split in splits]),
    }
    scores: dict[str, float] = {}
    for stage, (settings, (train_rows, held_rows)) in stages.items():
        logger.info("Training the %s on %s rows.", stage, f"{len(train_rows):,}")
        found = recipes.train(settings, train_rows, held_rows, output / stage, sources=sources)
        scores |= {f"{stage}_{name}": value for name, value in found.items()}
    return scores
