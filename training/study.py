"""What the studies share: their flags, results that outlast an interruption, and their table and plot."""

import argparse
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from claim_localization.files import atomic
from claim_localization.pretrained import MINILM


def parser(about: str | None, epochs: int) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=about)
    flags.add_argument("--output", type=Path, required=True, help="a folder; runs that it already holds are reused")
    flags.add_argument("--data-dir", help="a local copy of the corpora")
    flags.add_argument("--encoder", default=MINILM)
    flags.add_argument("--epochs", type=int, default=epochs)
    flags.add_argument("--seeds", type=int, default=3)
    return flags


def remembered(args: argparse.Namespace, name: str, compute: Callable[[Path], Any]) -> Any:
    """The result of one run, computed once. `compute` is given a folder for the run's model."""
    folder = args.output / f"{Path(args.encoder).name}-{args.epochs}-epochs" / name
    result = folder.with_name(f"{name}.json")
    if not result.exists():
        text = json.dumps(compute(folder))
        with atomic(result) as draft:
            draft.write_text(text)
    return json.loads(result.read_text())


def spread(values: Sequence[float]) -> str:
    return f"{np.mean(values):.3f}" + (f" ± {np.std(values, ddof=1):.3f}" if len(values) > 1 else "")


def report(stem: Path, scores: Mapping[str, Mapping[str, Sequence[float]]], notes: Sequence[str] = ()) -> None:
    """Write `scores[system][measure]`, one value a seed, as a Markdown table and as a plot of every value."""
    measures = list(next(iter(scores.values())))
    rows = [["", *measures], ["---"] * (1 + len(measures))]
    rows += [[system, *(spread(values[measure]) for measure in measures)] for system, values in scores.items()]
    text = "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", *(f"- {note}" for note in notes)])
    stem.with_suffix(".md").write_text(text + "\n", "utf-8")
    print(text)
    figure = Figure(figsize=(2 + 2.4 * len(measures), 1 + 0.4 * len(scores)), layout="constrained")
    for axes, measure in zip(figure.subplots(1, len(measures), sharey=True, squeeze=False)[0], measures, strict=True):
        for system, values in scores.items():
            axes.plot(values[measure], [system] * len(values[measure]), "o", color="C0", alpha=0.6)
        axes.set_title(measure, fontsize="medium")
        axes.set_ylim(len(scores) - 0.5, -0.5)
        axes.grid(alpha=0.3)
    figure.savefig(stem.with_suffix(".png"), dpi=120)
