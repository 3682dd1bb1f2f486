"""From documents to output rows, a batch at a time."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice, repeat
from typing import Any

from tqdm import tqdm

from claim_localization import formats
from claim_localization.errors import InputError
from claim_localization.records import Document
from claim_localization.spans import sentence_labels

logger = logging.getLogger(__name__)

Row = dict[str, Any]
Pipe = Callable[..., Any]
BATCH = 16
_FIRST_BATCHES = (1, 1, 2, 4, 8)  # So that the first result, and with it a time estimate, comes at once.


def batches(documents: Iterable[Document], skip: int = 0) -> Iterator[tuple[int, list[Document]]]:
    """Each batch that reaches past the first `skip` documents, and how many of its documents are among those.

    Padding moves scores in their last digits, so only a document's position decides which others it is batched with.
    Rows are then the same however many processes make them, and wherever a job was interrupted.
    """
    documents, start = iter(documents), 0
    for size in chain(_FIRST_BATCHES, repeat(BATCH)):
        if not (batch := list(islice(documents, size))):
            return
        if start + len(batch) > skip:
            yield max(0, skip - start), batch
        start += size


def _is_json(document: Document) -> bool:
    return document.meta.get(formats.ORIGINAL, {}).get("kind", "jsonl") in ("json", "jsonl")


def input_of(document: Document, options: Mapping[str, Any]) -> Row:
    """What the pipeline is given. A JSON row's own claim and labels count; a table's claim only if nothing is asked."""
    given = {"id": document.id, "text": document.text}
    if document.sentences is not None:
        given["sentences"] = [span.to_json() for span in document.sentences]
    is_asked = options.get("claim") is not None or options.get("hypotheses")
    own = ("claim", "labels") if _is_json(document) else () if is_asked else ("claim",)
    given |= {key: document.meta[key] for key in own if document.meta.get(key) is not None}
    if "findings" in document.meta:
        given.pop("labels", None)  # A row of earlier output, where these are the sentences' roles.
    return given


def _alone(pipe: Pipe, given: Row, options: Mapping[str, Any]) -> Row:
    try:
        return {"findings": pipe([given], **options)[0]}
    except InputError as error:
        try:  # If a harmless text fails in the same way, the fault is in the options or the model.
            pipe([{"id": given["id"], "text": "Text."}], **options)
        except InputError as general:
            if str(general) == str(error):
                raise InputError(str(error).removeprefix(f"record {given['id']}: ")) from None
        return {"findings": [], "error": str(error).removeprefix(f"record {given['id']}: ")}


def results_of(pipe: Pipe, inputs: list[Row], options: Mapping[str, Any]) -> list[Row]:
    """The `findings` of each input; for one that the pipeline refuses, none and an `error`."""
    try:
        return [{"findings": findings} for findings in pipe(inputs, **options)]
    except InputError:
        return [_alone(pipe, given, options) for given in inputs]


def row_of(document: Document, result: Row, options: Mapping[str, Any]) -> Row:
    """`{id, title, text, findings}`, then the record's other fields."""
    row = {"id": document.id, "title": document.title, "text": document.text, **result}
    claim = input_of(document, options).get("claim") or options.get("claim")
    if claim is not None:
        row["claim"] = claim
    elif document.sentences is not None and not options.get("hypotheses"):
        row["labels"] = sentence_labels(result["findings"], document.sentences)
    stale = ("abstract", "claim", *(("error", "labels") if "findings" in document.meta else ()))
    row |= {key: value for key, value in document.meta.items() if key not in row and key not in stale}
    if options.get("hypotheses"):  # For the report, which also lists those that no paper addresses.
        row[formats.ORIGINAL] = row.get(formats.ORIGINAL, {}) | {"hypotheses": options["hypotheses"]}
    return row


def rows_of(pairs: Iterable[tuple[Document, Row]], options: Mapping[str, Any]) -> Iterator[Row]:
    """The rows, with each failure named. They are held back until one succeeds, as none succeeding is an error."""
    held: list[tuple[Document, Row]] = []
    any_good = False
    for pair in pairs:
        held.append(pair)
        any_good = any_good or "error" not in pair[1]
        if not any_good and len(held) == 1000:
            break
        while any_good and held:
            document, result = held.pop(0)
            if "error" in result:
                with tqdm.external_write_mode(sys.stderr):  # On a line of its own, not after a progress bar.
                    logger.warning("%s: %s; its row has no findings", formats.place(document), result["error"])
            yield row_of(document, result, options)
    if held:
        raise InputError(f"{formats.place(held[0][0])}: {held[0][1]['error']}")


def localize_documents(documents: Iterable[Document], pipe: Pipe, **options: Any) -> Iterator[Row]:
    """A row for `formats.write_rows` for each document, lazily and in order. `options` are the pipeline's."""
    pairs = (
        pair
        for _, batch in batches(documents)
        for pair in zip(batch, results_of(pipe, [input_of(one, options) for one in batch], options), strict=True)
    )
    return rows_of(pairs, options)
