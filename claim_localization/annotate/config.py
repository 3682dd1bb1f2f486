"""The labelling config of each job, with its guidelines."""

from collections.abc import Mapping
from itertools import cycle
from pathlib import Path
from xml.etree import ElementTree

import regex

from claim_localization.annotate.project import CLAIMS_JOB, HYPOTHESES_JOB, RATIONALE, ROLES_JOB
from claim_localization.errors import InputError
from claim_localization.formats import read_text
from claim_localization.records import VERDICTS

# The names of the config's controls, which an export's results refer to.
TEXT, MARKS, REWRITE, VERDICT = "abstract", "label", "rewrite", "verdict"

MAX_GUIDELINE_BYTES = 100_000
GUIDELINES = {
    ROLES_JOB: """A claim states the study's own findings, in one sentence where possible.
Evidence is data or facts that back that claim. Background, aims and methods are neither.
Choose a label, then select a sentence; each is on its own line.
If the abstract states no claim, submit it unmarked. Skip it only if you cannot judge it.""",
    HYPOTHESES_JOB: """Mark the words that state a claim about a hypothesis, whether for it or against it.
A claim states the study's own findings, in one sentence where possible. Point at a label to see its definition.
If the abstract addresses no hypothesis, submit it unmarked. Skip it only if you cannot judge it.""",
    CLAIMS_JOB: """Rewrite the citing sentence as one checkable statement that stands alone.
Spell out its acronyms. Then give the abstract's verdict on it.
For SUPPORT or CONTRADICT, mark the rationale: the fewest sentences that show it.
If the citing sentence holds nothing checkable, submit the task empty. Skip it only if you cannot judge it.""",
}
_COLOURS = (
    "#e69f00",
    "#56b4e9",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#0072b2",
    "#999933",
    "#882255",
    "#44aa99",
    "#777777",
)
_NOT_XML = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\p{Cs}\ufffe\uffff]")


def _literal(text: str) -> str:
    """Label Studio reads `$name` as a field of the task, and has no escape, so a full-width sign stands in."""
    return _NOT_XML.sub(" ", text).replace("$", "＄")


def read_guidelines(path: Path) -> str:
    if path.stat().st_size > MAX_GUIDELINE_BYTES:
        raise InputError(f"{path}: guidelines may take up to {MAX_GUIDELINE_BYTES:,} bytes")
    return read_text(path)


def labelling_config(job: str, hypotheses: Mapping[str, str] | None = None, guidelines: str | None = None) -> str:
    """The XML to paste into a project's labelling interface."""
    add = ElementTree.SubElement
    view = ElementTree.Element("View")
    panel = add(view, "View", style="background: rgba(128, 128, 128, 0.1); padding: 0.5em 1em; margin-bottom: 1em")
    for line in (GUIDELINES[job] if guidelines is None else guidelines).splitlines():
        if line.strip():
            add(panel, "Header", value=_literal(line), size="5", style="font-weight: normal; margin: 0.3em 0")
    if job == CLAIMS_JOB:
        add(view, "Header", value="Citing sentence")
        add(view, "Header", value="$citance", size="5", style="font-weight: normal")
        box = {"value": "$claim", "placeholder": "Your claim", "rows": "2", "maxSubmissions": "1", "editable": "true"}
        add(view, "TextArea", box, name=REWRITE, toName=TEXT)
        choices = add(view, "Choices", name=VERDICT, toName=TEXT, choice="single", showInline="true")
        for verdict in VERDICTS:
            add(choices, "Choice", value=verdict)
        add(view, "Header", value="$title")
    names = {ROLES_JOB: {"claim": "", "evidence": ""}, CLAIMS_JOB: {RATIONALE: ""}}.get(job, hypotheses or {})
    labels = add(view, "Labels", name=MARKS, toName=TEXT)
    for (name, definition), colour in zip(names.items(), cycle(_COLOURS)):
        if _literal(name) != name:
            raise InputError(f"hypothesis {name!r}: Label Studio cannot show a label with $ or a control character")
        add(labels, "Label", {"hint": _literal(definition)} if definition else {}, value=name, background=colour)
    add(view, "Text", name=TEXT, value="$lines", granularity="word")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"
