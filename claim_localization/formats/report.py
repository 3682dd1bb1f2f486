"""One self-contained HTML page of highlighted abstracts. Its script only filters and sorts, so it reads without one."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from claim_localization.formats._fields import ORIGINAL, as_text, find_doi
from claim_localization.formats._rows import abstract
from claim_localization.formats._spool import spooled
from claim_localization.records import ROLES, VERDICTS, join_title

WRITES = (".html", ".htm")
_WORDING = dict(
    zip(
        (*VERDICTS, *ROLES[1:]), ("Supports", "Contradicts", "Not enough information", "Claim", "Evidence"), strict=True
    )
)


def _slim(row: Mapping[str, Any]) -> dict[str, Any]:
    """What the page shows of a row."""
    authors = as_text(row.get("authors")).split(";")
    source = (authors[0][:80] + " et al." * (len(authors) > 1), row.get("year"), row.get("journal"))
    return {
        "id": as_text(row.get("id")),
        "title": row.get("title") or "",
        "text": row["text"] if "text" in row else join_title(row.get("title") or "", abstract(row)),
        "has_abstract": bool(abstract(row).strip()),
        "source": [as_text(part) for part in source if part],
        "doi": find_doi(row.get("doi")),
        "claim": row.get("claim") if "findings" in row else None,
        "error": row.get("error"),
        "findings": [{key: found[key] for key in ("label", "score", "spans")} for found in row.get("findings") or ()],
    }


def write(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    from claim_localization import rendering

    papers_with: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    claims: set[str | None] = set()
    definitions: dict[str, str] = {}

    def counted(row: Mapping[str, Any]) -> dict[str, Any]:
        paper = _slim(row)
        papers_with.update({found["label"] for found in paper["findings"]})
        totals.update(nothing=not paper["findings"], no_abstract=not paper["has_abstract"], localized="findings" in row)
        definitions.update(row.get(ORIGINAL, {}).get("hypotheses") or {})
        if len(claims) < 2:
            claims.add(paper["claim"])
        return paper

    def shown(paper: dict[str, Any]) -> dict[str, Any]:
        text, spans = paper["text"], rendering.spans_of(paper["findings"])
        cut = len(paper["title"]) + 1 if paper["title"] and (text + "\n").startswith(paper["title"] + "\n") else 0
        below = [replace(s, start=max(s.start - cut, 0), end=s.end - cut) for s in spans if s.end > cut]
        return paper | {
            "heading": rendering.mark_html(paper["title"], spans if cut else [], look_of),
            "body": rendering.mark_html(text[cut:], below, look_of),
            "link": "https://doi.org/" + quote(paper["doi"], errors="replace"),
            "scores": {str(look_of[found["label"]]): round(found["score"], 4) for found in paper["findings"][::-1]},
        }

    with spooled(map(counted, rows)) as papers, path.open("w", encoding="utf-8", errors="replace") as file:
        usual = [label for label in _WORDING if label in papers_with or (label in VERDICTS and any(claims))]
        labels = list(dict.fromkeys([*definitions, *usual, *sorted(papers_with)]))
        look_of = rendering.looks(labels)
        page = rendering.stream(
            "report.html",
            papers=map(shown, papers),
            count=len(papers),
            totals=totals,
            claim=next(iter(claims)) if len(claims) == 1 else None,
            labels=labels,
            papers_with=papers_with,
            longest_bar=max(1, totals["nothing"], *papers_with.values()),
            look_of=look_of,
            wording=_WORDING,
            definitions=definitions,
            numbered=any(label not in _WORDING for label in labels),
        )
        file.writelines(page)
