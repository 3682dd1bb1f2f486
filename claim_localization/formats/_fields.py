"""The names that databases give their fields, and how a record's fields become a Document."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from claim_localization.errors import InputError
from claim_localization.formats._markup import clean_markup
from claim_localization.records import Document, Span, join_sentences, join_title

Names = Mapping[str, str]

# For each role, its usual names as `simple` spells them, best first.
COLUMNS: Names = {
    "id": "id docid recordid paperid uid key citationkey eid utuniquewosid lensid publicationid "
    "centralid cochranereviewid storeid pui accessionnumber pmid",
    "title": "title articletitle documenttitle papertitle itemtitle primarytitle displayname ti t1 titel titre "
    "titulo título titolo",
    "abstract": "abstract abstractnote abstracttext notesabstract abstracts ab n2 zusammenfassung résumé resumen "
    "resumo summary",
    "text": "text",
    "doi": "doi itemdoi articledoi digitalobjectidentifier di do doilink doiurl",
    "pmid": "pmid pubmedid medlinepmid pm",
    "authors": "authors author authornames contributors creators au",
    "year": "year publicationyear pubyear publishedyear py yr publicationdate datepublished date",
    "journal": "journal sourcetitle publicationtitle journalbook journaltitle containertitle pubtitle venue "
    "booktitle so source",
    "claim": "claim",
    "volume": "volume",
    "issue": "issue number",
    "pages": "pages pagination page",
    "keywords": "keywords authorkeywords",
    "url": "url link",
}
DESCRIBING = ("pmid", "authors", "year", "journal")
ORIGINAL = "_original"
_RESERVED = {"id", "title", "abstract", "text", "doi", "sentences", "claim", ORIGINAL, *DESCRIBING}

_DOI = re.compile(r"\b10\.\d{1,9}(?:\.\d+)*/\S+")
_NO_ABSTRACT = re.compile(
    r"\W*(no abstract( is)?( available| provided| found)?|abstract (not |un)available|n/?a|nan|null|none)?\W*", re.I
)
_NOTICE = re.compile(r"\W*(copyright\b|©|\(c\) \d{4})", re.I)


@dataclass
class Record:
    """A record as its file has it. `kind` is the family of its format, and `where` its place, for messages.

    `kind` "jsonl" and "text" are the user's own words, which are never cleaned.
    """

    where: str
    fields: Sequence[tuple[str, Any]]
    kind: str
    names: Names | None = None


@lru_cache(maxsize=4096)
def simple(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def known_roles(header: Iterable[Any], columns: Names) -> set[str]:
    """The roles that some name in a header stands for."""
    present = {simple(name) for name in header if isinstance(name, str) and len(name) < 200}
    usual = {role for role, names in COLUMNS.items() if present.intersection(names.split())}
    return usual | {role for role, name in columns.items() if simple(name) in present}


def as_text(value: Any, separator: str = "; ") -> str:
    if isinstance(value, list):
        return separator.join(filter(None, map(as_text, value)))
    if isinstance(value, dict):  # A person, in CSL JSON and its like.
        return as_text(value.get("name") or value.get("literal") or [value.get("family"), value.get("given")], ", ")
    return "" if value is None else str(value)


def unique(name: str, taken: Iterable[str]) -> str:
    """`name`, numbered if it is taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def grouped(fields: Iterable[Sequence[Any]]) -> dict[str, Any]:
    """The fields by name, with a list for a name that repeats."""
    groups: dict[str, list[Any]] = {}
    for name, value in fields:
        groups.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in groups.items()}


def find_doi(value: Any) -> str:
    text = as_text(value, " ")
    match = _DOI.search(unquote(text) if "%2f" in text.lower() or "://" in text else text)
    return match[0].rstrip(".,;") if match else ""


def _assign(fields: Mapping[str, Any], names: Names, columns: Names) -> dict[str, str]:
    """The field that plays each role: the one the user named, or else the first usual one that is filled."""
    by_simple = {simple(name): name for name in reversed(list(fields))}
    roles = {role: by_simple[simple(name)] for role, name in columns.items() if simple(name) in by_simple}
    chosen = set(roles.values())
    for role, usual in names.items():
        found = [by_simple[name] for name in usual.split() if name in by_simple and by_simple[name] not in chosen]
        if found and role not in roles:
            filled = (name for name in found if (find_doi if role == "doi" else as_text)(fields[name]))
            # A "summary" beside an "abstract" is somebody's note, not a stand-in for a missing abstract.
            roles[role] = found[0] if role == "abstract" and names is COLUMNS else next(filled, found[0])
    return roles


def _sentences(given: Any, text: str | None) -> tuple[str, tuple[Span, ...]]:
    if isinstance(given, list) and all(isinstance(sentence, str) for sentence in given):
        if text is None:
            return join_sentences(given)
        spans, at = [], 0
        for number, sentence in enumerate(given, 1):
            if (at := text.find(sentence, at)) < 0:
                raise InputError(f"sentence {number} is not in `text`")
            spans.append(Span(at, at := at + len(sentence)))
        return text, tuple(spans)
    if text is not None and isinstance(given, list) and all(map(_is_span, given)):
        return text, tuple(Span(span["start"], span["end"]) for span in given)
    raise InputError("`sentences` must be a list of strings, or of {start, end} beside `text`")


