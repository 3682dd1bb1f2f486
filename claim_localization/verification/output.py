"""Verdicts as rows of the SciFact leaderboard, and as a report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from claim_localization import formats, rendering
from claim_localization.errors import InputError
from claim_localization.files import atomic
from claim_localization.records import CONTRADICT, SUPPORT, Span
from claim_localization.verification.claims import Claim

Findings = Sequence[Mapping[str, Any]]
Results = Iterable[tuple[Claim, Findings]]
_ROWS, _PAGES = (".jsonl", ".json"), (".html", ".htm")


def leaderboard_row(claim: Claim, findings: Findings) -> dict[str, Any]:
    """Findings with word scores keep all their fields, which the leaderboard's scorer passes over."""
    evidence = {
        str(found["doc_id"]): {
            key: value
            for key, value in found.items()
            if key in ("label", "sentences") or ("words" in found and key != "doc_id")
        }
        for found in findings
    }
    return {"id": claim.id, "evidence": evidence}


def _card(finding: Mapping[str, Any]) -> dict[str, Any]:
    text, title = finding["text"], finding["title"]
    spans = [replace(Span.from_json(span), label=finding["label"]) for span in finding["spans"]]
    # An export's text starts with its title, which may itself be a rationale.
    cut = len(title) + 1 if title and (text + "\n").startswith(title + "\n") else 0
    below = [replace(span, start=max(span.start - cut, 0), end=span.end - cut) for span in spans if span.end > cut]
    return {
        **finding,
        "heading": rendering.mark_html(title, spans if cut else ()),
        "abstract": rendering.mark_html(text[cut:], below),
        "link": f"https://doi.org/{quote(finding['doi'], errors='replace')}" if finding["doi"] else None,
    }


def sides(findings: Findings) -> list[dict[str, Any]]:
    """What the template `verdicts.html` shows for one claim."""
    return [
        {
            "label": label,
            "heading": heading,
            "look": rendering.looks([label])[label],
            "cards": [_card(found) for found in findings if found["label"] == label],
        }
        for label, heading in ((SUPPORT, "For"), (CONTRADICT, "Against"))
    ]


def report(results: Results) -> Iterator[str]:
    """One self-contained page, in pieces, with each claim's evidence for and against side by side."""
    claims = [{"id": claim.id, "text": claim.text, "sides": sides(findings)} for claim, findings in results]
    return rendering.stream("verification.html", claims=claims)


def check_path(path: str | Path | None) -> None:
    if path is not None and Path(path).is_dir():
        raise InputError(f"{path}: is a folder; name a file to write")
    if path is not None and Path(path).suffix.lower() not in _ROWS + _PAGES:
        raise InputError(f"{path}: verdicts are written as .jsonl, .json or .html")


def write(path: str | Path | None, results: Results) -> None:
    """No path means JSON Lines on standard output."""
    check_path(path)
    if path is not None and Path(path).suffix.lower() in _PAGES:
        with atomic(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(report(results))
    else:
        formats.write_rows(path, (leaderboard_row(claim, findings) for claim, findings in results))
