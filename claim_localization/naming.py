"""Whether a sentence mentions a hypothesis by its name, as in "we test the enemy release hypothesis"."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import Stemmer

_WORD = re.compile(r"[^\W\d_]{3,}")  # A name such as "H1" has no word, and is never found.
_GENERIC = frozenset(("and", "the", "hypothesis", "hypotheses", "theory", "one", "two", "three", "first", "second"))


def _stems(text: str) -> set[str]:
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    # A stemmer is cheap to make, and threads must not share one.
    return set(Stemmer.Stemmer("english", 0).stemWords([word for word in words if word not in _GENERIC]))


def mentions(names: Sequence[str], sentences: Sequence[str]) -> np.ndarray:
    """[sentences, names]: 1 where a sentence has all of a name's words, or half for a name of one word, else 0."""
    wanted, held = [_stems(name) for name in names], [_stems(sentence) for sentence in sentences]
    found = [[min(len(name), 2) / 2 * (name <= words) for name in wanted] for words in held]
    return np.array(found, dtype=np.float32).reshape(len(sentences), len(names))
