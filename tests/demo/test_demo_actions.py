"""The app's limits and errors, which need no browser."""

import socket
from pathlib import Path

import pytest
import toys
from huggingface_hub import SpaceCard

from claim_localization import cli
from claim_localization.demo import actions, views
from claim_localization.publishing import space
from claim_localization.publishing._target import Target

SPACES = Path(__file__).parents[2] / "spaces"


@pytest.fixture(scope="module")
def do(toy_nli):
    return actions.Actions(toy_nli, None)


@pytest.mark.parametrize(
    ("text", "claim", "hypotheses", "message"),
    [
        ("a" * 20_001, "", "", "20,000 characters at most"),
        ("Text.", "A claim.", "A: b", "not both"),
        ("Text.", "", "A: b\nA: c", "Hypotheses, line 2: 'A' is defined twice"),
        ("Text.", "", "\n".join(f"H{n}: b" for n in range(51)), "50 hypotheses at most"),
        (None, None, None, "Paste an abstract"),
    ],
    ids=range(5),
)
def test_bad_questions(do, text, claim, hypotheses, message):
    (answer,) = do.localize(text, claim, hypotheses, "fast", "marc")
    assert message in answer.error


def test_the_heat_map_keeps_the_words_from_the_threshold():
    words = [{"start": at, "end": at + 1, "score": score} for at, score in ((0, 0.9), (2, 0.5), (4, 0.4), (6, 0.6))]
    finding = {"label": "SUPPORT", "score": 1.0, "spans": [], "words": words}
    html = views.answer(views.Answer("a b c d", ("fast",), {"fast": [finding]}), 0.5)
    assert [part.split(">", 1)[1].split("<")[0] for part in html.split("<mark class")[1:]] == ["a ", "b", "d"]


def test_bad_uploads_name_the_file_and_not_its_folder(do, tmp_path, monkeypatch):
    (tmp_path / "bad.ris").write_text("Not an export.")
    ((html, files),) = do.report([str(tmp_path / "bad.ris")], toys.CLAIM, "", "fast", False)
    assert "bad.ris: no readable record" in html and str(tmp_path) not in html and files is None

    monkeypatch.setattr(actions, "MAX_REPORT_RECORDS", 2)
    (tmp_path / "three.csv").write_text("title,abstract\na,b\nc,d\ne,f\n")
    ((html, _),) = do.report([str(tmp_path / "three.csv")], toys.CLAIM, "", "fast", False)
    assert "2 records at most" in html


def test_the_command_refuses_a_taken_port(toy_nli, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert cli.main(["demo", "--model", toy_nli, "--port", str(taken.getsockname()[1])]) == 2
    assert "cannot serve on 127.0.0.1" in capsys.readouterr().err


def test_the_spaces_folder_is_what_publish_uploads(tmp_path):
    space.stage(None, tmp_path, Target("lab/demo", "space", package_url="https://example.org/package.whl"))
    assert (tmp_path / "app.py").read_text() == (SPACES / "app.py").read_text()
    ours, published = (SpaceCard.load(folder / "README.md").data.to_dict() for folder in (SPACES, tmp_path))
    assert ours == published | {"sdk_version": ours["sdk_version"]}  # `publish` names the installed Gradio.
