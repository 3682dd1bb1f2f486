"""Writes a project as a corpus to train on, with the disagreements beside it."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from claim_localization.annotate.merge import Merged, merge
from claim_localization.annotate.project import CLAIMS_JOB, HYPOTHESES_JOB, ROLES_JOB, Project, Task, distinct_ids
from claim_localization.annotate.tasks import task_json, write_tasks
from claim_localization.corpora._rows import Row, make_row
from claim_localization.errors import InputError, reading
from claim_localization.files import read_jsonl, write_jsonl
from claim_localization.records import Annotation, Document, spans_from_json

logger = logging.getLogger(__name__)


def adjudicate(project: Project, rulings: Project) -> None:
    """Let the annotations in `rulings` override those of the same tasks."""
    tasks = {task.key: task for task in project.tasks}
    for ruled in rulings.tasks:
        if ruled.key not in tasks or rulings.job != project.job:
            raise InputError(f"the adjudicated paper {ruled.document.id} is not a task of these exports")
        if len(ruled.annotations) > 1:
            raise InputError(f"paper {ruled.document.id} has {len(ruled.annotations)} rulings, and can take only one")
        if ruled.annotations:
            tasks[ruled.key].ruling = ruled.annotations[0]


def _own_labels(task: Task) -> list[dict[str, Any]]:
    """Each annotator's work as they gave it. Every key is always there, as Arrow needs."""
    return [
        {
            "annotator": annotation.source,
            "claim": annotation.target,
            "verdict": annotation.label,
            "spans": [{"start": s.start, "end": s.end, "label": s.label} for s in annotation.spans or ()],
        }
        for annotation in task.annotations
    ]


def read_corpus(path: Path) -> Project:
    """The annotators' own labels, back from a JSON Lines corpus that `write_corpus` wrote."""
    tasks, job = [], ROLES_JOB
    for row in read_jsonl(path):
        with reading(f"{path}, record {row.get('id')}"):
            job = ROLES_JOB if row["labels"] is None else HYPOTHESES_JOB
            meta = {key: row[key] for key in ("domain", "hypotheses") if row.get(key)}
            annotations = [
                Annotation(row["id"], spans=spans_from_json(own["spans"]), source=own["annotator"])
                for own in row["annotations"]
            ]
            tasks.append(Task(Document.from_json(row | {"meta": meta}), annotations))
    return Project(job, tasks)


def _rows(job: str, done: Sequence[tuple[Task, Merged]]) -> Iterable[Row]:
    for document, (task, merged) in zip(distinct_ids(task.document for task, _ in done), done, strict=True):
        spans = sorted(
            (span for found in merged.annotations for span in found.spans or ()), key=lambda span: span.start
        )
        columns: dict[str, Any] = {"domain": document.meta.get("domain"), "annotations": _own_labels(task)}
        if job == HYPOTHESES_JOB:
            columns["hypotheses"] = list(document.meta.get("hypotheses", ()))  # Those asked about.
            columns["labels"] = [found.label for found in merged.annotations]
            columns["definitions"] = [document.meta.get("hypotheses", {}).get(name, "") for name in columns["labels"]]
        yield make_row(document.id, document.title, document.text, document.sentences or (), evidence=spans, **columns)


def _scifact(done: Sequence[tuple[Task, Merged]]) -> dict[str, list[Row]]:
    papers: dict[tuple[Any, ...], Document] = {task.key[:2]: task.document for task, _ in done}
    # SciFact's ids are whole numbers. The papers' own are kept if they all are.
    ids = [id for id, _ in papers]
    numeric = all(id.isascii() and id.isdigit() and len(id) < 16 for id in ids) and len(set(map(int, ids))) == len(ids)
    numbers = {key: int(key[0]) if numeric else number for number, key in enumerate(papers, 1)}
    corpus = [
        {
            "doc_id": numbers[key],
            "title": paper.title,
            "abstract": [paper.text[span.start : span.end] for span in paper.sentences or ()],
            "structured": False,
            "paper_id": paper.id,
        }
        for key, paper in papers.items()
    ]
    claims: list[Row] = []
    own = []
    for task, merged in done:
        doc_id, citance = numbers[task.key[:2]], task.document.meta["citance"]
        own.append({"doc_id": doc_id, "citance": citance, "annotations": _own_labels(task)})
        for found in merged.annotations:
            starts = {span.start for span in found.spans or ()}
            rationale = [n for n, sentence in enumerate(task.document.sentences or ()) if sentence.start in starts]
            evidence = {str(doc_id): [{"sentences": rationale, "label": found.label}]} if rationale else {}
            claims.append(
                {"id": len(claims) + 1, "claim": found.target, "evidence": evidence, "cited_doc_ids": [doc_id]}
            )
    return {"corpus.jsonl": corpus, "claims_train.jsonl": claims, "annotations.jsonl": own}


def write_corpus(project: Project, output: Path) -> None:
    """`output` is a JSON Lines file, or for the claims job a folder in SciFact's format."""
    is_claims = project.job == CLAIMS_JOB
    if is_claims == (output.suffix.lower() == ".jsonl"):
        wanted = "a folder, for SciFact's format" if is_claims else "a file that ends in .jsonl"
        raise InputError(f"{output}: the corpus of a {project.job} job needs --output to be {wanted}")
    if is_claims and (output / "corpus.jsonl").exists() and not (output / "annotations.jsonl").exists():
        raise InputError(f"{output} holds another corpus; choose another --output")
    done = [(task, merge(project.job, task)) for task in project.tasks if task.annotations or task.ruling]
    if waiting := [str(task.document.id) for task in project.tasks if not (task.annotations or task.ruling)]:
        logger.warning("Left out %d tasks that nobody has annotated: %s", len(waiting), ", ".join(waiting))
    if is_claims:
        for name, rows in _scifact(done).items():
            write_jsonl(output / name, rows)
    else:
        write_jsonl(output, _rows(project.job, done))
    listing, to_rule = (
        output / name if is_claims else output.with_suffix(f".{name}")
        for name in ("disagreements.jsonl", "adjudication.json")
    )
    disputed = [(task, merged.disagreements) for task, merged in done if merged.disagreements]
    disputed.sort(key=lambda pair: not any(disagreement.tie for disagreement in pair[1]))
    found = [{"id": task.document.id, **disagreement.to_json()} for task, many in disputed for disagreement in many]
    write_jsonl(listing, found)
    write_tasks(to_rule, (task_json(project.job, task) for task, _ in disputed))
    logger.info("Wrote %d tasks by %d annotators to %s", len(done), len(project.annotators), output)
    logger.info("%d disagreements, %d of them ties, are in %s", len(found), sum(row["tie"] for row in found), listing)
