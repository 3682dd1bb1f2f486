"""What the demo's buttons do. Nothing of a user's is kept here between calls: only the models are shared."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from claim_localization import formats, jobs, localization, verification
from claim_localization.demo import examples, views
from claim_localization.demo.views import ONE_PASS, Answer
from claim_localization.errors import InputError
from claim_localization.records import Document
from claim_localization.verification import output
from claim_localization.verification.claims import to_claim

MAX_TEXT_CHARACTERS = 20_000
MAX_HYPOTHESES = 50
MAX_FILES, MAX_FILE_MB = 20, 100
MAX_REPORT_RECORDS = 5_000
MAX_LIBRARY_RECORDS = 50_000
_DOWNLOADS = ("report.html", "findings.xlsx", "findings.ris")

Shown = tuple[str, list[str] | None]  # HTML, and the files to download.


class _Notes(logging.Handler):
    """The package's warnings for one user. Others' jobs log too, but from other threads."""

    def __init__(self, files: Sequence[str]) -> None:
        super().__init__(logging.WARNING)
        self.files = files
        self.lines: list[str] = []

    def without_folders(self, text: str) -> str:
        for file in self.files:
            text = text.replace(file, Path(file).name)
        return text

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            self.lines.append(self.without_folders(record.getMessage()))

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Never yield inside this: Gradio may go on with a generator in another thread."""
        self.thread, logger = threading.get_ident(), logging.getLogger("claim_localization")
        logger.addHandler(self)
        try:
            yield
        finally:
            logger.removeHandler(self)


def _checked(text: str | None, name: str) -> str:
    if len(text or "") > MAX_TEXT_CHARACTERS:
        raise InputError(f"The {name} may have {MAX_TEXT_CHARACTERS:,} characters at most.")
    return text if text and text.strip() else ""


def _question(claim: str | None, hypotheses: str | None) -> dict[str, Any]:
    """The pipeline's options for what the user asked."""
    claim, hypotheses = _checked(claim, "claim").strip(), _checked(hypotheses, "hypotheses")
    if claim and hypotheses:
        raise InputError("Give a claim or hypotheses, not both.")
    if not hypotheses:
        return {"claim": claim} if claim else {}
    with TemporaryDirectory() as folder:
        path = Path(folder, "hypotheses.txt")
        path.write_text(hypotheses, "utf-8", "replace")
        try:
            named = formats.read_hypotheses(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "Hypotheses")) from None
    if len(named) > MAX_HYPOTHESES:
        raise InputError(f"Give {MAX_HYPOTHESES} hypotheses at most.")
    return {"hypotheses": named}


def _read(files: Sequence[str], most: int, deduplicate: bool) -> list[Document]:
    if len(files) > MAX_FILES:
        raise InputError(f"Upload {MAX_FILES} files at most.")
    documents = list(islice(formats.read_documents(files, deduplicate=deduplicate), most + 1))
    if len(documents) > most:
        raise InputError(f"The demo takes {most:,} records at most here. The claim-localization command takes more.")
    return documents


def _records(documents: Sequence[Document]) -> str:
    without = sum(not document.meta["abstract"].strip() for document in documents)
    return f"{len(documents):,} record{'s' * (len(documents) != 1)}, {without:,} without an abstract"


class Actions:
    def __init__(self, model: Any, device: str | None) -> None:
        self.device, self.pipe = device, model if callable(model) else localization.load(model, device)

    def localize(self, text: str | None, claim: str | None, hypotheses: str | None, *methods: str) -> Iterator[Answer]:
        """The one-pass result at once, and then again with each slower method's added."""
        try:
            if not (text := _checked(text, "abstract")):
                raise InputError("Paste an abstract first, or pick an example.")
            question = _question(claim, hypotheses)
            methods = methods if question else ()
            findings: dict[str, views.Findings] = {}
            for method in dict.fromkeys([ONE_PASS, *methods]):
                findings = findings | {method: self.pipe(text, method=method, **question)}
                yield Answer(text, methods, findings)
        except InputError as error:
            yield Answer(error=str(error))

    def report(
        self, files: list[str] | None, claim: str | None, hypotheses: str | None, method: str, deduplicate: bool
    ) -> Iterator[Shown]:
        """Yields as it goes, which shows progress and lets Gradio stop a job that nobody waits for."""
        notes = _Notes(files or ())
        try:
            if not files:
                raise InputError("Upload an export first.")
            question = _question(claim, hypotheses)
            with notes.taken():
                documents = _read(files, MAX_REPORT_RECORDS, deduplicate)
            pending = jobs.localize_documents(documents, self.pipe, method=method, **question)
            rows: list[dict[str, Any]] = []
            while len(rows) < len(documents):
                yield views.message(f"Reading record {len(rows) + 1:,} of {len(documents):,}…"), None
                with notes.taken():
                    for row in islice(pending, min(len(rows) + 1, 8)):
                        # No download holds word scores, and they outweigh all the rest.
                        rows.append(row | {"findings": [found | {"words": []} for found in row["findings"]]})
            counts = Counter(found["label"] for row in rows for found in row["findings"])
            found = "; ".join(f"{views.wording(label)}: {count:,}" for label, count in counts.most_common())
            with TemporaryDirectory() as folder:  # Gradio copies the files before it resumes this generator.
                paths = [str(Path(folder, name)) for name in _DOWNLOADS]
                with notes.taken():
                    for path in paths:
                        formats.write_rows(path, rows)
                yield views.message(f"Done: {_records(documents)}. {found or 'Nothing found'}.", notes.lines), paths
        except InputError as error:
            yield views.message(notes.without_folders(str(error)), notes.lines, error=True), None

    def verify(self, files: list[str] | None, claim: str | None, k: int) -> Iterator[Shown]:
        notes = _Notes(files or ())
        try:
            if not (claim := _checked(claim, "claim").strip()):
                raise InputError("Write a claim first.")
            yield views.message("Searching and reading…"), None
            with notes.taken():
                if files:
                    documents = _read(files, MAX_LIBRARY_RECORDS, deduplicate=True)
                    searched = _records(documents)
                else:
                    documents = [Document(n, text, text.split("\n")[0]) for n, text in enumerate(examples.LIBRARY, 1)]
                    searched = f"the demo's {len(documents)} invented abstracts"
                findings = verification.Verifier(
                    documents, retriever=verification.DEFAULT_RETRIEVER, model=self.pipe, k=int(k), device=self.device
                )(claim)
            shown = views.message(f"Searched {searched}.", notes.lines) + views.verdicts(output.sides(findings))
            with TemporaryDirectory() as folder:
                output.write(path := Path(folder, "verdicts.html"), [(to_claim(claim, 1), findings)])
                yield shown, [str(path)]
        except InputError as error:
            yield views.message(notes.without_folders(str(error)), notes.lines, error=True), None
