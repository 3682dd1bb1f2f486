"""Dry runs are loaded back as a reader would load the repository. Uploads go to a stand-in for the Hub's client."""

import os
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, create_autospec

import corpus_sources
import evaluate
import pytest
from corpus_sources import printed, refusal
from datasets import load_dataset
from huggingface_hub import HfApi, ModelCard, RepoCard
from huggingface_hub.errors import LocalTokenNotFoundError
from packaging.requirements import Requirement

import claim_localization
from claim_localization.models import bundled
from claim_localization.publishing import _hub
from claim_localization.publishing._wheel import WHEEL_NAME

URL = "git+https://example.org/claim-localization.git"
BY_URL = ("--package-url", URL)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Refuses any call that the real client's signatures would, and keeps what is uploaded."""
    corpus_sources.isolate_cache(monkeypatch, tmp_path / "cache")
    api, real = Mock(), HfApi()
    for name in ("whoami", "create_repo", "repo_info", "upload_folder"):
        api.attach_mock(create_autospec(getattr(real, name)), name)
    api.whoami.return_value = {"name": "someone"}
    api.create_repo.return_value = "https://example.org/the-repository"
    api.repo_info.return_value = SimpleNamespace(private=True)
    api.upload_folder.side_effect = lambda folder_path, **_: shutil.copytree(folder_path, tmp_path / "uploaded")
    monkeypatch.setattr(_hub, "HfApi", lambda: api)
    return api


@pytest.fixture
def data(tmp_path):
    return corpus_sources.all_corpora(tmp_path / "data")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_a_corpus_loads_back_and_only_the_export_s_own_files_go(data, out, tmp_path, capsys, hub):
    printed(capsys, "corpus", "scifact", "--output", tmp_path / "export", "--data-dir", data)
    exported = contents(tmp_path / "export")
    (tmp_path / "export/notes.txt").write_text("mine")
    printed(capsys, "publish", "corpus", tmp_path / "export", "--dry-run", out)
    assert contents(out) == exported
    assert list(load_dataset(str(out), "pairs", split="train")["id"]) == ["1-10", "1-20", "2-20"]
    assert not hub.mock_calls


def test_inas_texts_are_never_uploaded(data, out, tmp_path, capsys, hub):
    printed(capsys, "corpus", "inas", "--output", tmp_path / "renamed", "--data-dir", data)
    for source in (["inas", "--data-dir", data], [tmp_path / "renamed"]):
        for mode in (["--private"], ["--dry-run", out]):
            assert "Publishers hold the copyright" in refusal(capsys, "publish", "corpus", *source, *mode)
    assert not out.exists() and not hub.create_repo.called

    shutil.rmtree(data / "inas/abstracts_new")
    printed(capsys, "publish", "corpus", "inas", "--data-dir", data, "--dry-run", out)
    assert list(load_dataset(str(out), split="test")["text"]) == ["", "", ""]


def test_an_unlicensed_corpus_goes_only_to_a_private_repository(data, capsys, hub):
    command = ("publish", "corpus", "abstrct", "--data-dir", data)
    assert "do not redistribute" in refusal(capsys, *command)
    hub.repo_info.return_value.private = False
    assert "exists and is public" in refusal(capsys, *command, "--private")
    assert not hub.upload_folder.called
    hub.repo_info.return_value.private = True
    printed(capsys, *command, "--private")
    assert hub.create_repo.call_args.kwargs["private"] and hub.upload_folder.called


@pytest.mark.parametrize(
    ("kind", "name", "repo_type", "sdk"),
    [
        ("corpus", "scifact", "dataset", None),
        ("metric", "auprc", "space", "static"),
        ("model", "claim-localization-default", "model", None),
        ("space", "claim-localization", "space", "gradio"),
    ],
)
def test_an_upload_sends_the_dry_run_s_files_to_the_user_s_namespace(
    kind, name, repo_type, sdk, data, out, tmp_path, capsys, hub
):
    source = {"corpus": [name, "--data-dir", data], "metric": [name, *BY_URL], "model": ["default", *BY_URL]}
    command = ("publish", kind, *source.get(kind, BY_URL))
    assert printed(capsys, *command) == "https://example.org/the-repository\n"
    where = {"repo_id": f"someone/{name}", "repo_type": repo_type}
    hub.create_repo.assert_called_once_with(**where, private=False, exist_ok=True, space_sdk=sdk)
    assert where.items() <= hub.upload_folder.call_args.kwargs.items()
    printed(capsys, *command, "--repo", f"someone/{name}", "--dry-run", out)
    assert contents(out) == contents(tmp_path / "uploaded")


def test_a_metric_loads_back_under_its_repository_s_name(out, capsys):
    printed(capsys, "publish", "metric", "auprc", "--repo", "lab/span-auprc", *BY_URL, "--dry-run", out)
    metric = evaluate.load(str(out / "span-auprc.py"))
    assert metric.compute(predictions=[[0.9, 0.1]], references=[[0, 1]])["auprc"] == 0.5
    assert Requirement((out / "requirements.txt").read_text().strip()).url == URL
    assert 'evaluate.load("lab/span-auprc")' in RepoCard.load(out / "README.md").text
    assert not list(out.glob("*.whl"))


