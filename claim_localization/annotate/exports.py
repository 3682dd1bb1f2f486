"""Reads Label Studio's JSON and JSON-MIN exports."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from claim_localization import segment
from claim_localization.annotate.config import REWRITE, VERDICT
from claim_localization.annotate.project import (
    CLAIMS_JOB,
    HYPOTHESES_JOB,
    JOBS,
    META,
    ROLES_JOB,
    Project,
    Task,
)
from claim_localization.annotate.tasks import FORMAT_VERSION, MAX_CHARACTERS
from claim_localization.errors import InputError, reading
from claim_localization.records import ROLES, VERDICTS, Annotation, Document, Span, spans_from_json

logger = logging.getLogger(__name__)

MAX_BYTES = 500_000_000


@dataclass
class _Entry:
    """One task of one export, with one annotation or none. `user` is what that export calls the annotator."""

    document: Document
    job: str | None
    assigned_to: str | None
    annotation: Annotation | None = None
    user: str = ""
    saved_at: str = ""


def _squeezed(text: str) -> str:
    return "".join(text.replace("\\n", "").split())  # The editor stores a line break as a backslash and an n.


def _offsets(text: str, value: Mapping[str, Any]) -> tuple[int, int]:
    """Code-point offsets. Older versions count UTF-16 units, and only the stored text tells which this one did."""
    start, end = int(value["start"]), int(value["end"])
    if not 0 <= start <= end:
        raise InputError(f"a span runs from {start} to {end}")
    units = text.encode("utf-16-le", "surrogatepass")
    converted = [len(units[: 2 * at].decode("utf-16-le", "surrogatepass")) for at in (start, end)]
    readings = [(start, end)] * (end <= len(text)) + [(converted[0], converted[1])] * (2 * end <= len(units))
    for first, last in readings:
        piece = text[first:last]
        if value.get("text") is None or _squeezed(piece) == _squeezed(value["text"]):
            first += len(piece) - len(piece.lstrip())
            return first, first + len(piece.strip())
    raise InputError(f"the span from {start} to {end} does not hold its stored text {value.get('text', '')[:60]!r}")


def _document(data: Mapping[str, Any]) -> Document:
    if data.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise InputError(
            f"made in task format {data['format_version']} by a newer claim-localization; upgrade this one"
        )
    text = data.get("text", data.get("abstract"))
    if not isinstance(text, str):
        raise InputError("no `text` in the task's data; is this a JSON or JSON-MIN export of Label Studio?")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    ours = "format_version" in data
    sentences = spans_from_json(data["sentences"]) if ours else segment.sentences(text)
    meta = {key: data[key] for key in META if data.get(key) not in (None, "") and (ours or key == "domain")}
    if "domain" in meta:
        meta["domain"] = str(meta["domain"])
    return Document(data.get("paper_id"), text, str(data.get("title") or ""), sentences, meta)


def _one(value: Any, key: str) -> str | None:
    """The answer to a choice or a text box, which JSON-MIN gives bare."""
    answers = value[key] if isinstance(value, dict) else [value] if isinstance(value, str) else value or []
    if len(answers) > 1:
        raise InputError(f"expected one answer, found {len(answers)}: {answers}")
    return " ".join(answers[0].split()) or None if answers else None


def _annotation(document: Document, values: Sequence[tuple[str, Any]]) -> Annotation:
    """From the value of each result, with the name of its control."""
    spans = set()
    for _, value in values:
        if isinstance(value, dict) and "labels" in value:
            start, end = _offsets(document.text, value)
            spans |= {Span(start, end, str(label)) for label in value["labels"] if start < end}
    answers = dict(values)
    verdict = _one(answers.get(VERDICT), "choices")
    if verdict not in (None, *VERDICTS):
        raise InputError(f"unknown verdict {verdict!r}; expected one of {', '.join(VERDICTS)}")
    claim = _one(answers.get(REWRITE), "text") or (document.meta.get("claim") if verdict else None)
    ordered = tuple(sorted(spans, key=lambda span: (span.start, span.end, span.label)))
    return Annotation(document.id, claim, verdict, spans=ordered)


def _user(who: Any) -> str:
    return str(who.get("email") or who["id"]) if isinstance(who, dict) else "" if who is None else str(who)


def _entries(row: Mapping[str, Any]) -> Iterator[_Entry]:
    is_full = isinstance(row.get("data"), dict)
    data = row["data"] if is_full else row
    if data.get("job") not in (None, *JOBS) and "format_version" in data:
        raise InputError(f"unknown job {data['job']!r}")
    entry = _Entry(_document(data), data.get("job") if "format_version" in data else None, data.get("assigned_to"))
    yield entry
    if is_full:
        for done in row.get("annotations", row.get("completions")) or ():
            if not (done.get("was_cancelled") or done.get("skipped")):
                values = [(r.get("from_name"), r["value"]) for r in done.get("result") or () if "value" in r]
                found = _annotation(entry.document, values)
                saved_at = str(done.get("updated_at") or "")
                yield replace(entry, annotation=found, user=_user(done.get("completed_by")), saved_at=saved_at)
    elif (_user(row.get("annotator")) or row.get("annotation_id") is not None) and not row.get("was_cancelled"):
        values = [(name, row.get(name)) for name in (REWRITE, VERDICT)]
        values += [("", value) for cell in row.values() if isinstance(cell, list) for value in cell]
        found = _annotation(entry.document, values)
        yield replace(entry, annotation=found, user=_user(row.get("annotator")), saved_at=row.get("updated_at") or "")


def _read_file(path: Path, foreign_ids: dict[str, Any]) -> list[_Entry]:
    """`foreign_ids` gives a text one id across exports, for tasks that `annotate export` did not make."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    try:
        rows = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a JSON or JSON-MIN export of Label Studio ({error})") from None
    entries = []
    for number, row in enumerate(rows if isinstance(rows, list) else [rows], 1):
        with reading(f"{path}, task {row.get('id', number) if isinstance(row, dict) else number}"):
            for entry in _entries(row):
                if entry.document.id is None:
                    own = row["data"].get("id") if isinstance(row.get("data"), dict) else None
                    id = foreign_ids.setdefault(entry.document.text, row.get("id", number) if own is None else own)
                    entry.document = replace(entry.document, id=id)
                entries.append(entry)
    if not any(entry.annotation for entry in entries):
        logger.warning("%s holds no annotations", path)
    return entries


