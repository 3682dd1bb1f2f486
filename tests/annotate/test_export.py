from collections import Counter
from itertools import combinations
from xml.etree import ElementTree

import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st
from simulated_annotators import HYPOTHESES, PAPERS, export_tasks, load, run, save

from claim_localization.annotate import predictions, tasks
from claim_localization.annotate.project import Project
from claim_localization.records import Document


def test_tasks_are_cleaned_and_split(tmp_path):
    data = load(export_tasks(tmp_path, "roles") / "tasks.json")[0]["data"]
    expected = ["Weeds 🌱 and yield", "We sowed 🌾 in 40 plots.", "Yield fell by 12% (p < 0.05).", "Weeds lower yield."]
    assert data["lines"].split("\n") == [*expected, "© 2021 Some Press."]
    assert [data["text"][span["start"] : span["end"]] for span in data["sentences"]] == data["lines"].split("\n")
    assert (data["paper_id"], data["domain"]) == ("weeds", "farming")


def test_config_keeps_users_text_as_text(tmp_path):
    (tmp_path / "own.txt").write_text('Mark <b>"only"</b> $text.\r\n\r\nNaïve rule.', "utf-16")
    folder = export_tasks(tmp_path, "hypotheses", "--guidelines", tmp_path / "own.txt")
    view = ElementTree.parse(folder / "config.xml")
    assert [header.get("value") for header in view.iter("Header")] == ['Mark <b>"only"</b> ＄text.', "Naïve rule."]
    hints = {label.get("value"): label.get("hint").replace("＄", "$") for label in view.iter("Label")}
    assert hints == HYPOTHESES


@given(st.integers(0, 60), st.integers(1, 7), st.data())
def test_assignment_is_balanced(count, people, data):
    names, each = list("abcdefg"[:people]), data.draw(st.integers(1, people))
    groups = tasks.assign(count, names, each)
    loads = [sum(name in group for group in groups) for name in names]
    assert [len(set(group)) for group in groups] == [each] * count
    assert max(loads) - min(loads) <= 1


def test_every_pair_meets_about_equally():
    met = Counter(pair for group in tasks.assign(100, list("abcdef"), 3) for pair in combinations(sorted(group), 2))
    assert len(met) == 15 and max(met.values()) - min(met.values()) <= 4


def test_a_file_for_each_annotator(tmp_path):
    folder = export_tasks(tmp_path, "roles", "--annotators", "3", "--per-abstract", "2")
    ids = [[task["data"]["paper_id"] for task in load(folder / f"tasks-annotator{n}.json")] for n in (1, 2, 3)]
    assert list(map(len, ids)) == [2, 2, 2]
    assert Counter(sum(ids, [])) == {"weeds": 2, "bees": 2, "plan": 2}


def test_records_without_abstracts_are_named_and_ids_made_distinct(tmp_path, capsys):
    papers = save(tmp_path / "papers.json", [PAPERS[0], PAPERS[1] | {"id": "weeds"}, {"id": "bare", "title": "Bare"}])
    assert run("annotate", "export", papers, "--output", tmp_path / "out") == 0
    assert [task["data"]["paper_id"] for task in load(tmp_path / "out" / "tasks.json")] == ["weeds", "weeds#2"]
    assert "without an abstract: bare" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--annotators", "../a"], "a name holds"),
        (["--annotators", "a", "A"], "same name"),
        (["--annotators", "a", "--per-abstract", "2"], "2 of 1"),
        (["--per-abstract", "2"], "needs --annotators"),
        (["--domain-column", "field"], "'field'"),
        (["--citances", "citances.json"], "record 1: 'nobody' names 0"),
        (["--output", "."], "already exists"),
    ],
)
def test_bad_plans_write_nothing(options, message, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "citances.json", [{"citance": "So it is [1].", "cited": "nobody"}])
    assert run("annotate", "export", save(tmp_path / "papers.json", PAPERS), "--output", "out", *options) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_models_verdict_and_rationale_become_predictions(tmp_path, toy_nli):
    text = f"The plots were dry. We gave {toys.PLANTED} daily. The plots were wet."
    papers = save(tmp_path / "papers.json", [{"id": 5, "text": text}])
    citances = save(tmp_path / "citances.json", [{"citance": "It helps [1].", "cited": 5, "claim": toys.CLAIM}])
    options = ["--citances", citances, "--predict", "--uncertain-first", "--model", toy_nli]
    assert run("annotate", "export", papers, "--output", tmp_path / "out", *options) == 0
    rationale, verdict = (r["value"] for r in load(tmp_path / "out" / "tasks.json")[0]["predictions"][0]["result"])
    assert (rationale["text"], rationale["labels"]) == (f"We gave {toys.PLANTED} daily.", ["rationale"])
    assert verdict == {"choices": ["SUPPORT"]}


def test_hypotheses_are_predicted_under_their_names(tmp_path, toy_nli):
    papers = save(tmp_path / "papers.json", [{"text": f"The plots were dry. We measured {toys.PLANTED} in spring."}])
    hypotheses = save(tmp_path / "hypotheses.json", {"statins": toys.CLAIM})
    options = ["--hypotheses", hypotheses, "--predict", "--uncertain-first", "--model", toy_nli]
    assert run("annotate", "export", papers, "--output", tmp_path / "out", *options) == 0
    marks = [r["value"] for r in load(tmp_path / "out" / "tasks.json")[0]["predictions"][0]["result"]]
    assert any(value["labels"] == ["statins"] and "reduce" in value["text"] for value in marks)


@pytest.mark.parametrize("job", ["roles", "hypotheses"])
def test_least_certain_first(job):
    def pipe(inputs, **options):
        scores = [float(row["id"]) for row in inputs]
        return [[{"score": score, "words": [{"start": 0, "end": 1, "score": score}]}] for score in scores]

    project = Project(job, tasks.paper_tasks((Document(p, "A") for p in (0.99, 0.2, 0.55, 0.05)), "domain", None))
    predictions.least_certain_first(pipe, project)
    assert [task.document.id for task in project.tasks] == [0.55, 0.2, 0.05, 0.99]
