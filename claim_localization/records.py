"""The core types. They are frozen, hold no tensors, and round-trip through plain JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from claim_localization.errors import InputError

SUPPORT, CONTRADICT, NOT_ENOUGH_INFO = VERDICTS = ("SUPPORT", "CONTRADICT", "NOT_ENOUGH_INFO")
ROLES = ("none", "claim", "evidence")


@dataclass(frozen=True)
class Span:
    """Half-open code-point offsets into a text. `group` ties together the sentences of one rationale."""

    start: int
    end: int
    label: str | None = None
    score: float | None = None
    group: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.start <= self.end:
            raise InputError(f"a span needs 0 <= start <= end, but has start {self.start} and end {self.end}")

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self:
        return cls(row["start"], row["end"], row.get("label"), row.get("score"), row.get("group"))


def spans_from_json(rows: Iterable[Mapping[str, Any]] | None) -> tuple[Span, ...] | None:
    """None means "not annotated" and stays None; an empty list means "annotated, empty"."""
    return None if rows is None else tuple(map(Span.from_json, rows))


def join_title(title: str, abstract: str) -> str:
    """The text of a paper: its title and abstract, with a newline between them where it has both."""
    return "\n".join(part for part in (title, abstract) if part)


def join_sentences(sentences: Iterable[str]) -> tuple[str, tuple[Span, ...]]:
    """The sentences joined by one space, and where each lies in the result."""
    parts, spans, at = list(sentences), [], 0
    for sentence in parts:
        spans.append(Span(at, at + len(sentence)))
        at += len(sentence) + 1
    return " ".join(parts), tuple(spans)


@dataclass(frozen=True)
class Document:
    """One text, never altered after reading. `sentences` is its source's own segmentation, which wins over ours."""

    id: Any
    text: str
    title: str = ""
    sentences: tuple[Span, ...] | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if any(span.end > len(self.text) for span in self.sentences or ()):
            raise InputError(f"record {self.id}: a sentence ends beyond the text's {len(self.text)} characters")

    def to_json(self) -> dict[str, Any]:
        sentences = None if self.sentences is None else [span.to_json() for span in self.sentences]
        return {"id": self.id, "text": self.text, "title": self.title, "sentences": sentences, "meta": dict(self.meta)}

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self:
        sentences = spans_from_json(row.get("sentences"))
        return cls(row["id"], row["text"], row.get("title") or "", sentences, row.get("meta") or {})


@dataclass(frozen=True)
class Annotation:
    """One judgement of one document, by a corpus, an annotator or a method (`source`).

    `target` is the claim or class that was asked about. `spans` is None where nobody looked for any.
    """

    doc_id: Any
    target: str | None = None
    label: str | None = None
    confidence: float | None = None
    spans: tuple[Span, ...] | None = None
    word_scores: tuple[float, ...] | None = None
    source: str | None = None

    def to_json(self) -> dict[str, Any]:
        spans = None if self.spans is None else [span.to_json() for span in self.spans]
        scores = None if self.word_scores is None else list(self.word_scores)
        return vars(self) | {"spans": spans, "word_scores": scores}

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self:
        scores = None if row.get("word_scores") is None else tuple(row["word_scores"])
        return cls(**{**row, "spans": spans_from_json(row.get("spans")), "word_scores": scores})
