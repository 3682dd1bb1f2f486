"""Tiny copies of the four corpora, in the layouts of their origins, and ways to run the commands that read them."""

import json

from claim_localization import cli
from claim_localization.files import write_jsonl

PAPERS = [
    {"doc_id": 10, "title": "Tea", "abstract": ["We poured 🍵 tea.", "Tea woke mice.", "Mice stayed awake."]},
    {"doc_id": 20, "title": "Rain", "abstract": ["It rained.", "Tea made moles sleep."]},
]
CLAIMS = [
    {
        "id": 1,
        "claim": "Tea wakes animals.",
        "evidence": {
            "10": [{"sentences": [1], "label": "SUPPORT"}, {"sentences": [0, 2], "label": "SUPPORT"}],
            "20": [{"sentences": [1], "label": "CONTRADICT"}],
        },
        "cited_doc_ids": [10, 20],
    },
    {"id": 2, "claim": "Snow is warm.", "evidence": {}, "cited_doc_ids": [20]},
]
TITLE, ABSTRACT = "Weeds escape enemies", "We counted beetles. Weeds abroad had fewer enemies."


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def scifact(folder):
    write_jsonl(folder / "corpus.jsonl", [paper | {"structured": False} for paper in PAPERS])
    write_jsonl(folder / "claims_train.jsonl", CLAIMS)
    write_jsonl(folder / "claims_dev.jsonl", CLAIMS)
    write_jsonl(folder / "claims_test.jsonl", [{"id": 3, "claim": "Moles like rain."}])


def _roles(number, labels, **extra):
    return {"sentences": [f"Paper {number}", "Abstract", "Yields rose 9%.", "Mulch helps."], "labels": labels, **extra}


def sciark(folder):
    goals = [goal for goal in (3, 5, 7, 10, 12, 13) for _ in range(2)]
    labels = [None, None, "Evidence", "Claim"]
    write(folder / "SciARK.json", {f"p{n}": _roles(n, labels, sdg=str(goal)) for n, goal in enumerate(goals)})
    for n, split in enumerate(("train", "dev", "test")):
        paper = _roles(n, ["NONE", "NONE", "EVIDENCE", "CLAIM"], SDG="3")
        write(folder / f"folds/fold1/{split}.json", {f"p{n}": paper})
        write(folder / f"AbstRCT/AbstRCT_{split}.json", {f"t{n}": _roles(n, labels), f"u{n}": _roles(n, [None] * 4)})


def _marked(kind, *words):
    marked = {"type": kind, "char_span": [words[0][0], words[-1][1]]}
    return {"0": marked | {"words": [{"char_index": f"{start}-{end}"} for start, end in words]}}


def inas(folder):
    write(folder / "hypotheses.tsv", "Enemy release\tEnemies stay home.\t0\nResistance\tDiversity protects.\t1\n")
    for split, numbers in (("train", "0"), ("val", "1"), ("test", "2,3,4")):
        write(folder / f"{split}_set_indices.txt", numbers)
    for number in range(5):
        head = f"{f'10.1000/{number}' if number else None}\t{TITLE}\thttps://example.org/{number}\t"
        write(folder / f"dataset/{number:03d}.tsv", head + '["0-1", "0-1"]')
        write(folder / f"dataset_new/{number:03d}.tsv", head + '["1-2", "0-1"]')
        write(folder / f"abstracts_new/{number:03d}.txt", f"{TITLE}\n{ABSTRACT}\n0-1")
    spans = {
        "title annotations": _marked("hypothesis name", (6, 12), (13, 20)),
        "abstract annotations": _marked("hypothesis statement", (37, 42), (43, 50)),
    }
    write(folder / "annotations.json", {"2": spans, "3": {"title annotations": {}, "abstract annotations": {}}})


def all_corpora(folder):
    for make in (scifact, sciark, inas):
        make(folder / make.__name__)
    return folder


def marked(row):
    return [(row["text"][span["start"] : span["end"]], span["label"]) for span in row["evidence"]]


def isolate_cache(monkeypatch, folder):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", folder)


def printed(capsys, *arguments):
    """What a command that must succeed prints, as JSON."""
    status, output = cli.main(list(map(str, arguments))), capsys.readouterr()
    assert status == 0, output.err
    return json.loads(output.out) if output.out.startswith("{") else output.out


def refusal(capsys, *arguments):
    """The last line of a command that must refuse its input."""
    assert cli.main(list(map(str, arguments))) == 2
    return capsys.readouterr().err.splitlines()[-1]
