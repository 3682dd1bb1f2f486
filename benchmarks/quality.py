"""Predictions of a model on one test set, as a file for `claim-localization evaluate`, and their main scores.

python benchmarks/quality.py rationales --output rationales.jsonl
"""

import argparse
import json
import os
import resource
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from claim_localization import load
from claim_localization.corpora import load_corpus
from claim_localization.evaluation.roles import gold_roles, role_scores
from claim_localization.evaluation.words import score_text
from claim_localization.files import write_jsonl
from claim_localization.records import spans_from_json
from claim_localization.spans import sentence_labels

Row = dict[str, Any]
Result = tuple[list[Row], dict[str, Any]]


def split(name: str, config: str | None, part: str) -> list[Row]:
    return list(load_corpus(name, config, os.environ.get("CLAIM_LOCALIZATION_TEST_DATA"))[part])


def definitions() -> dict[str, str]:
    rows = split("inas", None, "train")
    return dict(sorted({pair for row in rows for pair in zip(row["labels"], row["definitions"], strict=True)}))


def span_quality(rows: list[Row], results: list[list[Row]]) -> dict[str, float]:
    scored = (
        score_text(row["text"], [word for found in findings for word in found["words"]], row["evidence"])
        for row, findings in zip(rows, results, strict=True)
    )
    table = [scores for scores in scored if scores]
    return {"n": len(table)} | {name: round(np.mean([scores[name] for scores in table]), 4) for name in table[0]}


def as_output(rows: list[Row], results: list[list[Row]]) -> list[Row]:
    return [{"id": row["id"], "findings": findings} for row, findings in zip(rows, results, strict=True)]


def rationales(args: argparse.Namespace) -> Result:
    """SciFact dev, given the claim and the text alone. An abstract is seen if it has evidence in train."""
    rows = [row for row in split("scifact", "pairs", "validation") if row["evidence"]]
    results = load(args.model, args.device)(
        [{"text": r["text"], "claim": r["claim"]} for r in rows], method=args.method
    )
    seen = {row["doc_id"] for row in split("scifact", "pairs", "train") if row["evidence"]}
    scores = {"all": span_quality(rows, results)}
    for name, wanted in (("seen", True), ("unseen", False)):
        chosen = [at for at, row in enumerate(rows) if (row["doc_id"] in seen) == wanted]
        scores[name] = span_quality([rows[at] for at in chosen], [results[at] for at in chosen])
    return as_output(rows, results), scores


def _inas(args: argparse.Namespace) -> tuple[Any, dict[str, Any]]:
    asked = {"hypotheses": definitions()} if args.definitions else {}
    return load(args.model or ("hypotheses" if args.definitions else "inas"), args.device), asked


def inas_spans(args: argparse.Namespace) -> Result:
    """The annotated INAS papers, for their 2022 labels."""
    rows, (pipe, asked) = [row for row in split("inas", "2022", "test") if row["evidence"]], _inas(args)
    results = pipe([{"text": row["text"], "labels": row["labels"]} for row in rows], method=args.method, **asked)
    return as_output(rows, results), span_quality(rows, results)


def inas_labels(args: argparse.Namespace) -> Result:
    rows, names, (pipe, asked) = split("inas", None, "test"), list(definitions()), _inas(args)
    results = pipe([row["text"] for row in rows], method="fast", threshold=args.threshold, **asked)
    gold = [[name in row["labels"] for name in names] for row in rows]
    predicted = [[any(found["label"] == name for found in findings) for name in names] for findings in results]
    scores = {}
    for average in ("macro", "micro"):
        values = precision_recall_fscore_support(gold, predicted, average=average, zero_division=0)
        scores[average] = {
            name: round(value, 4) for name, value in zip(("precision", "recall", "f1"), values, strict=False)
        }
    return as_output(rows, results), scores


def roles(args: argparse.Namespace) -> Result:
    rows = split(args.task, None, "test")
    results = load(args.model, args.device)([{"text": row["text"], "sentences": row["sentences"]} for row in rows])
    labels = [sentence_labels(f, spans_from_json(row["sentences"]) or ()) for row, f in zip(rows, results, strict=True)]
    output = [{"id": row["id"], "labels": found} for row, found in zip(rows, labels, strict=True)]
    return output, role_scores(labels, [gold_roles(row) for row in rows])


TASKS = {
    "rationales": rationales,
    "inas-spans": inas_spans,
    "inas-labels": inas_labels,
    "sciark": roles,
    "abstrct": roles,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("--output", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--method")
    parser.add_argument("--threshold", type=float)
    parser.add_argument("--definitions", action="store_true", help="INAS from the hypotheses' definitions alone")
    parser.add_argument("--device")
    args = parser.parse_args()
    rows, scores = TASKS[args.task](args)
    if args.output:
        write_jsonl(args.output, rows)
    print(json.dumps(scores | {"peak_gb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, 2)}))


if __name__ == "__main__":
    main()
