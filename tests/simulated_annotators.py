"""Papers written for the tests, and simulated Label Studio annotations of them."""

import json

from claim_localization import cli

PAPERS = [
    {
        "id": "weeds",
        "title": "Weeds 🌱 and <i>yield</i>",
        "abstract": "We sowed 🌾 in 40 plots. Yield fell by 12% (p < 0.05). Weeds lower yield. © 2021 Some Press.",
        "domain": "farming",
    },
    {
        "id": "bees",
        "title": "Bees in towns",
        "abstract": "Towns are growing. We counted twice as many bees in parks. Parks shelter bees.",
        "domain": "ecology",
    },
    {"id": "plan", "title": "A protocol", "abstract": "We plan a trial. It starts in May.", "domain": "farming"},
]
HYPOTHESES = {"competition": 'Weeds compete with crops & cost "$5" a plot', "refuge": "Parks are refuges"}
CITANCES = [
    {"citance": "As shown before [3], they reduce it.", "cited": "weeds"},
    {"citance": "Parks are bad for them [7].", "cited": "bees"},
]


def run(*arguments):
    return cli.main([str(argument) for argument in arguments])


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), "utf-8")
    return path


def load(path):
    text = path.read_text("utf-8")
    return [json.loads(line) for line in text.splitlines()] if path.suffix == ".jsonl" else json.loads(text)


def export_tasks(folder, job, *options):
    """Run `annotate export` on PAPERS, and return its output folder."""
    job_options = {
        "roles": [],
        "hypotheses": ["--hypotheses", save(folder / "hypotheses.json", HYPOTHESES)],
        "claims": ["--citances", save(folder / "citances.json", CITANCES)],
    }[job]
    papers = save(folder / "papers.json", PAPERS)
    assert run("annotate", "export", papers, "--output", folder / job, *job_options, *options) == 0
    return folder / job


def mark(task, words, label, units="utf-32-le"):
    """The result of selecting `words`, with offsets in code points, or in UTF-16 units as older versions count."""
    text, size = task["data"]["lines"], 4 if units == "utf-32-le" else 2
    at = text.index(words)
    start, end = (len(text[:offset].encode(units)) // size for offset in (at, at + len(words)))
    value = {"start": start, "end": end, "text": words.replace("\n", "\\n"), "labels": [label]}
    return {"from_name": "label", "to_name": "abstract", "type": "labels", "value": value}


def judge(task, claim, verdict, *rationale):
    answers = [("rewrite", "textarea", "text", claim), ("verdict", "choices", "choices", verdict)]
    return [
        {"from_name": name, "to_name": "abstract", "type": kind, "value": {key: [answer]}}
        for name, kind, key, answer in answers
        if answer
    ] + [mark(task, words, "rationale") for words in rationale]


def annotated(task, *results):
    """A task as exported, annotated by users 1, 2 and so on. None stands for a cancelled annotation."""
    annotations = [
        {"completed_by": user, "result": result or [], "was_cancelled": result is None}
        for user, result in enumerate(results, 1)
    ]
    return {"id": 1, "data": task["data"], "annotations": annotations}
