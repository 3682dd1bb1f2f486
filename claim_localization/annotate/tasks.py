"""Documents to Label Studio tasks, shared out among annotators."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import regex

from claim_localization import segment
from claim_localization.annotate.config import MARKS, REWRITE, TEXT, VERDICT
from claim_localization.annotate.project import META, Project, Task, distinct_ids
from claim_localization.errors import InputError
from claim_localization.files import atomic
from claim_localization.records import Annotation, Document

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
MAX_CHARACTERS = 100_000


def _column(row: Mapping[str, Any], *names: str) -> str:
    """The first of these columns that is filled in, whatever its letter case."""
    cells = {str(key).strip().lower().replace(" ", "_"): value for key, value in row.items()}
    found = (cells.get(name.strip().lower().replace(" ", "_")) for name in names)
    return next((str(cell).strip() for cell in found if cell not in (None, "")), "")


def _prepared(document: Document, **meta: Any) -> Document:
    if len(document.text) > MAX_CHARACTERS:
        raise InputError(f"record {document.id}: {len(document.text):,} characters; the limit is {MAX_CHARACTERS:,}")
    sentences = document.sentences or segment.sentences(document.text)
    return replace(document, sentences=sentences, meta={key: value for key, value in meta.items() if value})


def _with_abstracts(documents: Iterable[Document]) -> Iterator[Document]:
    empty = []
    for document in documents:
        if document.text.strip() in ("", document.title.strip()):
            empty.append(str(document.id))
        else:
            yield document
    if empty:
        logger.warning("Left out %d records without an abstract: %s", len(empty), ", ".join(empty))


def paper_tasks(documents: Iterable[Document], domain_column: str, hypotheses: Mapping[str, str] | None) -> list[Task]:
    """A task for each record that has an abstract."""
    return [
        Task(_prepared(document, domain=_column(document.meta, domain_column), hypotheses=hypotheses))
        for document in distinct_ids(_with_abstracts(documents))
    ]


def citance_tasks(
    documents: Iterable[Document], domain_column: str, citances: Iterable[Mapping[str, Any]], source: str
) -> list[Task]:
    """A task for each citing sentence, with the abstract that it cites by id or DOI. SciFact keeps titles apart."""
    papers: dict[str, list[Document]] = {}
    for paper in documents:
        for name in {str(paper.id).lower(), _column(paper.meta, "doi").lower()} - {""}:
            papers.setdefault(name, []).append(paper)
    tasks = {}
    for number, row in enumerate(citances, 1):
        citance, cited = _column(row, "citance", "citing_sentence"), _column(row, "cited", "doc_id", "doi")
        if not (citance and cited):
            raise InputError(f"{source}, record {number}: needs the columns `citance` and `cited` (an id or a DOI)")
        found = papers.get(cited.lower()) or papers.get(cited.lower().removeprefix("https://doi.org/"), [])
        if len({paper.text for paper in found}) != 1:
            raise InputError(
                f"{source}, record {number}: {cited!r} names {len(found)} of the papers, and must name one"
            )
        for paper in _with_abstracts(found[:1]):
            if paper.title and paper.text.startswith(paper.title + "\n"):
                paper = replace(paper, text=paper.text[len(paper.title) + 1 :], sentences=None)
            domain = _column(row, domain_column) or _column(paper.meta, domain_column)
            task = Task(_prepared(paper, domain=domain, citance=citance, claim=_column(row, "claim")))
            if task.key in tasks:
                logger.warning("%s, record %d repeats an earlier one, and makes no second task", source, number)
            tasks[task.key] = task
    return list(tasks.values())


def assign(count: int, annotators: Sequence[str], each: int) -> list[list[str]]:
    """`each` annotators for each of `count` tasks. Loads differ by one at most, and those who have met least meet."""
    if not 1 <= each <= len(annotators):
        raise InputError(f"cannot give each abstract to {each} of {len(annotators)} annotators")
    load: Counter[str] = Counter()
    met: Counter[tuple[str, str]] = Counter()
    groups = []
    for _ in range(count):
        group: list[str] = []
        for _ in range(each):
            ranks = {name: (load[name], sum(met[name, b] for b in group)) for name in annotators if name not in group}
            group.append(min(ranks, key=ranks.__getitem__))
        load.update(group)
        met.update((a, b) for a in group for b in group)
        groups.append(group)
    return groups


def lines(document: Document) -> str:
    """The text as annotators see it, a sentence a line. Only white space changes, so the offsets stay."""
    shown = list(regex.sub(r"\s", " ", document.text))
    for sentence in (document.sentences or ())[1:]:
        if sentence.start and shown[sentence.start - 1] == " ":
            shown[sentence.start - 1] = "\n"
    return "".join(shown)


def results(document: Document, annotation: Annotation) -> list[dict[str, Any]]:
    """An annotation in Label Studio's terms."""
    shown = lines(document)
    values: list[tuple[str, str, dict[str, Any]]] = [
        (MARKS, "labels", {"start": s.start, "end": s.end, "text": shown[s.start : s.end], "labels": [s.label]})
        for s in annotation.spans or ()
    ]
    if annotation.target:
        values.append((REWRITE, "textarea", {"text": [annotation.target]}))
    if annotation.label:
        values.append((VERDICT, "choices", {"choices": [annotation.label]}))
    return [
        {"id": f"r{number}", "from_name": name, "to_name": TEXT, "type": kind, "value": value}
        for number, (name, kind, value) in enumerate(values)
    ]


