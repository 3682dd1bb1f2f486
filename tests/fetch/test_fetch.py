"""`fetch` against a local server that answers as each service's documentation says."""

import csv
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from claim_localization import cli
from claim_localization.fetch import client

ODD_DOI = '10.1000/(sici)1<2::a"b>3.0.co;2-#'
EUROPE_PMC = {
    'DOI:"10.1000/pmc"': {"doi": "10.1000/PMC", "abstractText": "<h4>Results</h4>It fell <i>in vivo</i> (p < 0.05)."},
    "EXT_ID:123 AND SRC:MED": {"pmid": "123", "abstractText": "Found by PMID."},
    'DOI:"10.1000/alex"': {"doi": "10.1000/alex.reply", "abstractText": "Another paper."},
}
OPENALEX = {"doi:10.1000/alex": {"bees": [3, 1], "Many": [0], "help": [2]}, "doi:10.1000/cross": None}
CROSSREF = {
    "10.1000/cross": {
        "abstract": "<jats:title>Abstract</jats:title><jats:p>CO<jats:sub>2</jats:sub> &amp; heat.</jats:p>"
    },
    ODD_DOI: {"abstract": "An odd DOI."},
    "10.1000/none": {},
}


def answer(service, name, query):
    if service == "europepmc":
        assert (query["resultType"], query["format"]) == ("core", "json")
        hits = [EUROPE_PMC[query["query"]]] if query["query"] in EUROPE_PMC else []
        return {"hitCount": len(hits), "resultList": {"result": hits}}
    if service == "openalex":
        return {"abstract_inverted_index": OPENALEX[name]} if name in OPENALEX else None
    return {"status": "ok", "message": CROSSREF[name]} if name in CROSSREF else None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        service, query = url.path.split("/")[1], dict(parse_qsl(url.query))
        self.server.seen.append((service, query))
        found = answer(service, unquote(url.path.partition("/works/")[2]), query)
        usual = (200, {}, json.dumps(found)) if found else (404, {}, "Resource not found.")
        fault = (self.server.faults.get(service) or [None]).pop(0)
        if fault == "stall":
            self.server.closing.wait(10)
            return
        status, headers, body = fault or usual
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.faults, server.waits, server.closing = [], {}, [], threading.Event()
        monkeypatch.setattr(client, "sleep", server.waits.append)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def fetch(server, tmp_path):
    def run(papers, *options, services=("europepmc", "openalex", "crossref"), output="out.jsonl"):
        """The exit status and the output's text. `papers` is a file, or its rows."""
        if isinstance(papers, list):
            (tmp_path / "in.jsonl").write_text("".join(json.dumps(paper) + "\n" for paper in papers))
            papers = tmp_path / "in.jsonl"
        local = [f"--service={name}=http://127.0.0.1:{server.server_port}/{name}" for name in services]
        files = [str(papers), "--output", str(tmp_path / output), "--cache", str(tmp_path / "cache")]
        return cli.main(["fetch", *files, *local, *options]), (tmp_path / output).read_text("utf-8-sig")

    return run


def dois(*names):
    return [{"id": name, "title": "Private title", "doi": f"10.1000/{name}"} for name in names]


def abstracts(text):
    return [json.loads(line)["abstract"] for line in text.splitlines()]


def reasons(tmp_path):
    with (tmp_path / "out.missing.csv").open(encoding="utf-8-sig") as file:
        return {row["id"]: row["reason"] for row in csv.DictReader(file)}


def test_each_service_fills_in_what_the_one_before_lacks(fetch, server, tmp_path):
    others = [{"id": 1, "pmid": 123}, {"id": 2, "doi": ODD_DOI}, {"id": 3, "title": "No id"}]
    status, text = fetch([*dois("pmc", "alex", "cross", "none"), *others, dois("own")[0] | {"abstract": "<b>Mine</b>"}])
    found = ["Results: It fell in vivo (p < 0.05).", "Many bees help bees", "CO2 & heat.", ""]
    assert (status, abstracts(text)) == (0, [*found, "Found by PMID.", "An odd DOI.", "", "<b>Mine</b>"])
    assert reasons(tmp_path) == {"none": "no service has an abstract", "3": "no DOI or PMID"}
    assert "own" not in str(server.seen) and "Private" not in str(server.seen)


