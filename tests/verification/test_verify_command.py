import json
import re

import pytest
import toys
from toy_library import EVIDENCE, PAPERS, write

from claim_localization import cli
from claim_localization.verification.claims import Claim, read_claims

CLAIMS = [
    {"id": 5, "claim": toys.CLAIM, "cited_doc_ids": [13, 10], "evidence": {"11": [{"sentences": [2]}]}},
    {"id": "b", "claim": "Is it so?", "cited_doc_ids": [], "evidence": {}},
]


@pytest.fixture
def verify(toy_nli, tmp_path, capsys):
    def run(*flags, corpus=None):
        corpus = corpus or write(tmp_path / "corpus.jsonl", PAPERS)
        status = cli.main(
            ["verify", "--corpus", *map(str, [corpus, "--model", toy_nli, "--retriever", "bm25", *flags])]
        )
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err

    return run


@pytest.mark.parametrize(
    ("flags", "ids"), [((), ("11", "13")), (("--cited-only",), ("13",)), (("--gold-only",), ("11",))]
)
def test_a_leaderboard_row_for_every_claim(verify, tmp_path, flags, ids):
    status, rows, _ = verify("--claims", write(tmp_path / "claims.jsonl", CLAIMS), *flags)
    assert status == 0
    assert rows == [{"id": 5, "evidence": {key: EVIDENCE[key] for key in ids}}, {"id": "b", "evidence": {}}]


def test_spans_on_request(verify):
    _, (row,), _ = verify("--claim", toys.CLAIM, "--method", "fast")
    found = row["evidence"]["11"]
    assert toys.PLANTED in found["spans"][0]["text"] and found["words"] and found["sentences"] == [2]


def test_report_from_an_export(verify, tmp_path):
    export, page = tmp_path / "export.csv", tmp_path / "report.html"
    export.write_text(
        "Title;Abstract;DOI\n"
        f'Field study of p < 0.05 & soil;{" ".join(PAPERS[1]["abstract"])};10.1234/a"b\n'
        f"Water survey;{' '.join(PAPERS[3]['abstract'])};\n"
    )
    assert verify("--claim", f"{toys.CLAIM} <b>", "--output", page, corpus=export)[0] == 0
    html = page.read_text("utf-8")
    for_side, against_side = html.split('data-label="CONTRADICT"')
    assert re.findall("<mark[^>]*>(.*?)</mark>", for_side) == [PAPERS[1]["abstract"][2]]
    assert re.findall("<mark[^>]*>(.*?)</mark>", against_side) == [PAPERS[3]["abstract"][1]]
    assert "<b>" not in html and "&lt;b&gt;" in html and html.count("p &lt; 0.05 &amp; soil") == 1
    assert 'href="https://doi.org/10.1234/a%22b"' in html


def test_the_index_is_kept(verify, tmp_path):
    for _ in range(2):
        _, rows, err = verify("--claim", toys.CLAIM, "--index", tmp_path / "index")
        assert rows == [{"id": 1, "evidence": EVIDENCE}] and "again" not in err
    assert (tmp_path / "index" / "bm25.index" / "index.json").is_file()


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ('{"id": 1, "claim": "a"}\n{"id": "1", "claim": "b"}', (), "claims.jsonl, claim 1: this id occurs twice"),
        ('{"id": 1, "claim": "a"}\n{"id": 2, "cl', (), "claims.jsonl, line 2: not valid JSON"),
        ('{"id": 4, "claim": ""}', (), "claims.jsonl, claim 4: the claim must be text"),
        ("", (), "claims.jsonl: no readable record"),
        ('{"id": 4, "claim": "a"}', ("--cited-only",), "claims.jsonl, claim 4: has no `cited_doc_ids`"),
        ('{"claim": "a"}', ("--method", "magic"), "unknown method 'magic'"),
        ('{"claim": "a"}', ("--k", "0"), "k must be at least 1"),
    ],
)
def test_bad_input_writes_nothing(verify, tmp_path, content, flags, message):
    (tmp_path / "claims.jsonl").write_text(content)
    status, _, err = verify("--claims", tmp_path / "claims.jsonl", "--output", tmp_path / "out.jsonl", *flags)
    assert status == 2 and message in err.splitlines()[-1]
    assert not (tmp_path / "out.jsonl").exists()


def test_bad_output_and_empty_corpus(verify, tmp_path):
    assert "written as .jsonl, .json or .html" in verify("--claim", "a", "--output", tmp_path / "out.ris")[2]
    assert "is also an input" in verify("--claim", "a", "--output", tmp_path / "corpus.jsonl")[2]
    status, _, err = verify("--claim", "a", corpus=write(tmp_path / "empty.jsonl", []))
    assert status == 2 and "empty.jsonl" in err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_claims_as_people_save_them(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("Café, tea and cocoa lower risk.\r\n\r\n  Salt raises it. \r\n".encode(encoding))
    assert read_claims(tmp_path / "a.txt") == [Claim(1, "Café, tea and cocoa lower risk."), Claim(2, "Salt raises it.")]
    (tmp_path / "a.csv").write_bytes('ID;Claim;Cited doc ids\r\nx;Café helps.;"[3, 4.0]"\r\n'.encode(encoding))
    assert read_claims(tmp_path / "a.csv") == [Claim("x", "Café helps.", ("3", "4"))]
    (tmp_path / "a.jsonl").write_bytes('{"id": 7, "claim": "Café helps."}\r\n'.encode(encoding))
    assert read_claims(tmp_path / "a.jsonl") == [Claim(7, "Café helps.")]
