"""Checks what is given to the pipeline, and brings every kind of input to one form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from claim_localization.encoding import check_size
from claim_localization.errors import InputError
from claim_localization.records import Document, Span, join_sentences, join_title


@dataclass(frozen=True)
class Query:
    """A document, with the claim to judge and the labels to localize whatever the model predicts."""

    document: Document
    claim: str | None = None
    labels: tuple[Any, ...] | None = None


def table_rows(frame: Any) -> list[dict[str, Any]]:
    """The rows of a DataFrame, over which a loop would give the column names."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _string(row: Mapping[str, Any], key: str) -> str:
    value = row.get(key)
    if value is not None and not isinstance(value, str):
        raise InputError(f"`{key}` must be a string, not {type(value).__name__}")
    return value or ""


def _locate(text: str, sentences: list[Any]) -> tuple[Span, ...]:
    """Given sentences, as strings or as offsets, as spans of the text."""
    spans, at = [], 0
    for number, sentence in enumerate(sentences, 1):
        if isinstance(sentence, str):
            start = text.find(sentence.strip(), at)
            end = start + len(sentence.strip())
        else:
            try:
                start, end = map(
                    int, (sentence["start"], sentence["end"]) if isinstance(sentence, Mapping) else sentence
                )
            except (KeyError, TypeError, ValueError):
                raise InputError(f"sentence {number} is neither a string nor a start and an end") from None
        if not at <= start <= end <= len(text):
            raise InputError(f"sentence {number} is not in the text, or not after the sentence before it")
        spans.append(Span(start, end))
        at = end
    return tuple(spans)


def document_of(row: Mapping[str, Any]) -> Document:
    sentences = row.get("sentences")
    if sentences is not None:
        if isinstance(sentences, str | Mapping) or not isinstance(sentences, Iterable):
            raise InputError(f"`sentences` must be a list, not {type(sentences).__name__}")
        sentences = list(sentences)
    if row.get("text") is not None:
        text = _string(row, "text")
    elif sentences is not None and not row.get("abstract") and all(isinstance(part, str) for part in sentences):
        text, spans = join_sentences(sentences)
        return Document(row.get("id"), text, _string(row, "title"), spans)
    elif {"text", "title", "abstract"} & row.keys():
        text = join_title(_string(row, "title"), _string(row, "abstract"))
    else:
        raise InputError(f"an input needs `text`, `title` and `abstract`, or `sentences`, but has {list(row)}")
    return Document(row.get("id"), text, _string(row, "title"), _locate(text, sentences) if sentences else None)


def parse(given: Any, number: int, claim: str | None, labels: Any) -> Query:
    """An input's own claim and labels win over those of the call."""
    row = {"text": given} if isinstance(given, str) else given
    try:
        if not isinstance(row, Mapping):
            raise InputError(f"an input is a string or a dict, not {type(given).__name__}")
        document = document_of(row)
        check_size(document.text)
        claim = _string(row, "claim").strip() and row["claim"] or claim
        if claim is not None and not (isinstance(claim, str) and claim.strip()):
            raise InputError("the claim must be a string with some text in it")
        labels = labels if row.get("labels") is None else row["labels"]
        if labels is not None:
            labels = tuple(labels) if isinstance(labels, Iterable) and not isinstance(labels, str) else (labels,)
        return Query(document, claim, labels)
    except InputError as error:
        name = f"record {row['id']}" if isinstance(row, Mapping) and row.get("id") is not None else f"input {number}"
        raise InputError(f"{name}: {error}") from None


def check_hypotheses(hypotheses: Any) -> None:
    if not isinstance(hypotheses, Mapping) or not hypotheses:
        raise InputError("hypotheses must be a dict of names and definitions, with at least one")
    for name, definition in hypotheses.items():
        if not (isinstance(name, str) and isinstance(definition, str) and definition.strip()):
            raise InputError(f"hypothesis {name!r} needs a name and a definition, both strings")
