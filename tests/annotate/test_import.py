import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated_annotators import annotated, export_tasks, judge, load, mark, run, save

from claim_localization.annotate.exports import read_exports
from claim_localization.corpora.scifact import pair_rows

SOWED, FALL, LOWER = "We sowed 🌾 in 40 plots.", "Yield fell by 12% (p < 0.05).", "Weeds lower yield."


def first_task(tmp_path, job="roles"):
    return load(export_tasks(tmp_path, job) / "tasks.json")[0]


def merged(tmp_path, *exports, options=()):
    """The first row's marked texts by label, that row, and the disagreements."""
    files = [save(tmp_path / f"{number}" / "export.json", [task]) for number, task in enumerate(exports)]
    assert run("annotate", "import", *files, "--output", tmp_path / "corpus.jsonl", *options) == 0
    row = load(tmp_path / "corpus.jsonl")[0]
    marks = {row["text"][span["start"] : span["end"]]: span["label"] for span in row["evidence"]}
    return marks, row, load(tmp_path / "corpus.disagreements.jsonl")


def test_majority_ties_and_adjudication(tmp_path):
    task = first_task(tmp_path)
    export = annotated(
        task,
        [mark(task, LOWER, "claim"), mark(task, FALL, "claim"), mark(task, SOWED, "evidence")],
        [mark(task, LOWER, "claim"), mark(task, FALL, "evidence")],
        [],
    )
    marks, row, disagreements = merged(tmp_path, export)
    assert marks == {FALL: "claim", LOWER: "claim"}
    assert [len(own["spans"]) for own in row["annotations"]] == [3, 2, 0]
    assert [(found["about"], found["tie"]) for found in disagreements] == [(SOWED, False), (FALL, True), (LOWER, False)]
    assert disagreements[1]["votes"] == {"1": "claim", "2": "evidence", "3": "none"}

    (disputed,) = load(tmp_path / "corpus.adjudication.json")
    ruling = save(tmp_path / "ruling.json", [annotated(disputed, disputed["predictions"][1]["result"])])
    marks, row, disagreements = merged(tmp_path, export, options=["--adjudicated", ruling])
    assert (marks, len(row["annotations"]), disagreements) == ({FALL: "evidence", LOWER: "claim"}, 3, [])


def test_two_exports_that_both_say_annotator_1_give_a_union(tmp_path):
    task = first_task(tmp_path)
    exports = annotated(task, [mark(task, LOWER, "claim")]), annotated(task, [mark(task, FALL, "evidence")])
    marks, row, _ = merged(tmp_path, *exports)
    assert marks == {FALL: "evidence", LOWER: "claim"}
    assert len({own["annotator"] for own in row["annotations"]}) == 2


def test_empty_is_a_vote_and_cancelled_is_not(tmp_path):
    task = first_task(tmp_path)
    assert merged(tmp_path, annotated(task, [mark(task, LOWER, "claim")], [], []))[0] == {}
    assert merged(tmp_path, annotated(task, [mark(task, LOWER, "claim")], None, None))[0] == {LOWER: "claim"}


def test_marks_snap_to_sentences(tmp_path):
    task = first_task(tmp_path)
    sloppy = [mark(task, f"05).\n{LOWER}", "claim"), mark(task, "40 plots", "evidence")]
    assert merged(tmp_path, annotated(task, sloppy))[0] == {SOWED: "evidence", LOWER: "claim"}


def test_a_shared_login_is_told_apart_by_assignment(tmp_path):
    folder = export_tasks(tmp_path, "roles", "--annotators", "a,b")
    export = [annotated(task, []) for name in "ab" for task in load(folder / f"tasks-{name}.json")]
    assert read_exports([save(tmp_path / "export.json", export)]).annotators == ["a", "b"]


def test_the_latest_of_one_annotators_versions_counts(tmp_path):
    task = first_task(tmp_path)
    export = annotated(task, [mark(task, LOWER, "claim")], [mark(task, FALL, "claim")])
    for annotation, year in zip(export["annotations"], ("2025", "2024"), strict=True):
        annotation.update(completed_by=1, updated_at=year)
    assert merged(tmp_path, export)[0] == {LOWER: "claim"}


@given(st.text("a🙂𝛽 \n", max_size=8), st.sampled_from(["utf-32-le", "utf-16-le"]))
def test_offsets_after_emoji_in_tasks_made_elsewhere(tmp_path_factory, before, units):
    text = before + " It 🙂 works. So."
    result = mark({"data": {"lines": text}}, "It 🙂 works. ", "Claim", units)
    path = save(tmp_path_factory.getbasetemp() / "foreign.json", [annotated({"data": {"text": text}}, [result])])
    (span,) = read_exports([path]).tasks[0].annotations[0].spans
    assert (text[span.start : span.end], span.label) == ("It 🙂 works.", "claim")


def test_hypothesis_spans_are_merged_by_word(tmp_path):
    task = first_task(tmp_path, "hypotheses")
    results = (
        [mark(task, "Weeds lower", "competition")],
        [mark(task, LOWER, "competition")],
        [mark(task, FALL, "refuge")],
    )
    marks, row, disagreements = merged(tmp_path, annotated(task, *results))
    assert (marks, row["labels"]) == ({"Weeds lower": "competition"}, ["competition"])
    assert row["definitions"][0].startswith("Weeds compete")
    assert {found["about"]: found["merged"] for found in disagreements} == {
        "competition": ["Weeds lower"],
        "refuge": None,
    }


def test_claims_are_merged_by_wording(tmp_path):
    task = first_task(tmp_path, "claims")
    export = annotated(
        task,
        judge(task, "Weeds cut yield.", "SUPPORT", FALL),
        judge(task, "weeds cut yield", "SUPPORT", LOWER),
        judge(task, "Weeds cut yield.", "CONTRADICT", SOWED),
        judge(task, "Weeds are tall.", "SUPPORT"),
        judge(task, "Weeds raise yield.", "CONTRADICT", LOWER),
        judge(task, "Weeds raise yield.", "NOT_ENOUGH_INFO"),
    )
    assert run("annotate", "import", save(tmp_path / "export.json", [export]), "--output", tmp_path / "out") == 0
    (pair,) = pair_rows(load(tmp_path / "out" / "corpus.jsonl"), load(tmp_path / "out" / "claims_train.jsonl"))
    assert (pair["claim"], pair["labels"]) == ("Weeds cut yield.", ["SUPPORT"])
    assert [pair["text"][span["start"] : span["end"]] for span in pair["evidence"]] == [FALL, LOWER]
    left_out = [found for found in load(tmp_path / "out" / "disagreements.jsonl") if found["merged"] is None]
    assert {found["about"]: found["kind"] for found in left_out} == {
        "Weeds are tall.": "rationale",
        "Weeds raise yield.": "verdict",
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"text": "Weeds lower', '"text": "Crops lower', "task 1: the span from"),
        ('"format_version": 1', '"format_version": 2', "newer"),
        ('["claim"]', '["guess"]', "'guess'"),
        ('"was_cancelled": false', '"was_cancelled": true', "no annotations"),
        ('"data": {', '"data": [', "not a JSON"),
        ('"data"', '"other"', "no `text`"),
    ],
)
def test_bad_exports_are_refused(old, new, message, tmp_path, capsys):
    task = first_task(tmp_path)
    (tmp_path / "bad.json").write_text(json.dumps([annotated(task, [mark(task, LOWER, "claim")])]).replace(old, new))
    assert run("annotate", "import", tmp_path / "bad.json", "--output", tmp_path / "corpus.jsonl") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "corpus.jsonl").exists()
