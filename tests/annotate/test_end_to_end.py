"""From abstracts to a pipeline, through simulated annotators with a known error rate."""

import random

import pytest
import toys
from simulated_annotators import annotated, export_tasks, judge, load, mark, run, save
from transformers import pipeline

ERROR_RATE = 0.1
ROLES = ("none", "claim", "evidence")


def role(sentence):
    return "claim" if toys.PLANTED in sentence else "evidence" if toys.OTHER in sentence else "none"


def simulate(task, rng):
    """Each sentence gets its true role, or at ERROR_RATE one of the other two."""
    results = []
    for sentence in task["data"]["lines"].split("\n"):
        wrong = [other for other in ROLES if other != role(sentence)]
        label = rng.choice(wrong) if rng.random() < ERROR_RATE else role(sentence)
        results += [mark(task, sentence, label)] if label != "none" else []
    return annotated(task, results)


def test_sentence_roles(tmp_path, toy_encoder):
    rng = random.Random(0)
    papers = [{"id": number, "text": toys.text(rng, 4, toys.PLANTED, toys.OTHER)} for number in range(120)]
    project, exports, corpus = tmp_path / "project", tmp_path / "exports", tmp_path / "corpus.jsonl"
    assert (
        run("annotate", "export", save(tmp_path / "papers.json", papers), "--annotators", 4, "--output", project) == 0
    )
    for file in sorted(project.glob("tasks-*.json")):
        save(exports / file.name, [simulate(task, rng) for task in load(file)])

    assert run("agreement", exports, "--output", tmp_path / "all.json", "--output", tmp_path / "page.html") == 0
    observed = (1 - ERROR_RATE) ** 2 + ERROR_RATE**2 / 2
    chance = sum((share * (1 - ERROR_RATE) + (1 - share) * ERROR_RATE / 2) ** 2 for share in (0.5, 0.25, 0.25))
    result = load(tmp_path / "all.json")
    assert len(result["groups"]) == 4
    for name in ("fleiss_kappa", "macro_fleiss_kappa", "krippendorff_alpha"):
        low, high = result["estimates"][name]["interval"]
        assert low < (observed - chance) / (1 - chance) < high < low + 0.12

    assert run("annotate", "import", exports, "--output", corpus) == 0
    wrong = 0
    for row in load(corpus):
        labels = {span["start"]: span["label"] for span in row["evidence"]}
        wrong += sum(
            labels.get(s["start"], "none") != role(row["text"][s["start"] : s["end"]]) for s in row["sentences"]
        )
    assert wrong / 480 < ERROR_RATE / 2

    model = tmp_path / "model"
    options = ["--encoder", toy_encoder, "--epochs", 8, "--learning-rate", 0.005]
    assert run("train", "sentences", "--corpus", corpus, "--output", model, *options) == 0
    texts = [toys.text(rng, 4, toys.PLANTED, toys.OTHER) for _ in range(10)]
    results = pipeline("claim-localization", model=str(model))(texts)
    spans = [(found["label"], span["text"]) for findings in results for found in findings for span in found["spans"]]
    assert sum(label == role(text) for label, text in spans) >= 18 and len(spans) <= 22

    # The new model then helps with the next batch.
    batch = save(tmp_path / "next.json", [{"text": texts[0]}])
    options = ["--predict", "--uncertain-first", "--model", model]
    assert run("annotate", "export", batch, "--output", tmp_path / "next", *options) == 0
    predicted = [r["value"] for r in load(tmp_path / "next" / "tasks.json")[0]["predictions"][0]["result"]]
    assert sorted((value["labels"][0], role(value["text"])) for value in predicted) == [
        ("claim",) * 2,
        ("evidence",) * 2,
    ]


@pytest.mark.parametrize(("job", "recipe", "output"), [("hypotheses", "labels", "c.jsonl"), ("claims", "pairs", "c")])
def test_train_takes_the_other_jobs_corpora(job, recipe, output, tmp_path, toy_encoder):
    weeds, bees, *rest = load(export_tasks(tmp_path, job) / "tasks.json")
    if job == "claims":
        results = (
            judge(weeds, "Weeds harm.", "SUPPORT", "Weeds lower"),
            judge(bees, "Parks harm.", "CONTRADICT", "shelter"),
        )
    else:
        results = [mark(weeds, "lower yield", "competition")], [mark(bees, "shelter", "refuge")]
    export = [annotated(weeds, results[0]), annotated(bees, results[1]), *(annotated(task, []) for task in rest)]
    assert run("annotate", "import", save(tmp_path / "export.json", export), "--output", tmp_path / output) == 0
    options = ["--output", tmp_path / "model", "--encoder", toy_encoder, "--epochs", 1]
    assert run("train", recipe, "--corpus", tmp_path / output, *options) == 0
    labels = set(load(tmp_path / "model" / "config.json")["id2label"].values())
    assert labels >= ({"SUPPORT", "CONTRADICT"} if job == "claims" else {"competition", "refuge"})
