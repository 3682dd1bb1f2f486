"""Rows in the shared features from whatever a user calls a corpus: a name, an exported folder, or their own file."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from claim_localization import formats, registry, segment
from claim_localization.corpora import load_corpus
from claim_localization.corpora._rows import Row, make_row
from claim_localization.errors import InputError, reading
from claim_localization.labels import as_verdict
from claim_localization.records import ROLES, Span, join_sentences, join_title


def _cell(row: Mapping[str, Any], name: str) -> Any:
    """A list, which a spreadsheet holds as JSON. A blank cell is "not annotated"; labels may also stand bare."""
    value = row.get(name)
    if isinstance(value, str):
        if value.lstrip().startswith("["):
            value = json.loads(value)
        elif name == "labels" or not value.strip():
            value = [part for part in re.split("[;|]", value) if part.strip()] or None
    if not isinstance(value, list | None):
        raise InputError(f"`{name}` must be a list")
    return value


def _span(given: Mapping[str, Any], text: str) -> Span:
    """Offsets may have become 12.0 or "12" on their way through a data frame."""
    offsets = [re.fullmatch(r"(\d+)(\.0)?", str(given[name])) for name in ("start", "end")]
    whole = [int(match[1]) for match in offsets if match and int(match[1]) <= len(text)]
    if len(whole) < 2:
        raise InputError(f"offsets must be whole numbers within the text's {len(text)} characters, unlike {given}")
    return Span(whole[0], whole[1], given.get("label"), group=given.get("group"))


def own_row(row: Mapping[str, Any]) -> Row:
    """A user's row, in any of the forms that people write, in the shared features."""
    if isinstance(row.get("evidence"), Mapping):  # A claim in SciFact's format is gold as it stands.
        return dict(row, id=str(row["id"]))
    title, text = row.get("title") or "", row.get("text")
    label = row.get("label")
    row = {"labels": label if isinstance(label, str | list | None) else [label], **row}
    given, labels, evidence = (_cell(row, name) for name in ("sentences", "labels", "evidence"))
    if given and isinstance(given[0], str):
        joined, sentences = join_sentences(given)
        if text and text != joined:
            raise InputError("beside `text`, `sentences` must be {start, end} offsets")
        text = joined
    else:
        text = join_title(title, row["abstract"]) if text is None and "abstract" in row else row["text"]
        if not isinstance(text, str):
            raise InputError("`text` must be a string")
        sentences = tuple(_span(span, text) for span in given) if given else segment.sentences(text)
    spans = None if evidence is None else [_span(span, text) for span in evidence]
    names = None if labels is None else [str(label).strip() for label in labels]
    if names and row.get("claim"):
        names = [as_verdict(name) or name for name in names]
    elif names and spans is None and len(names) == len(sentences) and {name.lower() for name in names} <= set(ROLES):
        roles, names = zip(sentences, map(str.lower, names), strict=True), None
        spans = [replace(sentence, label=role) for sentence, role in roles if role != "none"]
    own = {"claim": row.get("claim") or None, "domain": row.get("domain")}
    return make_row(row["id"], title, text, sentences, labels=names, evidence=spans, **own)


def file_rows(path: Path, strict: bool = False) -> Iterator[dict[str, Any]]:
    """A user's table, with its column names in lower case."""
    for row in formats.read_table(path, strict):
        yield {str(name).strip().lower(): value for name, value in row.items()}


def read_corpus_file(path: Path) -> list[Row]:
    """JSON Lines or a table in the shared features, of which only `id` and `text` are required."""
    rows: dict[str, Row] = {}
    for number, raw in enumerate(file_rows(path, strict=True), 1):  # A score without some of the gold is wrong.
        with reading(f"{path}, record {raw.get('id', f'number {number}')}"):
            row = own_row(raw)
            if rows.setdefault(row["id"], row) is not row:
                raise InputError("this id occurs twice")
    return list(rows.values())


def corpus_name(source: str) -> str | None:
    """Which of our corpora `source` names, or holds an export of. A name wins over a folder called the same."""
    if source in registry.names("corpora"):
        return source
    if not Path(source).is_dir():
        return None
    from claim_localization.corpora._export import read_manifest

    return read_manifest(Path(source))["corpus"]


def open_corpus(source: str, config: str | None = None, data_dir: str | Path | None = None) -> dict[str, list[Row]]:
    """The rows of each split. A single file has the one split "test"."""
    path, names = Path(source), registry.names("corpora")
    if source in names:
        splits = load_corpus(source, config, data_dir)
    elif path.is_file():
        return {"test": read_corpus_file(path)}
    elif corpus_name(source):
        from datasets import load_dataset

        from claim_localization.corpora._export import quietly

        try:
            with quietly():
                splits = load_dataset(str(path.resolve()), config)
        except ValueError as error:
            raise InputError(f"{source}: {error}") from None
    else:
        raise InputError(f"{source}: neither a file, a folder that `corpus` wrote, nor one of {', '.join(names)}")
    return {str(split): rows.to_list() for split, rows in splits.items()}
