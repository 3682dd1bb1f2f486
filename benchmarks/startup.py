"""How long the commands that need no model take, beside `import transformers.pipelines`.

    python benchmarks/startup.py

Exits with 1 if one takes a third of that time or more. Each figure is the best of three runs, by the clock.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 1 / 3


def seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        table, workbook = str(Path(folder, "papers.csv")), str(Path(folder, "papers.xlsx"))
        Path(table).write_text("Title,Abstract\nBees,Bees declined.\n")
        command = ("-m", "claim_localization")
        seconds(*command, "read", table, "--output", workbook)
        runs = {
            "import transformers.pipelines": ("-c", "import transformers.pipelines"),
            "--help": (*command, "--help"),
            "read, CSV": (*command, "read", table),
            "read, XLSX": (*command, "read", workbook),
        }
        rounds = [[seconds(*arguments) for arguments in runs.values()] for _ in range(3)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    print("| Command | Seconds | Share of the import |\n|---|---|---|")
    for name, taken in zip(runs, best, strict=True):
        print(f"| {name} | {taken:.2f} | {taken / best[0]:.2f} |")
    return int(max(best[1:]) >= TARGET * best[0])


if __name__ == "__main__":
    sys.exit(main())
