"""What evidence injection does to verdicts and to localization on SciFact dev, with 0%, 25% and 100% of the evidence.

The models have no head, and word scores come from sentences classified alone, so injection is all that differs.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import study

from claim_localization import load
from claim_localization.corpora import load_corpus
from claim_localization.evaluation.significance import randomization_test
from claim_localization.evaluation.words import score_text
from claim_localization.methods.fast import Fast
from claim_localization.records import NOT_ENOUGH_INFO
from claim_localization.train.recipes import Recipe, train

SHARES = (0.0, 0.25, 1.0)


def run(args: argparse.Namespace, share: float, seed: int) -> dict[str, Any]:
    """For each dev pair: hits, predicted and gold verdicts; and for each with evidence, the AUPRC of its words."""

    def compute(folder: Path) -> dict[str, Any]:
        pairs = load_corpus("scifact", "pairs", args.data_dir)
        recipe = Recipe("pairs", args.encoder, epochs=args.epochs, seed=seed, evidence_share=share, head=False)
        train(recipe, pairs["train"], None, folder)
        rows, counts, auprc = list(pairs["validation"]), [], []
        results = load(folder)([row | {"labels": None} for row in rows], method=Fast(overlap=0))
        for row, (found,) in zip(rows, results, strict=True):
            predicted, gold = found["label"] != NOT_ENOUGH_INFO, bool(row["evidence"])
            counts.append([gold and [found["label"]] == row["labels"], predicted, gold])
            if scores := score_text(row["text"], found["words"], row["evidence"]):
                auprc.append(scores["auprc"])
        return {"counts": counts, "auprc": auprc}

    return study.remembered(args, f"evidence-{round(100 * share)}-seed-{seed}", compute)


def f1(counts: np.ndarray) -> np.ndarray:
    return 2 * counts[..., 0] / (counts[..., 1] + counts[..., 2])


def main() -> None:
    args = study.parser(__doc__, epochs=3).parse_args()
    runs = {share: [run(args, share, seed) for seed in range(args.seeds)] for share in SHARES}
    counts, auprc = ({s: np.array([r[key] for r in runs[s]], float) for s in SHARES} for key in ("counts", "auprc"))
    scores = {
        f"{share:.0%} of the evidence": {
            "Verdict F1": f1(counts[share].sum(1)),
            "Rationale AUPRC": auprc[share].mean(1),
        }
        for share in SHARES
    }
    notes = []
    for share in SHARES[1:]:
        verdicts = randomization_test(counts[share].sum(0), counts[0].sum(0), f1)
        words = randomization_test(auprc[share].mean(0), auprc[0].mean(0))
        notes.append(
            f"{share:.0%} against none, pooled over seeds: verdict F1 {verdicts.difference:+.3f} "
            f"(p = {verdicts.p_value:.2g}), AUPRC {words.difference:+.3f} (p = {words.p_value:.2g})"
        )
    study.report(args.output / "injection", scores, notes)


if __name__ == "__main__":
    main()
