"""The terms of a text, for lexical matching."""

import re
import unicodedata

import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS

# Letters and digits are split apart, so that "IL-6", "IL 6" and "IL6" match.
_TERM = re.compile(r"[^\W\d_]+|\d+")
# The list's single letters are the ends of contractions. In abstracts they name things: vitamin D, T cells.
_STOP_WORDS = frozenset(word for word in STOPWORDS_EN_PLUS if len(word) > 1 or word in "ais")


def terms(text: str) -> list[str]:
    """Stemmed, lower-case words in order, without stop words."""
    words = _TERM.findall(unicodedata.normalize("NFKC", text).lower())
    # A stemmer is cheap to make, and threads must not share one.
    return Stemmer.Stemmer("english", 0).stemWords([word for word in words if word not in _STOP_WORDS])
