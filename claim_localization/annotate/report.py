"""Agreement as a table for the terminal, and as a page with a heat map and the disagreements in context."""

from collections.abc import Iterator, Mapping
from typing import Any

from claim_localization import rendering
from claim_localization.annotate.merge import merge
from claim_localization.annotate.project import Project
from claim_localization.annotate.ratings import ITEMS, counted_spans

Result = Mapping[str, Any]
HEADER = ("", "Value", "S.e.", "95% interval", "p", "Raw", "Items", "Band (probability)")
_NAMES = {
    "fleiss_kappa": "Fleiss' kappa, micro",
    "macro_fleiss_kappa": "Fleiss' kappa, macro",
    "krippendorff_alpha": "Krippendorff's alpha",
    "span_iou": "Span IoU",
}


def _cells(name: str, estimate: Result) -> list[str]:
    value, error, interval, p, raw = map(
        estimate.get, ("value", "standard_error", "interval", "p_value", "raw_agreement")
    )
    band, chances = estimate["band"] or "", estimate["band_probabilities"]
    return [
        name,
        "undefined" if value is None else f"{value:.3f}",
        "" if error is None else f"{error:.3f}",
        "" if interval is None else f"{interval[0]:.3f} to {interval[1]:.3f}",
        "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
        "" if raw is None else f"{raw:.3f}",
        str(estimate["items"]),
        f"{band} ({chances[band]:.2f})" if chances else band,
    ]


def _rows(section: Result, with_pairs: bool) -> list[list[str]]:
    named = [(name, section["estimates"][key]) for key, name in _NAMES.items()]
    for key, name in (("cohen_kappa", "Cohen's kappa"), ("span_iou", "Span IoU")) if with_pairs else ():
        named += [(f"{name}, {' and '.join(pair['annotators'])}", pair[key]) for pair in section["pairs"]]
    return [_cells(name, estimate) for name, estimate in named if estimate["items"]]


def _sections(result: Result, nested: bool) -> Iterator[tuple[str, Result]]:
    yield "Overall", result
    yield from ((f"Label: {label}", section) for label, section in result["by_label"].items())
    for domain, section in result["by_domain"].items():
        yield f"Domain: {domain}", section
        if nested:
            yield from ((f"Domain: {domain}; label: {label}", part) for label, part in section["by_label"].items())


def table(result: Result) -> str:
    """The pairs are listed once, overall; the page and the JSON have them everywhere."""
    rows = [list(HEADER)]
    for title, section in _sections(result, nested=False):
        rows += [[title], *(["  " + row[0], *row[1:]] for row in _rows(section, section is result))]
    rows = [[rendering.harmless(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(len(row[column]) for row in rows if len(row) > 1) for column in range(len(HEADER))]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _disputes(project: Project) -> list[dict[str, Any]]:
    disputes = []
    for task in project.tasks:
        if len(task.annotations) > 1 and (found := merge(project.job, task).disagreements):
            versions = [(annotation, counted_spans(project.job, task, annotation)) for annotation in task.annotations]
            tie = any(disagreement.tie for disagreement in found)
            disputes.append({"document": task.document, "disagreements": found, "versions": versions, "tie": tie})
    return sorted(disputes, key=lambda dispute: not dispute["tie"])


def page(result: Result, project: Project | None) -> str:
    """`project` is None for a table of ratings, which has no texts to show."""
    kappas = {}
    for pair in result["pairs"]:
        first, second = pair["annotators"]
        kappas[first, second] = kappas[second, first] = pair["cohen_kappa"]
    disputes = _disputes(project) if project else None
    labels = {span.label for dispute in disputes or () for _, spans in dispute["versions"] for span in spans}
    return rendering.render(
        "agreement.html",
        result=result,
        items=ITEMS[project.job] if project else "rows",
        header=HEADER,
        sections=[(title, _rows(section, True)) for title, section in _sections(result, nested=True)],
        kappas=kappas,
        disputes=disputes,
        looks=rendering.looks(sorted(labels)),
    )