def test_a_model_loads_back_without_what_lay_beside_it(toy_classifier, out, tmp_path, capsys, caplog):
    import toys

    folder = shutil.copytree(toy_classifier, tmp_path / "model")
    (folder / "README.md").write_text("---\nlicense: mit\n---\n# My model\n")
    for name in ("optimizer.pt", "train.jsonl", ".env"):
        (folder / name).write_text("mine")
    printed(capsys, "publish", "model", folder, *BY_URL, "--dry-run", out)
    assert "leaving out .env, optimizer.pt, train.jsonl" in caplog.text
    assert b"mine" not in contents(out).values()
    card = ModelCard.load(out / "README.md")
    assert (card.data.license, card.data.tags) == ("mit", ["claim-localization"])
    assert "# My model" in card.text and URL in card.text
    text = f"We measured soil water. In the study {toys.PLANTED} across regions."
    published, original = (claim_localization.load(str(path))(text, method="fast") for path in (out, folder))
    assert published == original and published[0]["label"] == "present"


@pytest.mark.parametrize("name", bundled.names())
def test_a_bundled_model_is_published_whole(name, out, capsys):
    printed(capsys, "publish", "model", name, *BY_URL, "--dry-run", out)
    card = Path("README.md")
    assert contents(out) | {card: b""} == contents(bundled.resolve(name)) | {card: b""}


def test_the_space_is_the_app_in_the_checkout_and_builds(out, capsys):
    printed(capsys, "publish", "space", *BY_URL, "--dry-run", out)
    checkout = Path(__file__).parents[2] / "spaces"
    assert (out / "app.py").read_text() == (checkout / "app.py").read_text()
    ours, theirs = (RepoCard.load(folder / "README.md").data.to_dict() for folder in (out, checkout))
    assert ours == theirs | {"sdk_version": version("gradio")}
    assert runpy.run_path(str(out / "app.py"))["demo"].title == "Claim localization"


def test_the_wheel_installs_and_publishes_again_away_from_the_checkout(out, tmp_path, capsys):
    printed(capsys, "publish", "space", "--repo", "lab/demo", "--dry-run", out)
    requirements = [Requirement(line) for line in (out / "requirements.txt").read_text().splitlines()]
    assert requirements[-1].url == f"https://huggingface.co/spaces/lab/demo/resolve/main/{WHEEL_NAME}"

    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "--target", site]
    subprocess.run([*pip, out / WHEEL_NAME], check=True, capture_output=True)
    code = (
        "from claim_localization import cli, metric_path; print(metric_path('auprc'));"
        "cli.main(['publish', 'space', '--repo', 'lab/demo', '--dry-run', 'again'])"
    )
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
    script = Path(done.stdout.splitlines()[0])
    assert script.is_relative_to(site) and script.is_file() and (site / "bin/claim-localization").is_file()
    assert contents(tmp_path / "again") == contents(out), done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["metric", "bleu"], "unknown metric 'bleu'"),
        (["corpus", "elsewhere"], "neither a folder that `corpus` wrote"),
        (["model", "elsewhere"], "neither a folder with a config.json"),
        (["space", "--repo", "a/b/c"], "Give another --repo"),
        (["space", "--private"], "give --package-url"),
        (["space", "--package-url", "dist/package.whl"], "must be the URL"),
        (["space", "--package-url", "git+https://token@example.org/x.git"], "holds credentials"),
    ],
)
def test_bad_requests_write_nothing(arguments, message, out, capsys):
    assert message in refusal(capsys, "publish", *arguments, "--dry-run", out)
    assert not out.exists()


def test_a_model_that_nobody_else_could_load_is_refused(out, tmp_path, capsys):
    command = ("publish", "model", tmp_path / "model", "--dry-run", out)
    corpus_sources.write(tmp_path / "model/config.json", {"model_type": "bert"})
    assert "no .safetensors weights" in refusal(capsys, *command)
    corpus_sources.write(tmp_path / "model/config.json", {"kind": "pairs", "base_model": str(tmp_path)})
    assert "an adapter for the local folder" in refusal(capsys, *command)


def test_a_dry_run_keeps_an_existing_folder(out, capsys):
    corpus_sources.write(out / "notes.txt", "mine")
    assert "give a new or empty folder" in refusal(capsys, "publish", "space", "--dry-run", out)
    assert contents(out) == {Path("notes.txt"): b"mine"}


def test_the_hub_s_failures_are_one_line(capsys, hub):
    hub.upload_folder.side_effect = RuntimeError("connection lost")
    assert "someone/claim-localization: the Hub failed" in refusal(capsys, "publish", "space", *BY_URL)
    hub.whoami.side_effect = LocalTokenNotFoundError()
    assert "hf auth login" in refusal(capsys, "publish", "space", *BY_URL)