def _by_person(entries: Sequence[_Entry]) -> Iterator[tuple[str, str | None, list[_Entry]]]:
    """(user, name if known, entries) for each person in one export."""
    users = defaultdict(list)
    for entry in entries:
        if entry.annotation:
            users[entry.user].append(entry)
    owners = Counter(name for done in users.values() for name in {entry.assigned_to for entry in done})
    for user, done in users.items():
        names = {entry.assigned_to for entry in done}
        copies = {(Task(entry.document).key, entry.assigned_to) for entry in done}
        if len(copies) > len({key for key, _ in copies}):  # Several people shared a login, each doing their own tasks.
            for name in sorted(names, key=str):
                yield user, name, [entry for entry in done if entry.assigned_to == name]
        else:
            name = names.pop() if len(names) == 1 else None
            yield user, name if name and owners[name] == 1 else user if "@" in user else None, done


def _job(entries: Sequence[_Entry]) -> str:
    stated = {entry.job for entry in entries if entry.job}
    if len(stated) > 1:
        raise InputError(f"the exports mix the jobs {' and '.join(sorted(stated))}; give one job at a time")
    annotations = [entry.annotation for entry in entries if entry.annotation]
    labels = {str(span.label).lower() for annotation in annotations for span in annotation.spans or ()}
    job = stated.pop() if stated else ROLES_JOB if labels <= set(ROLES) else HYPOTHESES_JOB
    if job == ROLES_JOB and not labels <= set(ROLES):
        raise InputError(f"sentence roles are claim and evidence, but the exports use {min(labels - set(ROLES))!r}")
    if job != CLAIMS_JOB and any(annotation.label for annotation in annotations):
        raise InputError("the exports hold verdicts, but their tasks were not made by `annotate export --citances`")
    return job


def read_exports(paths: Sequence[str | Path]) -> Project:
    """The tasks of one job, from one project's export or several. A cancelled annotation is a missing one."""
    files = [file for path in map(Path, paths) for file in (sorted(path.glob("*.json")) if path.is_dir() else [path])]
    if len({file.resolve() for file in files}) < len(files):
        raise InputError("an export is given twice, which would make its annotators agree with themselves")
    foreign_ids: dict[str, Any] = {}
    exports = {file: _read_file(file, foreign_ids) for file in files}
    entries = [entry for export in exports.values() for entry in export]
    if not any(entry.annotation for entry in entries):
        raise InputError(f"{', '.join(map(str, paths))}: no annotations; export the project after annotating it")
    job, tasks = _job(entries), {task.key: task for task in (Task(entry.document) for entry in entries)}
    stems_differ = len({file.stem for file in files}) == len(files)
    done_by: dict[str, set[Any]] = defaultdict(set)
    for file, export in exports.items():
        for user, known, done in _by_person(export):
            latest = {Task(entry.document).key: entry for entry in sorted(done, key=lambda entry: entry.saved_at)}
            if repeats := len(done) - len(latest):
                logger.warning("%s: annotator %s did %d tasks again; the latest versions count", file, user, repeats)
            # User numbers are a server's own. A name is one person across exports, unless they did a task twice.
            local = (user or "1") if len(files) == 1 else f"{file.stem if stems_differ else file}:{user or '1'}"
            name = known or local
            if not done_by[name].isdisjoint(latest):
                logger.warning("%s: %s did these tasks in another export too, so counts here as %s", file, name, local)
                name = f"{name} ({local})"
            done_by[name] |= set(latest)
            for key, entry in latest.items():
                assert entry.annotation
                spans = entry.annotation.spans or ()
                if job == ROLES_JOB:
                    spans = tuple(replace(span, label=str(span.label).lower()) for span in spans)
                tasks[key].annotations.append(
                    replace(entry.annotation, doc_id=entry.document.id, spans=spans, source=name)
                )
    for task in tasks.values():
        task.annotations.sort(key=lambda annotation: str(annotation.source))
    return Project(job, list(tasks.values()))
