"""Time and peak memory of reading, localizing and writing, from 1,000 to 10,000 records. Needs a Unix system.

    python benchmarks/records.py [STEP...]

A step is picked by a word of its name, such as `xlsx`. The records are generated and the model is tiny, so that the
figures are those of the code around the model. Time is processor time, after a run on one record has done the imports.
Exits with 1 if ten times the records take over 15 times as long, or over 20 MB more memory.
"""

import io
import json
import multiprocessing
import os
import random
import resource
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from statistics import median

SIZES = (1, 1_000, 10_000)
MOST_TIME_RATIO, MOST_GROWTH_MB = 15, 20
LOCALIZE = "localize papers.ris --model ../model --method fast --claim Statins --output out.jsonl"
STEPS = {
    **{f"read {kind}": f"read papers.{kind}" for kind in ("ris", "csv", "xlsx", "jsonl", "bib", "xml")},
    "read --deduplicate": "read papers.ris --deduplicate",
    "localize": LOCALIZE,
    **{f"write {kind}": f"read found.jsonl --output out.{kind}" for kind in ("csv", "xlsx", "ris", "html")},
}
BIBTEX = "@article{{{id},\n title = {{{title}}},\n abstract = {{{abstract}}},\n doi = {{{doi}}}\n}}\n"
PUBMED = (
    "<PubmedArticle><MedlineCitation><PMID>{id}</PMID><Article><ArticleTitle>{title}</ArticleTitle>"
    "<Abstract><AbstractText>{abstract}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>\n"
)


def with_finding(row: dict) -> dict:
    from claim_localization import segment

    text = f"{row['title']}\n{row['abstract']}"
    words = [{"start": start, "end": end, "score": 0.1234567} for start, end in segment.words(text)]
    spans = [{"start": 0, "end": 30, "text": text[:30], "score": 0.9}]
    return row | {"text": text, "findings": [{"label": "SUPPORT", "score": 0.9, "spans": spans, "words": words}]}


def prepare(root: Path) -> None:
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
    import toys

    from claim_localization import formats

    toys.save(root / "model", toys.untrained(["neutral", "contradiction", "entailment"]))
    for size in SIZES:
        rng, folder = random.Random(0), root / str(size)
        rows = [
            {"id": str(n), "title": toys.sentence(rng), "abstract": toys.text(rng, 10), "doi": f"10.1000/{n}"}
            for n in range(size)
        ]
        for kind in ("ris", "csv", "xlsx", "jsonl"):
            formats.write_rows(folder / f"papers.{kind}", rows)
        (folder / "papers.bib").write_text("".join(BIBTEX.format(**row) for row in rows))
        articles = "".join(PUBMED.format(**row) for row in rows)
        (folder / "papers.xml").write_text(f"<PubmedArticleSet>{articles}</PubmedArticleSet>")
        (folder / "found.jsonl").write_text("".join(json.dumps(with_finding(row)) + "\n" for row in rows))


def measure(command: str, root: Path) -> list[tuple[float, float]]:
    """For the small and the large size, processor seconds and the process's peak megabytes so far."""
    from claim_localization import cli

    def run(size: int) -> float:
        os.chdir(root / str(size))
        start = time.process_time()
        with open(os.devnull, "w") as sink, redirect_stdout(sink), redirect_stderr(io.StringIO()) as log:
            if cli.main(command.split()):
                raise RuntimeError(log.getvalue())
        return time.process_time() - start

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    warm_up, small, large = SIZES
    run(warm_up)
    return [(median(run(small) for _ in range(3)), peak()), (run(large), peak())]


def main() -> int:
    steps = {name: step for name, step in STEPS.items() if not sys.argv[1:] or set(name.split()) & set(sys.argv[1:])}
    if not steps:
        sys.exit(f"the steps are {', '.join(STEPS)}")
    missed = False
    # A process for each task, so that no step inherits another's imports or peak.
    with tempfile.TemporaryDirectory() as root, multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        pool.apply(prepare, (Path(root),))
        print("| Step | 1,000 (s) | 10,000 (s) | Ratio | 1,000 (MB) | 10,000 (MB) |\n|---|---|---|---|---|---|")
        for name, step in steps.items():
            (small, small_peak), (large, large_peak) = pool.apply(measure, (step, Path(root)))
            missed |= large / small > MOST_TIME_RATIO or large_peak - small_peak > MOST_GROWTH_MB
            times = f"{small:.2f} | {large:.1f} | {large / small:.1f}"
            print(f"| {name} | {times} | {small_peak:.0f} | {large_peak:.0f} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