def test_answers_are_cached_and_misses_expire(fetch, server, tmp_path):
    first, asked = fetch(dois("pmc", "none")), len(server.seen)
    assert fetch(dois("pmc", "none")) == first and len(server.seen) == asked == 4
    for path in (tmp_path / "cache").rglob("*.json"):
        os.utime(path, (0, 0))
    assert fetch(dois("pmc", "none")) == first and len(server.seen) == 7


def test_back_off_on_429_and_stated_rates(fetch, server):
    rate = {"X-Rate-Limit-Limit": "6", "X-Rate-Limit-Interval": "60s"}
    server.faults["crossref"] = [(429, {"Retry-After": "30"}, ""), (503, rate, "")]
    status, text = fetch(dois("cross"), "--email", "me@example.org", services=["crossref"])
    assert (status, abstracts(text)) == (0, ["CO2 & heat."])
    assert [round(wait) for wait in server.waits if wait > 0.5] == [30, 2, 10]
    assert server.seen[-1] == ("crossref", {"mailto": "me@example.org"})


@pytest.mark.parametrize(
    ("faults", "reason"),
    [
        (["stall"] * 4, "timed out"),
        ([(500, {}, "")] * 4, "HTTP 500"),
        ([(429, {"Retry-After": "3600"}, "")], "HTTP 429, and asks for a wait of 60 minutes"),
        ([(401, {}, "")], "HTTP 401 (it may need an API key)"),
        ([(200, {}, "<html>")], "an answer that is not JSON"),
        ([(200, {}, "[1]")], "an answer in an unknown shape"),
    ],
)
def test_a_failure_is_reported_and_not_cached(faults, reason, fetch, server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("OPENALEX_API_KEY", "made-up-key")
    server.faults["openalex"] = list(faults)
    status, text = fetch(dois("alex"), "--timeout", "0.1" if "stall" in faults else "30", services=["openalex"])
    assert (status, abstracts(text), reasons(tmp_path)) == (1, [""], {"alex": f"openalex: {reason}"})
    assert "made-up-key" not in capsys.readouterr().err
    status, text = fetch(dois("alex"), services=["openalex"])
    assert (status, abstracts(text), reasons(tmp_path)) == (0, ["Many bees help bees"], {})
    assert server.seen[-1][1]["api_key"] == "made-up-key"


def test_a_service_that_is_down_is_left_and_the_others_go_on(fetch, server):
    server.faults["europepmc"] = [(503, {}, "")] * 100
    _, text = fetch(dois("a", "b", "c", "d", "cross"))
    assert abstracts(text)[-1] == "CO2 & heat."
    assert sum(service == "europepmc" for service, _ in server.seen) == client.ATTEMPTS * client.FAILURES_IN_A_ROW


def test_a_doi_cannot_name_another_path(fetch, server, tmp_path):
    assert fetch(dois("../../members"))[0] == 0
    assert (server.seen, list(reasons(tmp_path).values())) == ([], ["no DOI or PMID"])


def test_ris_keeps_its_fields(fetch, tmp_path):
    (tmp_path / "in.ris").write_text("TY  - JOUR\nTI  - Heat\nKW  - gas\nDO  - https://doi.org/10.1000/CROSS\nER  - \n")
    lines = fetch(tmp_path / "in.ris", output="out.ris")[1].splitlines()
    assert {"KW  - gas", "AB  - CO2 & heat.", "N1  - abstract_source: crossref"} <= set(lines)


def test_builds_the_inas_text_folder(fetch, tmp_path):
    from claim_localization.corpora import load_corpus

    files = {"hypotheses.tsv": "Release\tEnemies are absent\t0\n", "annotations.json": "{}"}
    for number, (split, doi) in enumerate([("train", "pmc"), ("val", "alex"), ("test", "cross")]):
        files[f"{split}_set_indices.txt"] = str(number)
        files[f"dataset/00{number}.tsv"] = f'10.1000/{doi}\tTitle {number}\tlink\t["01"]'
    (tmp_path / "texts" / "dataset").mkdir(parents=True)
    for name, content in files.items():
        (tmp_path / "texts" / name).write_text(content)
    corpus = ["corpus", "inas", "--data-dir", str(tmp_path / "texts"), "--output", str(tmp_path / "inas")]
    (tmp_path / "texts" / "dataset_new").symlink_to("dataset")
    assert cli.main(corpus) == 0
    assert fetch(tmp_path / "inas" / "papers.jsonl", output="texts/abstracts.jsonl")[0] == 0
    assert load_corpus("inas", data_dir=tmp_path / "texts")["test"][0]["text"] == "Title 2\nCO2 & heat."
