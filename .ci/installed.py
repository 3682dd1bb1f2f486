"""Run in an empty folder against the installed wheel: what must work without a checkout."""

import json
import subprocess
import sys
from pathlib import Path

import evaluate

import claim_localization
from claim_localization.models import bundled

assert "site-packages" in claim_localization.__file__
assert Path(sys.argv[1]).stat().st_size < 30_000_000
assert bundled.names() == ["claims", "claims-small", "default", "hypotheses", "inas", "scifact"]
metric = evaluate.load(claim_localization.metric_path("auprc"))
assert metric.compute(predictions=[[0.9, 0.1]], references=[[1, 0]])["auprc"] == 1

Path("paper.txt").write_text(
    "We studied 40 ponds. Frogs were 30% rarer in stocked ponds. We conclude that fish harm frogs."
)
command = ["claim-localization", "localize", "paper.txt", "--model", "claims-small"]
subprocess.run([*command, "--output", "report.html"], check=True)
assert "fish harm frogs" in Path("report.html").read_text("utf-8")
assert "claim" in [found["label"] for found in json.loads(subprocess.check_output(command))["findings"]]
print("The installed wheel works.")