def task_json(job: str, task: Task, assigned_to: str | None = None) -> dict[str, Any]:
    """A task to import. Its annotations become predictions, which an annotator can start from."""
    document = task.document
    data = {
        "paper_id": document.id,
        "title": document.title,
        "text": document.text,
        "lines": lines(document),
        "sentences": [span.to_json() for span in document.sentences or ()],
        **({"claim": ""} if "citance" in document.meta else {}),
        **{key: document.meta[key] for key in META if key in document.meta},
        **({"assigned_to": assigned_to} if assigned_to else {}),
        "job": job,
        "format_version": FORMAT_VERSION,
    }
    predictions = [
        {"model_version": annotation.source, "result": results(document, annotation)}
        | ({} if annotation.confidence is None else {"score": annotation.confidence})
        for annotation in task.annotations
    ]
    return {"data": data, "predictions": predictions} if predictions else {"data": data}


def write_tasks(path: Path, tasks: Iterable[Mapping[str, Any]]) -> None:
    with atomic(path) as draft:
        draft.write_text("[\n" + ",\n".join(map(json.dumps, tasks)) + "\n]\n", encoding="utf-8")


def check_plan(folder: Path, annotators: Sequence[str], each: int) -> None:
    """Refuse a bad plan before any slow work. Names become file names, and an old folder may hold work handed out."""
    for name in annotators:
        if not regex.fullmatch(r"\w[\w .@+-]{0,63}", name):
            raise InputError(f"annotator {name!r}: a name holds up to 64 letters, digits, spaces and . @ + - _")
    if len({name.lower() for name in annotators}) < len(annotators):
        raise InputError("two annotators have the same name")
    if annotators:
        assign(0, annotators, each)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists and is not an empty folder; choose another --output")


def write_project(folder: Path, project: Project, config: str, annotators: Sequence[str], each: int) -> None:
    """Write config.xml, and tasks.json or one tasks-NAME.json for each annotator."""
    with atomic(folder) as draft:
        draft.mkdir()
        (draft / "config.xml").write_text(config, encoding="utf-8")
        if not annotators:
            write_tasks(draft / "tasks.json", (task_json(project.job, task) for task in project.tasks))
            return
        groups = assign(len(project.tasks), annotators, each)
        for name in annotators:
            theirs = (task for task, group in zip(project.tasks, groups, strict=True) if name in group)
            write_tasks(draft / f"tasks-{name}.json", (task_json(project.job, task, name) for task in theirs))
