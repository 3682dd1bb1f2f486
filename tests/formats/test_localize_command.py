import json
import os
import random
import socket
import subprocess
import sys
import time

import pytest
import toys

from claim_localization import formats, jobs, localization
from claim_localization.cli import main
from claim_localization.encoding import MAX_CHARACTERS
from claim_localization.jobs import journal, rows

COUNT = 70


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def localize(toy_nli, capsys):
    """Runs the command with the toy NLI model, and gives its exit status, standard output and standard error."""

    def localize(*arguments, claim=toys.CLAIM, model=toy_nli):
        capsys.readouterr()
        asked = ["--claim", claim] if claim is not None else []
        status = main(["localize", "--model", model, "--method", "fast", *asked, *map(str, arguments)])
        return status, *capsys.readouterr()

    return localize


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("papers") / "papers.jsonl"
    texts = (toys.text(rng, rng.randint(1, 6), (toys.PLANTED, toys.OPPOSITE)[n % 2]) for n in range(COUNT))
    path.write_text("".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)))
    return path


@pytest.fixture(scope="module")
def arguments(papers, toy_nli):
    return ["localize", str(papers), "--model", toy_nli, "--claim", toys.CLAIM, "--method", "saliency"]


@pytest.fixture(scope="module")
def uninterrupted(arguments, tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "whole.jsonl"
    assert main([*arguments, "--output", str(path)]) == 0
    return path.read_text()


def interrupt(monkeypatch, after):
    def add(self, given, result, add=journal.Journal.add):
        if given["id"] == after:
            raise KeyboardInterrupt
        add(self, given, result)

    monkeypatch.setattr(journal.Journal, "add", add)


def test_rows_hold_the_pipelines_findings(localize, papers, toy_nli):
    status, out, err = localize(papers)
    found, given = lines(out), lines(papers.read_text())
    assert status == 0 and f"{COUNT}/{COUNT}" in err and f"Read {COUNT} records" in err
    assert [(row["id"], row["text"]) for row in found] == [(row["id"], row["text"]) for row in given]
    assert [row["findings"][0]["label"] for row in found] == ["SUPPORT", "CONTRADICT"] * (COUNT // 2)
    assert found[0]["findings"] == localization.load(toy_nli)(given[0]["text"], claim=toys.CLAIM, method="fast")
    assert list(found[0])[:4] == ["id", "title", "text", "findings"]


def test_a_json_row_is_a_pipeline_input_and_a_tables_columns_are_not(localize, save):
    text = f" In spring {toys.PLANTED} <i>&amp;\r\n"
    path = save("t.jsonl", json.dumps({"id": 1.5, "text": text, "claim": "Own.", "labels": ["CONTRADICT"], "n": [1]}))
    (row,) = lines(localize(path)[1])
    assert (row["id"], row["text"], row["claim"], row["n"]) == (1.5, text, "Own.", [1])
    assert row["findings"][0]["label"] == "CONTRADICT"
    table = save("t.csv", f"Title,Abstract,Labels,Claim\nStudy,In spring {toys.PLANTED}.,keep,Own.\n")
    (row,) = lines(localize(table)[1])
    assert (row["text"], row["claim"]) == (f"Study\nIn spring {toys.PLANTED}.", toys.CLAIM)
    assert row["findings"][0]["label"] == "SUPPORT"
    assert lines(localize(table, claim=None)[1])[0]["claim"] == "Own."


def test_rows_with_sentences_get_a_label_for_each(save):
    def pipe(inputs):
        assert inputs[0]["sentences"] == [{"start": 0, "end": 6}, {"start": 7, "end": 9}, {"start": 10, "end": 12}]
        return [
            [
                {"label": "claim", "spans": [{"start": 10, "end": 12}]},
                {"label": "evidence", "spans": [{"start": 0, "end": 6}]},
            ]
        ]

    documents = formats.read_documents(save("t.jsonl", '{"id": 3, "sentences": ["A. Bb.", "C.", "D."]}'))
    (row,) = jobs.localize_documents(documents, pipe)
    assert (row["text"], row["labels"]) == ("A. Bb. C. D.", ["evidence", "none", "claim"])


def test_options_reach_the_pipeline(localize, save, monkeypatch):
    calls = []
    monkeypatch.setattr(localization, "load", lambda *how: lambda _, **options: calls.append((how, options)) or [[]])
    flags = "--labels a 2 --threshold 0.3 --seed 7 --device cpu --splitter rules --label-map L0=SUPPORT L1=CONTRADICT"
    localize(save("t.txt", "Text."), "--hypotheses", save("h.txt", "a: B c."), *flags.split(), claim=None, model="m")
    options = {"claim": None, "hypotheses": {"a": "B c."}, "labels": ["a", "2"], "threshold": 0.3, "seed": 7}
    options |= {"method": "fast", "splitter": "rules", "label_map": {"L0": "SUPPORT", "L1": "CONTRADICT"}}
    assert calls == [(("m", "cpu"), options)]


def test_a_terminal_gets_harmless_highlighted_text(localize, save, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    path = save("t.jsonl", json.dumps({"id": "a\x07", "text": f"In spring {toys.PLANTED}. Soil \x1b[2J data."}))
    out = localize(path)[1]
    assert out.startswith("a\\x07: \x1b[1;4;32mSUPPORT") and "\\x1b[2J" in out and "\x1b[2J" not in out
    monkeypatch.setenv("NO_COLOR", "1")
    out = localize(path)[1]
    assert "\x1b" not in out and "reduce" in out.partition("[[")[2].partition("]]")[0]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--labels", "nope"], "unknown label 'nope'"),
        (["--method", "nope"], "unknown method 'nope'"),
        (["--model", "./nope"], "no model folder"),
        (["--device", "nope"], "device 'nope'"),
        (["--threshold", "2"], "from 0 to 1"),
        (["--claim", " "], "the claim must"),
        (["--label-map", "SUPPORT"], "--label-map takes pairs"),
        (["--splitter", "nope"], "unknown splitter"),
        (["--output", "out.doc"], "names no format"),
    ],
)
def test_a_bad_option_gets_one_line_and_leaves_no_file(localize, papers, tmp_path, flags, cause):
    status, out, err = localize(papers, "--output", tmp_path / "out.jsonl", *flags)
    assert (status, out, len(err.splitlines())) == (2, "", 1) and cause in err
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(localize, papers):
    assert localize(papers, "--output", papers)[::2] == (
        2,
        f"claim-localization: {papers}: is also an input; write to another file\n",
    )


def test_a_refused_record_is_named_and_keeps_its_row(localize, save):
    long = json.dumps({"text": "a" * (MAX_CHARACTERS + 1)})
    status, out, err = localize(
        save("t.jsonl", "\n".join(['{"text": ""}', '{"text": "Soil."}', long, '{"text": "Soil."}']))
    )
    assert status == 0 and "t.jsonl, line 3: " in err
    assert [("error" in row, len(row["findings"])) for row in lines(out)] == [(0, 1), (0, 1), (1, 0), (0, 1)]
    status, out, err = localize(save("t.jsonl", long))
    assert (status, out, len(err.splitlines())) == (2, "", 1) and "t.jsonl, line 1: " in err


@pytest.mark.parametrize("skip", [0, 1, 5, 16, 31, 40])
def test_batches_depend_on_position_alone(skip):
    whole, rest = [batch for _, batch in rows.batches(range(40))], list(rows.batches(range(40), skip))
    assert all(batch in whole for _, batch in rest)
    assert [item for done, batch in rest for item in batch[done:]] == list(range(skip, 40))


@pytest.mark.parametrize(("after", "torn"), [(1, b""), (21, b'{"input": "3f'), (32, b"\0\0\n")])
def test_resume_gives_the_same_file(arguments, uninterrupted, tmp_path, monkeypatch, capsys, after, torn):
    command = [*arguments, "--output", str(tmp_path / "out.jsonl"), "--resume"]
    with monkeypatch.context() as patch:
        interrupt(patch, after)
        assert main(command) == 130
    with (tmp_path / "out.jsonl.partial").open("ab") as file:
        file.write(torn)
    assert main(command) == 0 and f"Resumed after {after} of {COUNT}" in capsys.readouterr().err
    assert (tmp_path / "out.jsonl").read_text() == uninterrupted and os.listdir(tmp_path) == ["out.jsonl"]


def test_resume_finishes_json_lines_that_were_cut_short(arguments, uninterrupted, save, capsys):
    path = save("out.jsonl", uninterrupted[: len(uninterrupted) // 2])
    assert main([*arguments, "--output", str(path), "--resume", "--claim", "Another."]) == 2
    assert "line 1: is not from this job" in capsys.readouterr().err
    assert main([*arguments, "--output", str(path), "--resume"]) == 0
    assert path.read_text() == uninterrupted


def test_resume_refuses_another_job_and_keeps_the_work(localize, papers, save, tmp_path, monkeypatch):
    flags, partial = ["--output", tmp_path / "out.csv", "--resume"], tmp_path / "out.csv.partial"
    with monkeypatch.context() as patch:
        interrupt(patch, 5)
        localize(papers, *flags)
    work = partial.read_bytes()
    assert "was begun with claim" in localize(papers, *flags, claim="Another.")[2]
    assert (
        "record 3 has changed"
        in localize(save("t.jsonl", papers.read_text().replace('"id": 2,', '"id": 9,')), *flags)[2]
    )
    with journal.kept_for(str(tmp_path / "busy.csv"), {}):
        assert "another job" in localize(papers, "--output", tmp_path / "busy.csv")[2]
    assert partial.read_bytes() == work
    partial.write_bytes(work.replace(b'"version": 1', b'"version": 2'))
    assert "has format 2" in localize(papers, *flags)[2]
    assert "Starting over" in localize(papers, *flags[:2])[2]
    assert len(list(formats.read_table(tmp_path / "out.csv"))) == COUNT


def test_resume_after_a_real_kill(arguments, uninterrupted, tmp_path):
    command, partial = [*arguments, "--output", str(tmp_path / "out.jsonl")], tmp_path / "out.jsonl.partial"
    slow = "import time; from claim_localization.jobs.journal import Journal as J; add = J.add\n"
    slow += "J.add = lambda *given: (add(*given), time.sleep(0.1)); import claim_localization.__main__"
    with subprocess.Popen([sys.executable, "-c", slow, *command]) as process:
        while process.poll() is None and not (partial.exists() and partial.read_bytes().count(b"\n") > 6):
            time.sleep(0.05)
        process.kill()
    assert partial.exists() and not (tmp_path / "out.jsonl").exists()
    assert main([*command, "--resume"]) == 0
    assert (tmp_path / "out.jsonl").read_text() == uninterrupted


def test_two_processes_finish_a_job_with_the_same_rows(arguments, uninterrupted, tmp_path, monkeypatch):
    command = [*arguments, "--output", str(tmp_path / "out.jsonl"), "--resume"]
    with monkeypatch.context() as patch:
        interrupt(patch, 3)
        main(command)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    launch = (
        f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port} -m claim_localization"
    )
    launcher = [sys.executable, "-m", "accelerate.commands.launch", *launch.split()]
    done = subprocess.run([*launcher, *command, "--device", "cpu"], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert "Working in 2 processes" in done.stderr and done.stderr.count("Wrote ") == 1
    assert (tmp_path / "out.jsonl").read_text() == uninterrupted
