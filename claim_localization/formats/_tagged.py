"""The formats that give each field a tagged line: RIS, MEDLINE, EndNote and Web of Science.

One loop reads all four. The parsers on PyPI hold a whole file in memory, and drop a repeated `AB`, the order of the
fields and a last record with no end tag, all of which the RIS writer has to give back.
"""

import re
from collections.abc import Collection, Iterator

from claim_localization.formats._source import Source

Fields = list[tuple[str, str]]
_PASTED = str.maketrans("\xa0–", " -")  # What a web page or a word processor makes of a tag's spaces and dash.
_COLOUR = re.compile("\x1b\\[[0-9;]*[mK]")  # What a terminal program, such as grep, puts around a tag.


def starts_with(source: Source, pattern: str) -> bool:
    """Whether a record opens near the top of the file, below any banner."""
    return re.search(pattern, _COLOUR.sub("", source.head[:5000]).translate(_PASTED), re.M) is not None


def records(
    source: Source, tagged: re.Pattern[str], first: str, last: str | None = None, ignored: Collection[str] = ()
) -> Iterator[tuple[str, Fields]]:
    """Each record's place and fields. An untagged line continues the field above it, after a newline."""
    fields: list[tuple[str, list[str]]] = []
    start = size = 0

    def finished() -> tuple[str, Fields]:
        return f"line {start}", [(tag, "\n".join(filter(None, parts))) for tag, parts in fields]

    for number, coloured in source.lines():
        line = _COLOUR.sub("", coloured)
        match = tagged.match(line[:12].translate(_PASTED))
        tag = match[1] if match else None
        if tag in ignored:
            continue
        if fields and tag and (tag == last or tag == first and (not last or any(seen == first for seen, _ in fields))):
            if last and tag != last:
                source.warn(f"line {start}", f"the record has no {last} line and may be cut short; kept")
            yield finished()
            fields = []
        if match and tag != last:
            if not fields:
                start, size = number, 0
            fields.append((match[1], [line[match.end() :].strip()]))
        elif fields:
            fields[-1][1].append(line.strip())
        size += len(line)
        source.limit_record(start, size)
    if fields:
        if last:
            source.warn(f"line {start}", f"the record has no {last} line and may be cut short; kept")
        yield finished()
