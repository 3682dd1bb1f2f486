"""Error analysis: where a system's mistakes fall, and the worst of them in context."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np

from claim_localization import rendering
from claim_localization.errors import reading
from claim_localization.evaluation import roles, scifact, tasks
from claim_localization.evaluation.results import Result
from claim_localization.evaluation.tasks import Row
from claim_localization.records import NOT_ENOUGH_INFO, ROLES, Span
from claim_localization.spans import sentence_scores

SHOWN = 20
POSITIONS = ("first", "early", "middle", "late", "last")


@dataclass(frozen=True)
class Mistake:
    """`weight` orders mistakes, worst first; it is None where the predictions give no confidence."""

    id: str
    gold: str
    predicted: str
    weight: float | None
    text: str
    spans: Sequence[Span] = ()
    heat: Sequence[Span] = ()


def _position(index: int, count: int) -> str:
    """The first and the last sentence, and the thirds of those between."""
    if index in (0, count - 1):
        return "last" if index else "first"
    return POSITIONS[1 + int(3 * (index - 0.5) / (count - 2))]


def _judged(result: Result) -> Iterator[tuple[Row, Row, list[tuple[str, str]]]]:
    """Each gold row, its predicted row, and the predicted and gold role of each sentence."""
    for gold in result.gold:
        (row,) = result.predictions.by_id[gold["id"]]
        yield gold, row, list(zip(tasks.predicted_roles(gold, row), roles.gold_roles(gold), strict=True))


def _group_summary(pairs: Sequence[tuple[str, str]]) -> dict[str, float | None]:
    scores = roles.from_counts(roles.confusion(*zip(*pairs, strict=True)))
    seen = {role for pair in pairs for role in pair}
    f1s = {f"{role}_f1": float(scores[f"{role}_f1"]) if role in seen else None for role in roles.SCORED_ROLES}
    return {"sentences": len(pairs), "errors": sum(guess != truth for guess, truth in pairs), **f1s}


def breakdown(result: Result) -> dict[str, Any]:
    """For sentence roles: the confusion matrix as {gold: {predicted: count}}, and errors by position and domain."""
    if not isinstance(result.task, tasks.Sentences):
        return {}
    by_position, by_domain = defaultdict(list), defaultdict(list)
    spellings: dict[str, str] = {}  # A typed column may write one domain in several ways; the first names it.
    for gold, _, pairs in _judged(result):
        domain = "unknown" if gold.get("domain") in (None, "") else str(gold["domain"]).strip()
        domain = spellings.setdefault(normalize("NFKC", domain).casefold().rstrip("."), domain)
        for index, pair in enumerate(pairs):
            by_position[_position(index, len(pairs))].append(pair)
            by_domain[domain].append(pair)
    matrix = result.table.sum(0).astype(int).reshape(len(ROLES), -1).tolist()
    return {
        "confusion": {truth: dict(zip(ROLES, row, strict=True)) for truth, row in zip(ROLES, matrix, strict=True)},
        "by_position": {name: _group_summary(by_position[name]) for name in POSITIONS if name in by_position},
        "by_domain": {name: _group_summary(by_domain[name]) for name in sorted(by_domain)},
    }


def _sentence_mistakes(result: Result) -> Iterator[Mistake]:
    """Confidence is the probability of the role that was given, or for a missed one, 1 minus its probability."""
    for gold, row, pairs in _judged(result):
        sentences = [Span.from_json(span) for span in gold["sentences"]]
        with reading(f"{result.predictions.path}, record {gold['id']}"):
            known = {f["label"]: sentence_scores(f, sentences) for f in row.get("findings", ()) if f.get("words")}
        for index, (guess, truth) in enumerate(pairs):
            if guess == truth:
                continue
            confidence = None
            if guess in known:
                confidence = known[guess][index]
            elif guess == "none" and truth in known:
                confidence = 1 - known[truth][index]
            marked = Span(sentences[index].start, sentences[index].end, truth if guess == "none" else guess)
            yield Mistake(gold["id"], truth, guess, confidence, gold["text"], [marked])


def _word_mistakes(result: Result) -> Iterator[Mistake]:
    for gold, numbers in zip(result.gold, result.table, strict=True):
        words = tasks.predicted_words(result.predictions.by_id[gold["id"]])
        scores = np.array([word["score"] for word in words] or [0.0])
        shades = (scores - scores.min()) / (np.ptp(scores) or 1)
        heat = [
            Span(words[at]["start"], words[at]["end"], score=shades[at]) for at in np.argsort(-scores)[: len(words)]
        ]
        auprc, spans = float(result.task.scores(numbers)["auprc"]), [Span.from_json(s) for s in gold["evidence"]]
        about = gold.get("claim") or ", ".join(gold.get("labels") or ())
        if auprc < 1:
            yield Mistake(gold["id"], about, f"AUPRC {auprc:.3f}", 1 - auprc, gold["text"], spans, heat)


def _label_mistakes(result: Result) -> Iterator[Mistake]:
    for gold in result.gold:
        predicted = result.predictions.by_id[gold["id"]]
        guess, truth = tasks.predicted_labels(predicted), set(gold["labels"])
        wrong = [f.get("score") for row in predicted for f in row.get("findings", ()) if str(f["label"]) not in truth]
        if guess != truth:
            names = (", ".join(sorted(labels)) or "no label" for labels in (truth, guess))
            text = "\n\n".join(filter(None, (gold.get("claim"), gold["text"])))
            yield Mistake(gold["id"], next(names), next(names), max(filter(None, wrong), default=None), text)


def _describe(evidence: Mapping[Any, Sequence[Row]]) -> str:
    found = (
        f"{doc} {each['label']} {each['sentences']}" for doc, rationales in evidence.items() for each in rationales
    )
    return "; ".join(found) or NOT_ENOUGH_INFO


def _claim_mistakes(result: Result) -> Iterator[Mistake]:
    for gold, numbers in zip(result.gold, result.table, strict=True):
        hits, predicted, true = numbers[: 3 * len(scifact.SCORES)].reshape(-1, 3).sum(0)
        guess = {doc: [found] for doc, found in result.predictions.by_id[gold["id"]][0]["evidence"].items()}
        if errors := predicted + true - 2 * hits:
            truth = _describe(scifact.gold_evidence(gold) or {})
            yield Mistake(gold["id"], truth, _describe(guess), errors, gold.get("claim") or "")


def mistakes(result: Result) -> list[Mistake]:
    """Every mistake, worst first."""
    finders = {
        tasks.Sentences: _sentence_mistakes,
        tasks.Words: _word_mistakes,
        tasks.Labels: _label_mistakes,
        tasks.SciFact: _claim_mistakes,
    }
    found = finders[type(result.task)](result) if type(result.task) in finders else ()
    return sorted(found, key=lambda mistake: (mistake.weight is None, -(mistake.weight or 0)))


def page(result: Result, summary: Mapping[str, Any]) -> str:
    """The summary and the worst mistakes, as one HTML file that needs no other."""
    found = mistakes(result)
    return rendering.render(
        "evaluation.html", summary=summary, path=result.predictions.path, mistakes=found[:SHOWN], total=len(found)
    )
