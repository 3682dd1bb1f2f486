"""A model's findings as predictions for annotators to correct, and its certainty as an order of work."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from claim_localization.annotate.project import (
    CLAIMS_JOB,
    RATIONALE,
    ROLES_JOB,
    Project,
    Task,
    sentence_labels,
    whole_sentences,
)
from claim_localization.errors import InputError
from claim_localization.records import ROLES, Annotation, Span
from claim_localization.spans import sentence_scores

Findings = Sequence[Mapping[str, Any]]
Pipe = Callable[..., Sequence[Findings]]


def _run(pipe: Pipe, project: Project, **options: Any) -> Sequence[Findings]:
    inputs = [
        {
            "id": task.document.id,
            "text": task.document.text,
            "sentences": [span.to_json() for span in task.document.sentences or ()],
            "claim": task.document.meta.get("claim") or task.document.meta.get("citance"),
        }
        for task in project.tasks
    ]
    return pipe(inputs, hypotheses=project.tasks[0].document.meta.get("hypotheses"), **options)


def _certainty(job: str, task: Task, findings: Findings) -> float:
    """The probability of the likeliest answer: for the verdict, the most doubtful hypothesis, or a mean sentence."""
    if job == CLAIMS_JOB:
        return findings[0]["score"]
    if job != ROLES_JOB:
        return min((max(finding["score"], 1 - finding["score"]) for finding in findings), default=1.0)
    if not findings:
        return 1.0
    roles = np.array([sentence_scores(finding, task.document.sentences or ()) for finding in findings])
    return float(np.maximum(roles.max(0), 1 - roles.sum(0)).mean())


def least_certain_first(pipe: Pipe, project: Project) -> None:
    # Scores below the threshold matter here, so every label is asked for.
    options: dict[str, Any] = {ROLES_JOB: {"labels": ROLES[1:]}, CLAIMS_JOB: {}}.get(project.job, {"threshold": 0})
    found = _run(pipe, project, method="fast", **options)
    scores = [_certainty(project.job, task, findings) for task, findings in zip(project.tasks, found, strict=True)]
    project.tasks = [project.tasks[number] for number in np.argsort(scores, kind="stable")]


def add_predictions(pipe: Pipe, project: Project) -> None:
    method = "fast" if project.job == CLAIMS_JOB else None  # A rationale is whole sentences, which one pass gives.
    for task, findings in zip(project.tasks, _run(pipe, project, method=method), strict=True):
        document, verdict = task.document, None
        spans = tuple(Span(s["start"], s["end"], found["label"]) for found in findings for s in found["spans"])
        if project.job == CLAIMS_JOB:
            labels = sentence_labels(document, Annotation(document.id, spans=spans))
            spans, verdict = whole_sentences(document, (label and RATIONALE for label in labels)), findings[0]["label"]
        elif strange := {found["label"] for found in findings} - set(document.meta.get("hypotheses", ROLES)):
            raise InputError(f"the model answers {min(strange)!r}, which is not a label of this job")
        confidence = findings[0]["score"] if findings else None
        task.annotations = [Annotation(document.id, None, verdict, confidence, spans, source="claim-localization")]
