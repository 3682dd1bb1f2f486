"""Calibrate the bundled `hypotheses` model, which is a public sentence encoder and four numbers.

A logistic curve turns the similarity of a definition and an abstract's nearest sentence into a probability. It and the
default threshold are fitted on the INAS validation split, without the gain for using a hypothesis's name, so that they
also hold for names such as "H1". No weight is trained.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from claim_localization.classifier import Classifier
from claim_localization.corpora import load_corpus
from claim_localization.judging import Judge
from claim_localization.models import storage
from claim_localization.models.config import ClaimConfig
from claim_localization.models.network import ClaimModel
from claim_localization.pretrained import MINILM, REVISIONS
from claim_localization.queries import Query, document_of
from claim_localization.train.task import best_threshold

NAME_WEIGHT = 2.0  # A larger one gives no better F1 on INAS train, and would report any mention of a name.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--data-dir", required=True, help="the folder with the INAS texts")
    parser.add_argument("--encoder", default=MINILM)
    args = parser.parse_args()
    rows = list(load_corpus("inas", None, args.data_dir)["validation"])
    hypotheses = dict(sorted({pair for row in rows for pair in zip(row["labels"], row["definitions"], strict=True)}))
    config = ClaimConfig(kind="hypotheses", base_model=args.encoder, base_revision=REVISIONS.get(args.encoder))
    model = ClaimModel(config, *storage.load_base(config)).eval()
    judge, queries = Judge(Classifier(model).asking(hypotheses)), [Query(document_of(row)) for row in rows]

    def probabilities() -> np.ndarray:
        return np.stack([judge.probabilities(reading).numpy() for reading in judge.read(queries)])

    similarity = logit(probabilities())
    gold = np.array([[name in row["labels"] for name in hypotheses] for row in rows])
    curve = LogisticRegression(C=1e6).fit(similarity.reshape(-1, 1), gold.ravel())
    config.scale, config.shift = round(float(curve.coef_[0, 0]), 3), round(float(curve.intercept_[0]), 3)
    found = expit(config.scale * similarity + config.shift)
    threshold, _ = best_threshold(gold.reshape(-1, 1), found.reshape(-1, 1))
    config.thresholds, config.name_weight = {"any": threshold}, NAME_WEIGHT
    storage.save_adapter(model.requires_grad_(False), args.output)
    found = probabilities()
    f1 = f1_score(gold, found >= threshold, average="micro")
    screening = float(np.quantile(found[gold], 0.05, method="lower"))
    print(json.dumps({"threshold": threshold, "validation_f1": f1, "threshold_for_95%_recall": screening}))


if __name__ == "__main__":
    main()
