"""Finds the gold rows and the task for files of predictions, and measures each file against them."""

from collections.abc import Sequence
from pathlib import Path

from claim_localization.corpora._open import corpus_name, open_corpus
from claim_localization.corpora._rows import Row
from claim_localization.errors import InputError, reading
from claim_localization.evaluation.results import Result, measure, read_predictions
from claim_localization.evaluation.tasks import TASKS, Faithfulness, SciFact, guess_task, task_of_prediction


def _default_split(splits: dict[str, list[Row]]) -> str:
    """The test split, unless it is missing or unlabelled, as SciFact's is."""
    for split in ("test", "validation"):
        if any(row.get("evidence") is not None or row.get("labels") is not None for row in splits.get(split, ())):
            return split
    return next(iter(splits))


def measure_files(
    paths: Sequence[str],
    corpus: str | None,
    split: str | None = None,
    data_dir: str | Path | None = None,
    task: str | None = None,
) -> tuple[list[Result], str | None]:
    """A result for each file, all on the same texts, and the name of the split that they are from.

    `corpus` is NAME[:CONFIG], an exported FOLDER[:CONFIG] or a file. SciFact's config follows from the predictions.
    """
    files = [read_predictions(path) for path in paths]
    first = files[0].rows[0]
    task = task or task_of_prediction(first)
    if task is not None and task not in TASKS:
        raise InputError(f"unknown task {task!r}; choose from {', '.join(TASKS)}")
    if task == Faithfulness.name and corpus is None:
        rows = [{"id": id} for id in dict.fromkeys(id for file in files for id in file.by_id)]
    elif corpus is None:
        raise InputError(f"{paths[0]}: give the gold to score it against with --corpus")
    else:
        corpus, config = corpus.rsplit(":", 1) if ":" in corpus and not Path(corpus).exists() else (corpus, "")
        if corpus_name(corpus) == "scifact":
            config = config or ("claims" if task == SciFact.name else "pairs")
        splits = open_corpus(corpus, config or None, data_dir)
        split = split or _default_split(splits)
        if split not in splits:
            raise InputError(f"{corpus}: no split {split!r}; choose from {', '.join(splits)}")
        rows, split = splits[split], split if corpus_name(corpus) else None
    kind = TASKS[task or guess_task(rows, first)]
    if not (gold := [row for row in rows if kind.annotated(row)]):
        where = corpus if split is None else f"{corpus}, split {split}"
        raise InputError(f"{where}: no row is annotated for the task {kind.name!r}")
    for row in gold:
        with reading(f"{corpus}, record {row['id']}"):
            kind.check(row)
    chosen = kind(gold, [row for file in files for row in file.rows])
    return [measure(chosen, gold, file) for file in files], split
