"""A whole job: reads everything once, then localizes with a progress bar and writes the output."""

import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from claim_localization import formats
from claim_localization.errors import InputError
from claim_localization.jobs import journal as journals
from claim_localization.jobs import processes, rows
from claim_localization.jobs.rows import Pipe, Row
from claim_localization.records import Document

logger = logging.getLogger(__name__)


@dataclass
class Job:
    """`notes` are said once the first result is in, so that a job that cannot start ends with one line."""

    load: Callable[[], Pipe]
    options: dict[str, Any]
    team: processes.Team
    notes: Sequence[str] = ()

    @cached_property
    def pipe(self) -> Pipe:
        return self.load()

    def work(self, inputs: list[Row]) -> list[Row]:
        return rows.results_of(self.pipe, inputs, self.options)

    def _inputs(self, documents: Iterable[Document]) -> Iterator[Row]:
        return (rows.input_of(document, self.options) for document in documents)

    def _results(self, documents: Iterable[Document], total: int, done: int = 0) -> Iterator[Row]:
        """The results of the documents after the first `done`."""
        batches = rows.batches(documents, done)
        if (first := next(batches, None)) is None:
            return
        tasks = (list(self._inputs(batch)) for _, batch in chain([first], batches))
        results = islice(chain.from_iterable(self.team.map(self.work, tasks)), first[0], None)
        for result in results:
            yield result
            done += 1
            if "error" not in result:
                break
        else:
            return
        for note in self.notes:
            logger.info("%s", note)
        # A log file gets a line every half minute. The estimate is from the mean, as results come in bursts.
        pace = {"mininterval": 0.2 if sys.stderr.isatty() else 30, "maxinterval": 60, "miniters": 1, "smoothing": 0}
        yield from tqdm(results, total=total, initial=done, unit="record", disable=done == total, **pace)

    def _adopt(self, output: str, documents: Iterable[Document], journal: journals.Journal) -> int:
        """Take over the rows of a JSON Lines file that was cut short, such as redirected standard output."""
        done, documents = 0, iter(documents)
        with open(output, "rb") as file:
            for done, row in enumerate(journals.whole_lines(file), 1):
                result = {key: row[key] for key in ("findings", "error") if key in row}
                document = next(documents, None)
                due = rows.row_of(document, {"findings": []}, self.options) if document else {}
                if (
                    not document
                    or "findings" not in row
                    or any(row.get(key) != due.get(key) for key in ("id", "text", "claim"))
                ):
                    journal.clear()
                    raise InputError(f"{output}, line {done}: is not from this job; leave out --resume to replace it")
                journal.add(rows.input_of(document, self.options), result)
        if done:
            logger.warning("%s does not say which model and options made its rows; they are taken to be these.", output)
        return done

    def to_file(self, documents: Iterable[Document], output: str, settings: dict[str, Any], resume: bool) -> None:
        with _kept(documents) as (again, total), journals.kept_for(output, settings | self.options) as journal:
            done = 0
            if resume and not journal.is_empty:
                done = journal.resume(self._inputs(again()))
            elif resume and Path(output).suffix.lower() in (".jsonl", ".ndjson") and Path(output).is_file():
                done = self._adopt(output, again(), journal)
            elif not journal.is_empty:
                logger.warning("Starting over. To go on from %s, stop now and add --resume.", journal.path)
            if resume:
                self.notes = [*self.notes, f"Resumed after {done:,} of {total:,} records."]
            remaining = self._inputs(islice(again(), done, None))
            for given, result in zip(remaining, self._results(again(), total, done), strict=True):
                journal.add(given, result)
            formats.write_rows(output, rows.rows_of(zip(again(), journal.results(), strict=True), self.options))
        logger.info("Wrote %s.", output)

    def to_standard_output(self, documents: Iterable[Document]) -> None:
        """JSON Lines, or on a terminal the highlighted text."""
        with _kept(documents) as (again, total):
            found = rows.rows_of(zip(again(), self._results(again(), total), strict=True), self.options)
            if not sys.stdout.isatty():
                formats.write_rows(None, found)
                return
            from claim_localization import rendering

            colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
            labels = dict.fromkeys(self.options.get("hypotheses") or ())
            for row in found:
                labels |= dict.fromkeys(finding["label"] for finding in row["findings"])
                tqdm.write(rendering.for_terminal(row, rendering.looks(labels), colour))


@contextmanager
def _kept(documents: Iterable[Document]) -> Iterator[tuple[Callable[[], Iterator[Document]], int]]:
    """The documents, to go through as often as needed, and their number. Bad files show before any model loads."""
    with formats.spooled(document.to_json() for document in documents) as spool:
        yield lambda: map(Document.from_json, spool), len(spool)
