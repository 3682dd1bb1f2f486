import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest
from corpus_sources import ABSTRACT, printed, refusal
from datasets import load_dataset

from claim_localization import InputError, load_corpus, registry
from claim_localization.files import read_jsonl, write_jsonl

# Where each origin's archive holds the files: (corpus, origin) -> (the archive's folder, ours).
LAYOUTS = {
    ("scifact", "ORIGIN"): ("data", "scifact"),
    ("sciark", "ORIGIN"): ("SciARK-commit/dataset", "sciark"),
    ("abstrct", "ORIGIN"): ("SciARK-commit/dataset", "sciark"),
    ("inas", "ORIGIN"): ("inas-abstracts-commit/data", "inas"),
    ("inas", "REVISED_ORIGIN"): ("Ontology_Pretraining-commit/data/datasets/INAS_dataset", "inas"),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, archive = self.server, io.BytesIO()
        server.requests += 1
        if server.fault == "missing":
            return self.send_error(404)
        inside, folder = server.layouts[self.path]
        with tarfile.open(fileobj=archive, mode="w:gz") as members:
            members.add(server.data / folder, inside)
        body = b"<html>Sign in</html>" if server.fault == "page" else archive.getvalue()
        self.send_response(200)
        if server.fault in (None, "cut"):
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body[: {"cut": len(body) // 2, "cut, no length": -4}.get(server.fault)])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(data, monkeypatch):
    """Every origin, moved to a local server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.data, server.fault, server.requests, server.layouts = data, None, 0, {}
        for (name, attribute), layout in LAYOUTS.items():
            builder = registry.module("corpora", name, "corpus").Builder
            origin = getattr(builder, attribute)
            server.layouts[path := urlsplit(origin.url).path] = layout
            monkeypatch.setattr(builder, attribute, replace(origin, url=f"http://127.0.0.1:{server.server_port}{path}"))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("name", ["scifact", "sciark", "abstrct"])
def test_a_download_equals_the_local_copy_and_happens_once(name, server, data):
    local = load_corpus(name, data_dir=data)["train"].to_list()
    assert server.requests == 0
    assert [load_corpus(name)["train"].to_list() for _ in range(2)] == [local, local]
    assert server.requests == 1


def test_inas_downloads_labels_but_no_texts_and_says_how_to_get_them(server, tmp_path, capsys, caplog):
    printed(capsys, "corpus", "inas", "--output", tmp_path / "inas")
    row = load_dataset(str(tmp_path / "inas"))["test"][0]
    assert (row["labels"], row["text"], row["evidence"]) == (["Enemy release", "Resistance"], "", None)
    assert "claim-localization fetch inas/papers.jsonl" in caplog.text
    assert not list((tmp_path / "cache").rglob("abstracts_new"))

    papers = list(read_jsonl(tmp_path / "inas/papers.jsonl"))
    assert papers[2]["doi"] == "10.1000/2"
    write_jsonl(tmp_path / "texts/abstracts.jsonl", [paper | {"abstract": ABSTRACT} for paper in papers])
    assert len(load_corpus("inas", data_dir=tmp_path / "texts")["test"][0]["evidence"]) == 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("missing", "answered 404"), ("cut", "cut off"), ("cut, no length", "cut off"), ("page", "not a whole .tar.gz")],
)
def test_a_failed_download_is_one_line_and_is_not_kept(server, tmp_path, capsys, fault, cause):
    server.fault = fault
    message = refusal(capsys, "corpus", "scifact", "--output", tmp_path / "out")
    assert "data.tar.gz" in message and cause in message
    assert not (tmp_path / "out").exists()
    server.fault = None
    assert len(load_corpus("scifact")["train"]) == 2


def test_a_file_missing_from_the_archive_is_named(server, data):
    (data / "scifact/claims_dev.jsonl").unlink()
    with pytest.raises(InputError, match="the archive has no claims_dev.jsonl"):
        load_corpus("scifact")
