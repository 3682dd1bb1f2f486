import json
import runpy
import sys
from pathlib import Path

import corpus_sources

TRAINING = Path(__file__).parents[2] / "training"


def test_an_experiment_trains_once_and_reports_what_its_runs_counted(toy_encoder, tmp_path, monkeypatch):
    corpus_sources.sciark(tmp_path / "sciark")
    corpus_sources.isolate_cache(monkeypatch, tmp_path / "cache")
    output = tmp_path / "results"
    flags = ["--output", output, "--data-dir", tmp_path, "--encoder", toy_encoder, "--epochs", 1]
    monkeypatch.syspath_prepend(TRAINING)
    monkeypatch.setattr(sys, "argv", ["sentence_experiments.py", "zero-shot", *map(str, flags)])

    def table():
        runpy.run_path(str(TRAINING / "sentence_experiments.py"), run_name="__main__")
        return (output / "zero-shot.md").read_text("utf-8").splitlines()

    assert [line.split(" | ")[0] for line in table()[2:4]] == ["| Trained on SciARK", "| Trained on AbstRCT"]
    assert (output / "zero-shot.png").read_bytes().startswith(b"\x89PNG")
    (run,) = output.glob("*/sciark-*.json")
    sentences = {name: [sum(counts) for counts in abstracts] for name, abstracts in json.loads(run.read_text()).items()}
    assert sentences == {"sciark": [4], "abstrct": [4, 4]}

    # Rows are gold none, claim and evidence. One claim of two is found, with one false alarm; all evidence is right.
    counts = [[5, 1, 0, 1, 1, 0, 0, 0, 2]]
    run.write_text(json.dumps({"sciark": counts, "abstrct": counts}))
    assert table()[2] == "| Trained on SciARK | 0.500 | 1.000 | 0.500 | 1.000 |"
