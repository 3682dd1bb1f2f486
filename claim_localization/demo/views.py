"""The HTML that the demo shows. All of it goes through the renderer, so users' text stays text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from claim_localization import rendering
from claim_localization.records import CONTRADICT, NOT_ENOUGH_INFO, SUPPORT, Span

ONE_PASS = "fast"
_WORDING = {
    SUPPORT: "Supports the claim",
    CONTRADICT: "Contradicts the claim",
    NOT_ENOUGH_INFO: "Not enough information",
    "claim": "Claim",
    "evidence": "Evidence",
}
_METHOD_NAMES = {ONE_PASS: "One pass", "marc": "MaRC", "lime": "LIME"}
_MOST_NOTES = 20

Findings = Sequence[Mapping[str, Any]]


@dataclass(frozen=True, eq=False)  # Gradio hashes a state to see that it has changed.
class Answer:
    """What is known so far of one abstract. With no `methods`, nothing was asked of it."""

    text: str = ""
    methods: tuple[str, ...] = ()
    findings: Mapping[str, Findings] = field(default_factory=dict)
    error: str | None = None


def method_name(method: str) -> str:
    return _METHOD_NAMES.get(method, method.replace("_", " ").capitalize())


def wording(label: str) -> str:
    return _WORDING.get(label, label)


def _heat(finding: Mapping[str, Any], threshold: float) -> list[Span]:
    """A span for each word that reaches the threshold. It takes in the space before another such word."""
    spans = []
    for word, following in zip_longest(finding["words"], finding["words"][1:]):
        if word["score"] >= threshold:
            end = following["start"] if following and following["score"] >= threshold else word["end"]
            spans.append(Span(word["start"], end, finding["label"], word["score"]))
    return spans


def message(text: str, notes: Sequence[str] = (), error: bool = False) -> str:
    more = max(0, len(notes) - _MOST_NOTES)
    return rendering.render("demo_message.html", text=text, notes=notes[:_MOST_NOTES], more=more, error=error)


def answer(known: Answer | None, threshold: float) -> str:
    if known is None:
        return ""
    if known.error is not None:
        return message(known.error, error=True)
    first = known.findings[ONE_PASS]
    look_of = rendering.looks(found["label"] for findings in known.findings.values() for found in findings)
    panels = [
        {
            "method": method,
            "name": method_name(method),
            "waiting": method not in known.findings,
            "maps": [(found, _heat(found, threshold)) for found in known.findings.get(method, first)],
        }
        for method in known.methods
    ]
    context = {"text": known.text, "findings": first, "spans": rendering.spans_of(first), "panels": panels}
    return rendering.render("demo_answer.html", look_of=look_of, wording=wording, **context)


def verdicts(sides: Sequence[Mapping[str, Any]]) -> str:
    return f'<div class="result">{rendering.render("verdicts.html", sides=sides)}</div>'