def _is_span(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(key), int) for key in ("start", "end"))


def _string(value: Any, name: str) -> str:
    parts = value if isinstance(value, list) else [value]
    if not all(part is None or isinstance(part, str) for part in parts):
        raise InputError(f"`{name}` must be text, not {type(value).__name__}")
    return as_text(value, " ")


def _exported_abstract(value: Any) -> str:
    first, *rest = value if isinstance(value, list) and value else [value]
    parts = [as_text(first), *(part for part in map(as_text, rest) if not _NOTICE.match(part))]
    abstract = clean_markup(" ".join(dict.fromkeys(parts)))
    return "" if len(abstract) < 60 and _NO_ABSTRACT.fullmatch(abstract) else abstract


def _content(kind: str, values: Mapping[str, Any], given: Any) -> tuple[str, str, str, tuple[Span, ...] | None]:
    """Title, abstract, text and sentences."""
    is_json, text, abstract = kind in ("json", "jsonl"), values.get("text"), values.get("abstract")
    title = _string(values.get("title"), "title") if is_json else as_text(values.get("title"), " ")
    title = title if kind == "jsonl" else clean_markup(title)
    if is_json:
        text = None if text is None else _string(text, "text")
        if given is None and text is None and isinstance(abstract, list) and abstract:
            given = abstract  # SciFact's corpus.
        abstract = _string(abstract, "abstract")
    else:
        text = None if text is None or as_text(abstract).strip() else as_text(text).strip()
    if given is not None:
        text, given = _sentences(given, text)
    abstract = abstract if kind == "jsonl" else _exported_abstract(abstract)
    if text is None or (not text and given is None):
        return title, abstract or "", join_title(title, abstract or ""), None
    return title, abstract or ("" if text == title else text.removeprefix(title + "\n")), text, given


def _description(values: Mapping[str, Any]) -> dict[str, str]:
    found = {role: clean_markup(as_text(values[role])) for role in DESCRIBING if role in values}
    for role, pattern in (("pmid", r"(?<![\w.])\d{1,9}\b"), ("year", r"(?<!\d)(1[5-9]|20)\d\d")):
        if role in found:
            found[role] = match[0] if (match := re.search(pattern, found[role])) else ""
    return found


def to_document(record: Record, name: str, columns: Names, position: int) -> Document:
    """Raises InputError, with the cause alone, for a record that cannot be used."""
    fields, is_json = grouped(record.fields), record.kind in ("json", "jsonl")
    roles = _assign(fields, record.names or COLUMNS, columns)
    if "abstract" in columns and "abstract" in roles:
        roles.pop("text", None)
    values = {role: fields[field] for role, field in roles.items()}
    given = fields.get("sentences") if is_json else None
    if given is None and record.names is None and not values.keys() & {"title", "abstract", "text", "doi", "pmid"}:
        found = ", ".join(list(fields)[:12])[:300]
        raise InputError(f"no title, abstract or text among the fields {found}; name one with --abstract-column")
    title, abstract, text, sentences = _content(record.kind, values, given)

    meta: dict[str, Any] = {"abstract": abstract, "doi": find_doi(values.get("doi")), **_description(values)}
    if not meta["doi"] and re.search(r"\bdoi\.org/", link := as_text(values.get("url"), " ")):
        meta["doi"] = find_doi(link)
    if claim := values.get("claim"):
        meta["claim"] = claim if is_json else as_text(claim).strip()
    used = {roles[role] for role in _RESERVED.intersection(roles) if role != "id" or simple(roles[role]) == "id"}
    for role in {"doi", *DESCRIBING}.intersection(roles):  # A field that says more than was taken from it stays.
        if as_text(values[role]).strip() != meta[role] and (simple(roles[role]) != role or not meta[role]):
            used.discard(roles[role])
    for field, value in fields.items():
        if is_json and (field in DESCRIBING or field not in _RESERVED and field not in used):
            meta[field] = value
        elif is_json and field == "doi" and field not in used:
            meta[unique(field, meta)] = value
        elif not is_json and field not in used:
            value = [as_text(part).strip() for part in value] if isinstance(value, list) else as_text(value).strip()
            key = " ".join(field.lower().split())
            meta[unique(key, meta) if key not in _RESERVED else unique(key, _RESERVED | meta.keys())] = value
    meta[ORIGINAL] = {
        "where": f"{name}, {record.where}" if record.where else name,
        "kind": record.kind,
        "fields": [list(field) for field in record.fields],
        "roles": roles,
        "had": {"abstract": bool(abstract), "doi": bool(meta["doi"])},
        "keys": list(meta),
    }
    own = values.get("id") if is_json else as_text(values.get("id")).strip()
    return Document(str(position) if own is None or own == "" else own, text, title, sentences, meta)


def as_row(document: Document) -> dict[str, Any]:
    """The row that `read` writes. Its `_original` lets writers keep the user's own fields, and is never written."""
    row = {"id": document.id, "title": document.title, "abstract": "", "doi": "", **document.meta}
    if document.sentences is not None or document.text != join_title(document.title, row["abstract"]):
        row["text"] = document.text
    if document.sentences is not None:
        row["sentences"] = [span.to_json() for span in document.sentences]
    return row


def place(document: Document) -> str:
    """Where a document came from, for messages."""
    return document.meta.get(ORIGINAL, {}).get("where") or f"record {document.id}"
