"""Annotations as the items that agreement is measured on."""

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


def table_agreement(path: str | Path) -> dict[str, Any]:
    """For a table with a row for each item and a column for each annotator. Letter case is ignored."""
    rows = [
        {name: "" if cell is None else " ".join(str(cell).split()) for name, cell in row.items()}
        for row in formats.read_table(path)
    ]
    columns = list(dict.fromkeys(name for row in rows for name in row))
    names = [name for name in columns if name.lower() not in _NOT_ANNOTATORS]
    domain = next((name for name in columns if name.lower() == "domain"), "")
    ratings = [[row.get(name, "").lower() for name in names] for row in rows]
    for name, labels in zip(names, zip(*ratings, strict=True), strict=True):
        if len(set(labels)) == len(labels) > 10:
            raise InputError(
                f"{path}: column {name!r} differs in every row, so holds no labels; call it `id` or `text`"
            )
    ratings = [["" if label in ("na", "n/a") else label for label in row] for row in ratings]
    try:
        return agreement(ratings, names, [row.get(domain) for row in rows])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
