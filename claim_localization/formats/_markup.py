"""Takes publishers' markup out of exported titles and abstracts."""

import html.entities
import re

_INLINE = "i|b|u|a|em|strong|sub|sup|inf|span|font|small|sc|scp|tt|italic|bold|underline|monospace|ext-link|xref|uri"
_FORMULA = "inline-formula|tex-math|tex|formula|math|mi|mn|mo|mrow|msub|msup|mtext|named-content|styled-content"
_BLOCK = "p|br|div|sec|ul|ol|li|list|list-item|para|abstract|abstracttext|title|h[1-6]"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""

# Only known tags with well-formed attributes go. An HTML parser would eat the middle of "a<b and c>d".
_HEADING = re.compile(r"<((?:jats:)?title|h[1-6])>([^<>]{1,100})</\1>", re.I)
_BREAK = re.compile(rf"</?(?:\w+:)?(?:{_BLOCK}){_ATTRIBUTES}", re.I)
_TAG = re.compile(rf"</?(?:(?:jats|mml|ce):[\w-]+|{_INLINE}|{_FORMULA}){_ATTRIBUTES}", re.I)
# The semicolon is required, or "R&D&notes" would gain a negation sign.
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")


def _character(match: re.Match[str]) -> str:
    return html.unescape(match[0]) if match[0][1] == "#" else html.entities.html5.get(match[0][1:], match[0])


def _heading(match: re.Match[str]) -> str:
    heading = match[2].strip().rstrip(":.")
    return " " if heading.lower() == "abstract" else f" {heading}: "


def clean_markup(text: str) -> str:
    """One line of plain text. Inequalities, and anything else that is not a known tag, survive."""
    for _ in range(2):  # Some databases escape text that was already escaped.
        text = _ENTITY.sub(_character, text)
    if "<" in text:
        text = _TAG.sub("", _BREAK.sub(" ", _HEADING.sub(_heading, text)))
    return " ".join(text.split())
