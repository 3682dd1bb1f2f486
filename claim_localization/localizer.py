"""Has a method score the words behind each label that a judge reports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from claim_localization import labels as label_names
from claim_localization import segment
from claim_localization.judging import Judge, Question, Reading
from claim_localization.methods import Method
from claim_localization.queries import Query
from claim_localization.records import NOT_ENOUGH_INFO, Annotation
from claim_localization.scorer import Scorer
from claim_localization.spans import highlight

_FAINT = 0.02  # Below this probability, a window has nothing to localize.


def _to_unit_range(attributions: np.ndarray) -> np.ndarray:
    """Keeps the order, with the words that speak against the target squeezed in near 0."""
    low, high = min(attributions.min(), -1e-12), max(attributions.max(), 1e-12)
    return np.interp(attributions, [low, 0, high], [0, 0.02, 1])


def scorers_for(judge: Judge, reading: Reading, question: Question) -> list[Scorer]:
    scorers = []
    for index, (window, output) in enumerate(zip(reading.encoded.windows, reading.outputs, strict=True)):
        if (head := judge.head(reading, index)) is not None:
            head = head[:, 0 if judge.verdicts else question.target.labels[0]]
        chance = float(question.target.log_odds(output.logits).sigmoid())
        absent = judge.verdicts and question.label == NOT_ENOUGH_INFO
        promising = not absent and chance >= max(_FAINT, min(question.confidence, 0.5) / 2)
        overlap = None if reading.overlap is None else reading.overlap[window.words]
        scorers.append(Scorer(judge.classifier, window, question.target, head, overlap, promising))
    return scorers


def _annotate(
    judge: Judge, asked: Sequence[tuple[Query, Reading, list[Question]]], method: Method, seed: int
) -> list[list[Annotation]]:
    """Run the method on every text, label and window together."""
    jobs = [
        (n, question, scorers_for(judge, reading, question))
        for n, (_, reading, some) in enumerate(asked)
        for question in some
    ]
    needed = []
    for _, _, scorers in jobs:
        # Attributions are relative, so in a window without the target they would be noise on a large scale.
        skip = not method.gives_probabilities and any(scorer.promising for scorer in scorers)
        needed += [scorer for scorer in scorers if scorer.promising or not skip]
    scored = dict(zip(needed, method(needed, seed), strict=True))
    results: list[list[Annotation]] = [[] for _ in asked]
    for n, question, scorers in jobs:
        query, reading, _ = asked[n]
        text = reading.encoded
        scores = text.blend([scored[s].numpy() if s in scored else np.zeros(s.window.word_count) for s in scorers])
        if scorers and not method.gives_probabilities:
            scores = _to_unit_range(scores)
        boilerplate = [i for i, s in enumerate(text.sentences) if segment.is_boilerplate(text.text[s.start : s.end])]
        scores[np.isin(text.sentence_of, boilerplate)] = 0
        absent = judge.verdicts and question.label == NOT_ENOUGH_INFO
        spans = () if absent else highlight(text.text, text.words, text.sentence_of, scores)
        target = reading.claim or question.label
        results[n].append(
            Annotation(
                query.document.id,
                target,
                question.label,
                question.confidence,
                spans,
                tuple(scores.tolist()),
                repr(method),
            )
        )
    return results


def localize(judge: Judge, queries: Sequence[Query], method: Method, seed: int) -> list[list[Annotation]]:
    readings = zip(queries, judge.read(queries), strict=True)
    return _annotate(judge, [(q, reading, judge.questions(reading, q.labels)) for q, reading in readings], method, seed)


def addressed(
    judge: Judge, queries: Sequence[Query], hypotheses: Mapping[str, str], method: Method, seed: int
) -> list[list[Annotation]]:
    """For a model of verdicts: a text addresses a hypothesis if it supports or contradicts its definition."""
    names, cut = list(hypotheses), 0.5 if judge.threshold is None else judge.threshold
    wanted = [
        (n, name)
        for n, query in enumerate(queries)
        for name in (names if query.labels is None else [names[label_names.index_of(x, names)] for x in query.labels])
    ]
    asked = []
    readings = judge.read([replace(queries[n], claim=hypotheses[name]) for n, name in wanted])
    for (n, name), reading in zip(wanted, readings, strict=True):
        chance = float(judge.probabilities(reading)[list(judge.bearing.labels)].sum()) if reading.outputs else 0.0
        reported = chance >= cut or queries[n].labels is not None
        asked.append((queries[n], reading, [Question(name, chance, judge.bearing)] if reported else []))
    results: list[list[Annotation]] = [[] for _ in queries]
    for (n, _), annotations in zip(wanted, _annotate(judge, asked, method, seed), strict=True):
        results[n] += annotations
    return results
