"""Matches files of predictions with gold rows, and gives their scores with intervals or a significance test."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from claim_localization import formats
from claim_localization.errors import InputError, reading
from claim_localization.evaluation.significance import Statistic, bootstrap_interval, randomization_test
from claim_localization.evaluation.tasks import Row, Task, Words

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Predictions:
    """The rows of one file, by id. Several rows may score the words of one text."""

    path: str
    by_id: Mapping[str, Sequence[Row]]

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.by_id.values() for row in rows]


def read_predictions(path: str | Path) -> Predictions:
    by_id = defaultdict(list)
    for number, row in enumerate(formats.read_table(path), 1):
        with reading(f"{path}, row {number}"):
            by_id[str(row["id"])].append(row)
    return Predictions(str(path), dict(by_id))


@dataclass(frozen=True)
class Result:
    """`table` has the task's numbers for each of the `gold` rows."""

    task: Task
    gold: Sequence[Row]
    predictions: Predictions
    table: NDArray[np.float64]

    def scores(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.task.scores(self.table.mean(0)).items()}

    def statistic(self, metric: str) -> Statistic:
        if metric not in self.scores():
            raise InputError(f"no metric {metric!r} for {self.task.name}; choose from {', '.join(self.scores())}")
        return lambda means: self.task.scores(means)[metric]


def measure(task: Task, gold: Sequence[Row], predictions: Predictions) -> Result:
    """Every gold row needs a prediction, since leaving out the hard ones would flatter a system."""
    if missing := [row["id"] for row in gold if row["id"] not in predictions.by_id]:
        raise InputError(
            f"{predictions.path}: no row with id {missing[0]!r}; {len(missing)} of the {len(gold)} annotated texts "
            "have none. Are the corpus, its config and its split the right ones?"
        )
    if unused := len(predictions.by_id) - len(gold):
        logger.warning("%s: %d ids have no gold to be scored against", predictions.path, unused)
    table, blank = [], 0
    for row in tqdm(gold, desc="Scoring", unit="text", delay=2, disable=None):
        predicted = predictions.by_id[row["id"]]
        with reading(f"{predictions.path}, record {row['id']}"):
            table.append(np.asarray(task.measure(row, predicted), dtype=float))
            if not np.isfinite(table[-1]).all():
                raise InputError("its scores must be finite numbers")
        blank += isinstance(task, Words) and not any(each.get("findings") or each.get("words") for each in predicted)
    if blank:
        logger.warning("%s: %d texts have no word scores, so all their words tie", predictions.path, blank)
    return Result(task, gold, predictions, np.array(table))


def summarize(result: Result, seed: int = 0) -> dict[str, Any]:
    """Each score with its 95% bootstrap interval over texts."""
    scores = result.scores()
    intervals = {name: list(bootstrap_interval(result.table, result.statistic(name), seed=seed)) for name in scores}
    return {"task": result.task.name, "n": len(result.gold), "scores": scores, "intervals": intervals}


def compare(a: Result, b: Result, metric: str | None = None, trials: int = 10_000, seed: int = 0) -> dict[str, Any]:
    metric = metric or a.task.headline
    test = randomization_test(a.table, b.table, a.statistic(metric), trials=trials, seed=seed)
    return {"task": a.task.name, "n": len(a.gold), "metric": metric, **asdict(test)}
