"""The round trip through a real Label Studio.

The quick test reads `exports/`, which Label Studio 1.23.2 wrote during the opt-in test from simulated annotations. To
run that one, install label-studio in a venv of its own and set CLAIM_LOCALIZATION_LABEL_STUDIO to its executable.
"""

import os
import secrets
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
import requests
from simulated_annotators import export_tasks, judge, load, mark, run

FALL, LOWER, SHELTER = "Yield fell by 12% (p < 0.05).", "Weeds lower yield.", "Parks shelter bees."
PROJECTS = {"roles": ["a", "b"], "hypotheses": ["a"], "claims": ["a"]}


def simulate(job, name, task):
    """The result that an annotator submits, or None to skip the task."""
    paper = task["data"]["paper_id"]
    if job == "claims" and paper == "weeds":
        return judge(task, "Weeds reduce crop yield.", "SUPPORT", FALL, LOWER)
    if job == "claims":
        return judge(task, "Parks harm wasps.", "NOT_ENOUGH_INFO")
    if job == "hypotheses":
        return [mark(task, "lower yield", "competition")] if paper == "weeds" else []
    if paper == "weeds":
        return [mark(task, LOWER, "claim"), *([mark(task, FALL, "evidence")] if name == "a" else [])]
    if paper == "bees":
        return [mark(task, SHELTER, "claim")] if name == "a" else None
    return []


def check_import(exports, kind, folder):
    def imported(job, output):
        files = [exports / f"{job}-{name}.{kind}.json" for name in PROJECTS[job]]
        assert run("annotate", "import", *files, "--output", folder / output) == 0
        return folder / output

    def marked(row):
        return [(row["text"][span["start"] : span["end"]], span["label"]) for span in row["evidence"]]

    rows = {row["id"]: row for row in load(imported("roles", "roles.jsonl"))}
    assert {id: marked(row) for id, row in rows.items()} == {
        "weeds": [(FALL, "evidence"), (LOWER, "claim")],
        "bees": [(SHELTER, "claim")],
        "plan": [],
    }
    names = {id: [own["annotator"] for own in row["annotations"]] for id, row in rows.items()}
    assert names == {"weeds": ["a", "b"], "bees": ["a"], "plan": ["a", "b"]}

    rows = {row["id"]: row for row in load(imported("hypotheses", "hypotheses.jsonl"))}
    assert (rows["weeds"]["labels"], marked(rows["weeds"])) == (["competition"], [("lower yield", "competition")])
    assert rows["bees"]["labels"] == []

    claims = imported("claims", "scifact")
    papers = {str(paper["doc_id"]): paper["abstract"] for paper in load(claims / "corpus.jsonl")}
    found = {
        claim["claim"]: [
            (r["label"], papers[doc][n]) for doc, (r,) in claim["evidence"].items() for n in r["sentences"]
        ]
        for claim in load(claims / "claims_train.jsonl")
    }
    assert found == {"Weeds reduce crop yield.": [("SUPPORT", FALL), ("SUPPORT", LOWER)], "Parks harm wasps.": []}


@pytest.mark.parametrize("kind", ["JSON", "JSON_MIN"])
def test_saved_exports(kind, tmp_path):
    check_import(Path(__file__).with_name("exports"), kind, tmp_path)


@pytest.fixture
def api(tmp_path):
    executable = os.environ.get("CLAIM_LOCALIZATION_LABEL_STUDIO")
    if not executable:
        pytest.skip("needs a Label Studio: set CLAIM_LOCALIZATION_LABEL_STUDIO to its executable")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex(20)
    quiet = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
    folders = dict.fromkeys(("HOME", "LABEL_STUDIO_BASE_DATA_DIR"), str(tmp_path))
    command = [executable, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    command += ["--username", "simulated@example.org", "--password", token, "--user-token", token]
    command += ["--enable-legacy-api-token"]
    session = requests.Session()
    session.trust_env = False
    session.headers["Authorization"] = f"Token {token}"

    def call(method, path, **options):
        reply = session.request(method, f"http://127.0.0.1:{port}{path}", timeout=60, **options)
        assert reply.ok, reply.text
        return reply

    with (tmp_path / "server.log").open("w") as log:
        environment = {"PATH": os.environ["PATH"], **quiet, **folders}
        server = subprocess.Popen(command, env=environment, cwd=tmp_path, stdout=log, stderr=log)
    try:
        deadline, ready = time.monotonic() + 300, False
        while not ready:
            assert server.poll() is None and time.monotonic() < deadline, (tmp_path / "server.log").read_text()
            time.sleep(1)
            with suppress(requests.ConnectionError):
                ready = call("GET", "/health").ok
        yield call
    finally:
        server.terminate()
        server.wait(30)


def test_real_server(api, tmp_path, toy_nli):
    exports = tmp_path / "exports"
    exports.mkdir()
    for job, names in PROJECTS.items():
        predict = ["--predict", "--model", toy_nli] if job == "claims" else []
        folder = export_tasks(tmp_path, job, "--annotators", *names, *predict)
        for name in names:
            settings = {"title": f"{job}-{name}", "label_config": (folder / "config.xml").read_text("utf-8")}
            project = api("POST", "/api/projects", json=settings).json()["id"]
            with (folder / f"tasks-{name}.json").open("rb") as file:
                counts = api("POST", f"/api/projects/{project}/import", files={"file": file}).json()
            assert counts["prediction_count"] == (counts["task_count"] if predict else 0)
            for task in api("GET", "/api/tasks", params={"project": project}).json()["tasks"]:
                result = simulate(job, name, task)
                annotation = {"result": result or [], "was_cancelled": result is None}
                api("POST", f"/api/tasks/{task['id']}/annotations", json=annotation)
            for kind in ("JSON", "JSON_MIN"):
                export = api("GET", f"/api/projects/{project}/export", params={"exportType": kind})
                (exports / f"{job}-{name}.{kind}.json").write_bytes(export.content)
    for kind in ("JSON", "JSON_MIN"):
        check_import(exports, kind, tmp_path / kind)
