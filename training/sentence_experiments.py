"""Experiments on claim and evidence sentences. Each writes a table and a plot, and reuses the runs of the others."""

import argparse
from pathlib import Path

import numpy as np
import study

from claim_localization import load
from claim_localization.corpora import load_corpus
from claim_localization.evaluation.roles import confusion, from_counts, gold_roles
from claim_localization.evaluation.significance import randomization_test
from claim_localization.records import spans_from_json
from claim_localization.spans import sentence_labels
from claim_localization.train import sources
from claim_localization.train.recipes import Recipe, train

CORPORA = {"sciark": "SciARK", "abstrct": "AbstRCT"}
DESIGNS = {"none": "alone", "neighbours": "in context"}
EXPERIMENTS = ("in-domain", "merged", "zero-shot", "leave-one-sdg-out")
SDGS = (3, 5, 7, 10, 12, 13)
Counts = dict[str, np.ndarray]  # for each test set, [seeds, abstracts, 9]


def run(args: argparse.Namespace, corpora: tuple[str, ...], context: str, seed: int) -> dict[str, list]:
    """The confusion counts of each test abstract, for a model trained on `corpora`."""

    def compute(folder: Path) -> dict[str, list]:
        named = [source.partition(":") for source in (CORPORA if corpora[0] in CORPORA else corpora)]
        tests = {name: list(load_corpus(name, config or None, args.data_dir)["test"]) for name, _, config in named}
        data = sources.without(sources.load(corpora, "sentences", args.data_dir), sum(tests.values(), []))
        settings = {"epochs": args.epochs, "top_layers": args.top_layers, "learning_rate": args.learning_rate}
        recipe = Recipe("sentences", args.encoder, batch_size=4, seed=seed, context=context, **settings)
        train(recipe, data.train, data.validation, folder, states=args.states)
        pipe = load(folder)
        return {
            name: [
                confusion(sentence_labels(findings, spans_from_json(row["sentences"]) or ()), gold_roles(row)).tolist()
                for row, findings in zip(rows, pipe([row | {"labels": None} for row in rows]), strict=True)
            ]
            for name, rows in tests.items()
        }

    name = f"{'-'.join(corpora).replace(':', '-')}-{context}-top-{args.top_layers}-rate-{args.learning_rate}"
    return study.remembered(args, f"{name}-seed-{seed}", compute)


def system(args: argparse.Namespace, corpora: tuple[str, ...], context: str = "neighbours", seeds: int = 1) -> Counts:
    runs = [run(args, corpora, context, seed) for seed in range(seeds)]
    return {name: np.array([result[name] for result in runs]) for name in runs[0]}


def in_domain(args: argparse.Namespace, context: str, seeds: int = 1) -> Counts:
    return {name: system(args, (name,), context, seeds)[name] for name in CORPORA}


def systems(args: argparse.Namespace, experiment: str) -> dict[str, Counts]:
    if experiment == "in-domain":
        return {f"Own corpus, {design}": in_domain(args, context) for context, design in DESIGNS.items()}
    if experiment == "zero-shot":
        return {f"Trained on {title}": system(args, (name,)) for name, title in CORPORA.items()}
    if experiment == "leave-one-sdg-out":
        return {f"SDG {sdg}": system(args, (f"sciark:leave_out_sdg{sdg}",)) for sdg in SDGS}
    return {
        "Own corpus": in_domain(args, "neighbours", args.seeds),
        "Merged": system(args, tuple(CORPORA), seeds=args.seeds),
    }


def report(args: argparse.Namespace, experiment: str) -> None:
    results = systems(args, experiment)
    scores = {
        name: {
            f"{CORPORA[test]} {role} F1": from_counts(counts.sum(1))[f"{role}_f1"]
            for test, counts in tests.items()
            for role in ("claim", "evidence")
        }
        for name, tests in results.items()
    }
    *others, last = results
    notes = []
    for other in others if experiment in ("in-domain", "merged") else ():
        for test, title in CORPORA.items():
            pair = (results[name][test].sum(0) for name in (last, other))
            found = randomization_test(*pair, lambda counts: from_counts(counts)["claim_f1"])
            notes.append(
                f'"{last}" against "{other}", {title} claim F1: {found.difference:+.3f} (p = {found.p_value:.2g})'
            )
    study.report(args.output / experiment, scores, notes)


def main() -> None:
    parser = study.parser(__doc__, epochs=2)
    parser.add_argument("experiments", nargs="+", choices=EXPERIMENTS)
    parser.add_argument("--top-layers", type=int, default=1, help="0 trains every layer, at five times the cost")
    parser.add_argument("--learning-rate", type=float, default=2e-3)
    parser.set_defaults(states={})
    args = parser.parse_args()
    for experiment in args.experiments:
        report(args, experiment)


if __name__ == "__main__":
    main()
