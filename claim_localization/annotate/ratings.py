"""Annotations as the items that agreement is measured on."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from claim_localization import formats
from claim_localization.annotate.project import (
    CLAIMS_JOB,
    HYPOTHESES_JOB,
    ROLES_JOB,
    Project,
    Task,
    marked_words,
    sentence_labels,
    whole_sentences,
)
from claim_localization.errors import InputError
from claim_localization.evaluation.agreement import Marks, agreement
from claim_localization.records import Annotation, Span

logger = logging.getLogger(__name__)

ITEMS = {ROLES_JOB: "sentences", HYPOTHESES_JOB: "pairs of abstract and hypothesis", CLAIMS_JOB: "verdicts"}
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_NOT_ANNOTATORS = {"id", "item", "text", "sentence", "title", "domain"}


def counted_spans(job: str, task: Task, annotation: Annotation) -> tuple[Span, ...]:
    """An annotation's marks as they count: whole sentences, but for hypotheses."""
    if job == HYPOTHESES_JOB:
        return annotation.spans or ()
    spans = whole_sentences(task.document, sentence_labels(task.document, annotation))
    return tuple(replace(span, label=annotation.label or span.label) for span in spans)


def _hypotheses(project: Project) -> list[str]:
    marked = {span.label for task in project.tasks for found in task.annotations for span in found.spans or ()}
    return sorted(map(str, marked.union(*(task.document.meta.get("hypotheses", ()) for task in project.tasks))))


def _answers(job: str, task: Task, annotation: Annotation, hypotheses: Sequence[str]) -> list[str | None]:
    """One annotator's label for each item of a task."""
    if job == ROLES_JOB:
        return [label or "none" for label in sentence_labels(task.document, annotation)]
    if job == CLAIMS_JOB:
        return [annotation.label or (None if annotation.target or annotation.spans else "no claim")]
    marked = {span.label for span in annotation.spans or ()}
    return ["yes" if name in marked else "no" for name in hypotheses]


def project_agreement(project: Project) -> dict[str, Any]:
    names = project.annotators
    hypotheses = _hypotheses(project) if project.job == HYPOTHESES_JOB else []
    ratings, domains, marks = [], [], []
    for task in (task for task in project.tasks if task.annotations):
        columns = {names.index(str(annotation.source)): annotation for annotation in task.annotations}
        answers = [_answers(project.job, task, annotation, hypotheses) for annotation in columns.values()]
        for item in zip(*answers, strict=True):
            ratings.append(list(map(dict(zip(columns, item, strict=True)).get, range(len(names)))))
            domains.append(task.document.meta.get("domain"))
        spans = {column: counted_spans(project.job, task, annotation) for column, annotation in columns.items()}
        words = {column: marked_words(task.document, theirs) for column, theirs in spans.items()}
        marks.append(Marks(words, task.document.meta.get("domain")))
    return agreement(ratings, names, domains, marks, hypotheses * len(marks) or None)


def _label(cell: Any) -> str:
    """A cell as a label, however it was typed; "" for a missing one."""
    label = " ".join(unicodedata.normalize("NFKC", "" if cell is None else str(cell)).lower().split()).rstrip(".")
    return "" if label in ("na", "n/a") else label.removesuffix(".0")


def table_agreement(path: str | Path) -> dict[str, Any]:
    """For a table with a row for each item and a column for each annotator."""
    rows = list(formats.read_table(path))
    header = list(dict.fromkeys(name for row in rows for name in row))
    domain = next((name for name in header if name.lower() == "domain"), "")
    columns = {name: [_label(row.get(name)) for row in rows] for name in header if name.lower() not in _NOT_ANNOTATORS}
    users = Counter(label for labels in columns.values() for label in set(labels) - {""})
    for name, labels in list(columns.items()):
        own = set(labels) - {""}
        shared = sum(users[label] > 1 for label in own)
        # Notes and row numbers: nothing in common with the other columns, or a new value in every row.
        if len(columns) > 2 and (not shared or len(own) == len(labels) > max(2 * shared, 5)):
            logger.warning(
                "%s: column %r does not use the others' labels, so is not taken for an annotator", path, name
            )
            del columns[name]
        elif strange := sorted(label for label in own if users[label] == 1):
            logger.warning("%s: only %r uses %s; check for typing errors", path, name, str(strange[:5])[1:-1])
    domains = [str(row.get(domain) or "").strip() for row in rows]
    try:
        return agreement(list(zip(*columns.values(), strict=True)), list(columns), domains if columns else None)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
