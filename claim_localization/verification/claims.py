"""The claims to verify, from strings, rows or a file."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claim_localization import formats
from claim_localization.errors import InputError


@dataclass(frozen=True)
class Claim:
    """`cited` and `gold` are abstracts' ids: those that the claim cites, and those known to hold evidence."""

    id: Any
    text: str
    cited: tuple[str, ...] | None = None
    gold: tuple[str, ...] | None = None

    def named(self, abstracts: str) -> tuple[str, ...]:
        """The ids of its "cited" or its "gold" abstracts."""
        ids, field = (self.cited, "cited_doc_ids") if abstracts == "cited" else (self.gold, "evidence")
        if ids is None:
            raise InputError(f"claim {self.id}: has no `{field}` to name its {abstracts} abstracts")
        return ids


def _ids(value: Any, claim_id: Any) -> tuple[str, ...] | None:
    if value is None:
        return None
    if isinstance(value, str | int | float):  # A spreadsheet's cell.
        value = filter(None, (part.strip("\"'") for part in re.split(r"[\s,;]+", str(value).strip("[] "))))
    if not isinstance(value, Iterable):
        raise InputError(f"claim {claim_id}: expected a list of abstract ids, found {value!r}")
    # A column of numbers with a gap in it is often saved as 12.0.
    return tuple(dict.fromkeys(re.sub(r"^(\d+)\.0$", r"\1", str(one)) for one in value))


def _gold(row: Mapping[str, Any]) -> list[Any] | None:
    if row.get("rationales") is not None:  # A row of load_corpus("scifact", "claims").
        return [rationale["doc_id"] for rationale in row["rationales"]]
    if isinstance(row.get("evidence"), Mapping):
        return [doc_id for doc_id, rationales in row["evidence"].items() if rationales]
    return None


def to_claim(row: Any, number: int) -> Claim:
    """A claim without an id of its own gets `number`."""
    if isinstance(row, Claim):
        return row
    if isinstance(row, str):
        row = {"claim": row}
    if not isinstance(row, Mapping):
        raise InputError(f"claim {number}: expected a string or a dict, found {type(row).__name__}")
    row = {re.sub(r"[ -]", "_", str(key).strip().lower()): value for key, value in row.items()}
    claim_id, text = number if row.get("id") in (None, "") else row["id"], row.get("claim")
    if "claim" not in row:
        raise InputError(f"claim {claim_id}: no field named `claim`, only {', '.join(row) or 'an empty row'}")
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"claim {claim_id}: the claim must be text, and not empty")
    cited = row.get("cited_doc_ids", row.get("doc_ids"))
    return Claim(claim_id, text, _ids(cited, claim_id), _ids(_gold(row), claim_id))


def _rows(path: Path) -> list[Any]:
    if path.suffix.lower() == ".txt":
        return [line.strip() for line in formats.read_text(path).split("\n") if line.strip()]
    return list(formats.read_table(path, strict=True))  # Every claim must get its row.


def read_claims(path: str | Path, abstracts: str = "retrieved") -> list[Claim]:
    """SciFact's JSON Lines, a table with a `claim` column, or a `.txt` file with one claim a line."""
    rows, claims = _rows(Path(path)), {}
    try:
        for number, row in enumerate(rows, 1):
            claim = to_claim(row, number)
            if str(claim.id) in claims:
                raise InputError(f"claim {claim.id}: this id occurs twice")
            if abstracts != "retrieved":
                claim.named(abstracts)
            claims[str(claim.id)] = claim
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
    if not claims:
        raise InputError(f"{path}: holds no claim")
    return list(claims.values())
