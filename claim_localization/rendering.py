"""The one renderer: spans marked in HTML or for a terminal, and pages from `templates/`. Users' text stays text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import count, pairwise
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from claim_localization.records import CONTRADICT, NOT_ENOUGH_INFO, SUPPORT, Span

# A look is a colour and a line style, `.look-N` in page.html. Labels that every user meets keep theirs.
# Green and red come late, so that a hypothesis seldom looks like a verdict.
_FIXED_LOOKS = {"claim": 0, "evidence": 1, SUPPORT: 7, CONTRADICT: 8, NOT_ENOUGH_INFO: 9}
_ANSI = ("1;4;33", "4;36", "1;4;35", "4;33", "1;4;34", "4;35", "4;32", "1;4;32", "1;4;31", "4")

# Control characters drive a terminal, and the direction overrides reorder what it shows.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def looks(labels: Iterable[str | None]) -> dict[str | None, int]:
    """A number for each label. Its last digit is the look, so only past ten labels do two look alike."""
    distinct = list(dict.fromkeys(labels))
    taken = {_FIXED_LOOKS[label] for label in distinct if label in _FIXED_LOOKS}
    free = (look for look in count(1) if look not in taken)
    return {label: _FIXED_LOOKS[label] if label in _FIXED_LOOKS else next(free) for label in distinct}


def pieces(text: str, spans: Iterable[Span]) -> Iterator[tuple[str, list[Span]]]:
    """The text cut at every span's edges, each piece with the spans that cover it, in the order they were given."""
    opening, closing = defaultdict(list), defaultdict(list)
    for order, span in enumerate(spans):
        if span.start < min(span.end, len(text)):
            opening[span.start].append((order, span))
            closing[min(span.end, len(text))].append(order)
    covering: dict[int, Span] = {}
    for start, end in pairwise(sorted({0, len(text), *opening, *closing})):
        for order in closing[start]:
            del covering[order]
        covering.update(opening[start])
        yield text[start:end], [covering[order] for order in sorted(covering)]


def _describe(span: Span) -> str:
    return " ".join(filter(None, (span.label, None if span.score is None else f"{span.score:.2f}")))


def mark_html(text: str, spans: Iterable[Span], look_of: Mapping[str | None, int] | None = None) -> Markup:
    """Escaped text with a `<mark>` on each span. Where spans overlap, the first given sets the look.

    A span's score becomes the CSS variable `--score`, which shades the marks inside an element of class `heat`.
    """
    spans = list(spans)
    look_of = look_of or looks(span.label for span in spans)
    parts = []
    for piece, covering in pieces(text, spans):
        if not covering:
            parts.append(escape(piece))
            continue
        first, about = covering[0], "; ".join(filter(None, map(_describe, covering)))
        shade = "" if first.score is None else Markup(' style="--score:{:.2f}"').format(first.score)
        all_looks = " ".join(dict.fromkeys(str(look_of[span.label]) for span in covering))
        tag = Markup('<mark class="look-{}" data-looks="{}" title="{}"{}>{}</mark>')
        parts.append(tag.format(look_of[first.label] % len(_ANSI), all_looks, about, shade, piece))
    return Markup("").join(parts)


def harmless(text: str) -> str:
    """Text that is safe to print: a control character is shown as its escape, such as `\\x1b`."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def mark_terminal(
    text: str, spans: Iterable[Span], look_of: Mapping[str | None, int] | None = None, colour: bool = True
) -> str:
    """Harmless text with each span underlined in colour, or between `[[` and `]]` where colour is off."""
    spans = list(spans)
    look_of = look_of or looks(span.label for span in spans)
    parts = []
    for piece, covering in pieces(text, spans):
        shown = harmless(piece)
        if covering:
            shown = (
                f"\x1b[{_ANSI[look_of[covering[0].label] % len(_ANSI)]}m{shown}\x1b[0m" if colour else f"[[{shown}]]"
            )
        parts.append(shown)
    return "".join(parts)


def spans_of(findings: Iterable[Mapping[str, Any]]) -> list[Span]:
    """The spans of a pipeline's findings, each with its finding's label and score."""
    return [
        Span(span["start"], span["end"], finding["label"], finding["score"])
        for finding in findings
        for span in finding["spans"]
    ]


def for_terminal(row: Mapping[str, Any], look_of: Mapping[str | None, int], colour: bool = True) -> str:
    """An output row: its id and findings, then its text with their spans marked."""

    def heading(finding: Mapping[str, Any]) -> str:
        label = finding["label"]
        shown = mark_terminal(label, [Span(0, len(label), label)] * colour, look_of)
        return f"{shown} {finding['score']:.2f}"

    found = ", ".join(map(heading, row["findings"])) or harmless(row.get("error", "nothing found"))
    claim = f"Claim: {harmless(row['claim'])}\n" if row.get("claim") else ""
    text = mark_terminal(row["text"], spans_of(row["findings"]), look_of, colour)
    return f"{harmless(str(row['id']))}: {found}\n{claim}{text}\n"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("claim_localization"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["mark_html"] = mark_html
    return environment


def stream(template_name: str, **context: Any) -> Iterator[str]:
    """A page in pieces, for one too long to hold in memory."""
    return _environment().get_template(template_name).generate(**context)


def render(template_name: str, **context: Any) -> str:
    """A template of `templates/`, filled in. Every value is escaped unless it is `Markup`."""
    return "".join(stream(template_name, **context))
