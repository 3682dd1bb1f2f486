"""Label names: which verdict a model's label means, and which label a user means."""

import re
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from claim_localization.errors import InputError
from claim_localization.records import CONTRADICT, NOT_ENOUGH_INFO, SUPPORT, VERDICTS

_SPELLINGS = {
    SUPPORT: "support(s|ed)?|entail(s|ed|ment)?",
    CONTRADICT: "contradict(s|ed|ion|ory)?|refute[sd]?",
    NOT_ENOUGH_INFO: "notenoughinfo(rmation)?|nei|neutral|noinfo|noevidence|no[tn]entailment",
}


def as_verdict(name: Any) -> str | None:
    letters = re.sub("[^a-z]", "", str(name).lower())
    return next((verdict for verdict, spelling in _SPELLINGS.items() if re.fullmatch(spelling, letters)), None)


def verdicts_of(names: Sequence[str], label_map: Mapping[Any, str] | None) -> list[str] | None:
    """The verdict that each of a model's labels means, or None where they are not verdicts."""
    mapped = list(names)
    for label, verdict in (label_map or {}).items():
        if not as_verdict(verdict):
            raise InputError(f"label_map gives {verdict!r}, which is none of {', '.join(VERDICTS)}")
        mapped[index_of(label, names)] = verdict
    verdicts = [verdict for verdict in map(as_verdict, mapped) if verdict]
    return verdicts if len(verdicts) == len(names) and len(set(verdicts)) > 1 else None


def no_verdicts(names: Sequence[str]) -> InputError:
    example = dict(zip(names, VERDICTS, strict=False))
    flag = " ".join(f"--label-map {name}={verdict}" for name, verdict in example.items())
    return InputError(
        f"the model's labels ({', '.join(names)}) do not say which means support, so it can judge no claim; if it is "
        f"an NLI model, map them in its own order, as in label_map={example} or {flag}"
    )


def index_of(label: Any, names: Sequence[str]) -> int:
    """Find a label by its name, its name in another case, the verdict that it means, or its id."""
    if isinstance(label, str):
        for key in (str, str.casefold, as_verdict):
            keys = [key(name) for name in names]
            if key(label) is not None and key(label) in keys:
                return keys.index(key(label))
    is_id = label.isdecimal() if isinstance(label, str) else isinstance(label, Integral)
    if is_id and 0 <= int(label) < len(names):
        return int(label)
    raise InputError(f"unknown label {label!r}; choose from {', '.join(names)}")
