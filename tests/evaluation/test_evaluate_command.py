"""`evaluate` and `compare`, on cases small enough to work by hand."""

import csv
import json
from pathlib import Path

import corpus_sources
import pytest
from corpus_sources import printed, refusal

from claim_localization import segment
from claim_localization.corpora.scifact import pair_rows
from claim_localization.files import read_jsonl, write_jsonl
from claim_localization.records import join_sentences

SENTENCES = ["Mulch <script>x</script> trial", "We sowed.", "We waited.", "Yields rose.", "Mulch helps."]
TEXT, OFFSETS = join_sentences(SENTENCES)
GOLD = [
    {
        "id": id,
        "text": TEXT,
        "sentences": [span.to_json() for span in OFFSETS],
        "evidence": [OFFSETS[3].to_json() | {"label": "evidence"}, OFFSETS[4].to_json() | {"label": "claim"}],
        "domain": domain,
    }
    for id, domain in ((1, "farms"), ("b", "gardens"))
]
RIGHT = ["none", "none", "none", "evidence", "claim"]


@pytest.fixture
def file(tmp_path, monkeypatch):
    corpus_sources.isolate_cache(monkeypatch, tmp_path / "cache")

    def file(name, rows):
        write_jsonl(tmp_path / f"{name}.jsonl", rows)
        return tmp_path / f"{name}.jsonl"

    return file


@pytest.fixture
def data(tmp_path):
    return corpus_sources.all_corpora(tmp_path / "data")


def role_finding(label, probabilities):
    scored = list(zip(OFFSETS, probabilities, strict=True))
    words = [
        {"start": span.start + start, "end": span.start + end, "score": score}
        for span, score in scored
        for start, end in segment.words(TEXT[span.start : span.end])
    ]
    return {"label": label, "spans": [span.to_json() for span, score in scored if score > 0.5], "words": words}


def word_finding(label, text, best):
    words = [{"start": s, "end": e, "score": float(text[s:e] in best)} for s, e in segment.words(text)]
    return {"label": label, "score": 0.8, "spans": [], "words": words}


@pytest.fixture
def roles(file):
    """Right on the first text; on the second, the title is taken for a claim and the evidence is missed."""
    claim = role_finding("claim", [0.6, 0, 0, 0, 0.9])
    findings = [claim, role_finding("evidence", [0, 0, 0, 0.1, 0])]
    return file("roles", [{"id": "1", "labels": RIGHT}, {"id": "b", "text": TEXT, "findings": findings}])


def test_roles_are_scored_and_broken_down(roles, file, capsys):
    result = printed(capsys, "evaluate", roles, "--corpus", file("gold", GOLD))
    assert (result["task"], result["n"]) == ("sentences", 2)
    assert (result["scores"]["claim_f1"], result["scores"]["evidence_f1"]) == pytest.approx((0.8, 2 / 3))
    assert result["intervals"]["evidence_f1"] == [0, 1]
    assert result["confusion"]["none"] == {"none": 5, "claim": 1, "evidence": 0}
    assert result["confusion"]["evidence"] == {"none": 1, "claim": 0, "evidence": 1}
    errors = {name: group["errors"] for name, group in result["by_position"].items()}
    assert errors == {"first": 1, "early": 0, "middle": 0, "late": 1, "last": 0}
    assert result["by_position"]["early"]["claim_f1"] is None
    assert result["by_domain"]["farms"] == {"sentences": 5, "errors": 0, "claim_f1": 1, "evidence_f1": 1}


def test_the_page_shows_the_most_confident_mistake_first_and_text_as_text(roles, file, tmp_path, capsys):
    printed(capsys, "evaluate", roles, "--corpus", file("gold", GOLD), "--output", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    missed = page.index("Gold: <b>evidence</b>. Predicted: <b>none</b>, with confidence 0.90")
    assert missed < page.index("Gold: <b>none</b>. Predicted: <b>claim</b>, with confidence 0.60")
    assert "We waited. <mark" in page and "gardens" in page
    assert "<script>" not in page and "&lt;script&gt;" in page


def test_gold_may_be_a_spreadsheet(roles, file, tmp_path, capsys):
    with open(tmp_path / "gold.csv", "w", encoding="utf-8-sig", newline="") as out:
        writer = csv.writer(out, delimiter=";")
        writer.writerow([name.title() for name in GOLD[0]])
        writer.writerows([json.dumps(v) if isinstance(v, list) else v for v in row.values()] for row in GOLD)
    results = [
        printed(capsys, "evaluate", roles, "--corpus", gold) for gold in (tmp_path / "gold.csv", file("g", GOLD))
    ]
    assert results[0] | {"corpus": ""} == results[1] | {"corpus": ""}


def test_word_scores_take_the_best_finding_and_skip_texts_without_spans(file, data, tmp_path, capsys):
    text = f"{corpus_sources.TITLE}\n{corpus_sources.ABSTRACT}"
    findings = [word_finding("Resistance", text, ["escape", "fewer"]), word_finding("Other", text, ["enemies"])]
    path = file("words", [{"id": 2, "text": text, "findings": findings}])
    command = ("evaluate", path, "--corpus", "inas", "--data-dir", data)
    result = printed(capsys, *command)
    assert (result["task"], result["split"], result["n"]) == ("words", "test", 1)
    assert (result["scores"]["auprc"], result["scores"]["discrete_iou_f1"]) == (1, 1)

    file("words", [{"id": 2, "words": findings[0]["words"]}])
    printed(capsys, *command, "--output", tmp_path / "page.html")
    # Half the gold words come first, and the rest tie with all 13: (1 + 4/13) / 2.
    assert "AUPRC 0.654" in (tmp_path / "page.html").read_text("utf-8")


def test_labels_are_scored_from_an_exported_folder(file, data, tmp_path, capsys):
    printed(capsys, "corpus", "scifact", "--output", tmp_path / "export", "--data-dir", data)
    verdicts = {"1-10": "SUPPORT", "1-20": "SUPPORT", "2-20": "NOT_ENOUGH_INFO"}
    path = file("verdicts", [{"id": id, "findings": [word_finding(label, "", [])]} for id, label in verdicts.items()])
    command = ("evaluate", path, "--corpus", f"{tmp_path}/export:pairs", "--task", "labels")
    result = printed(capsys, *command)
    assert result["split"] == "validation"
    assert (result["scores"]["accuracy"], result["scores"]["macro_f1"]) == pytest.approx((2 / 3, (2 / 3 + 0 + 1) / 3))
    printed(capsys, *command, "--output", tmp_path / "page.html")
    assert "<b>CONTRADICT</b>. Predicted: <b>SUPPORT</b>, with confidence 0.80" in (tmp_path / "page.html").read_text()


def test_leaderboard_rows_are_scored_against_the_corpus_or_a_claims_file(file, data, tmp_path, capsys):
    found = {"id": 1, "evidence": {"10": {"label": "SUPPORT", "sentences": [1]}}, "retrieved": [10, 30, 20]}
    path = file("verified", [found, {"id": 2, "evidence": {}, "retrieved": [20]}])
    for gold in (("scifact", "--data-dir", data), (data / "scifact/claims_dev.jsonl",)):
        scores = printed(capsys, "evaluate", path, "--corpus", *gold)["scores"]
        assert (scores["scifact"], scores["sentence_label_f1"]) == pytest.approx((2 / 3, 0.4))
        assert (scores["recall_at_1"], scores["recall_at_3"]) == (0.5, 1)
    printed(capsys, "evaluate", path, "--corpus", *gold, "--output", tmp_path / "page.html")
    assert "Predicted: <b>10 SUPPORT [1]</b>" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ([], "no row with id 'b'; 1 of the 2"),
        ([{"id": "b", "labels": ["claim"]}], "record b: 1 predicted roles for 5 sentences"),
        ([{"id": "b", "labels": RIGHT}] * 2, "record b: 2 rows have this id"),
        ([{"id": "b", "text": "Another.", "findings": []}], "record b: its text is not the gold text"),
        ([{"id": "b"}], "record b: no field 'labels'"),
        ([{"labels": RIGHT}], "row 2: no field 'id'"),
    ],
)
def test_bad_predictions_are_named(file, capsys, second, message):
    path = file("bad", [{"id": 1, "labels": RIGHT}, *second])
    line = refusal(capsys, "evaluate", path, "--corpus", file("gold", GOLD))
    assert "bad.jsonl" in line and message in line


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"evidence": [{"start": 0, "end": 999, "label": "claim"}]}, "record b: offsets must be whole numbers within"),
        ({"evidence": "claim"}, "record b: `evidence` must be a list"),
        ({"id": "1"}, "record 1: this id occurs twice"),
    ],
)
def test_bad_gold_is_named(roles, file, capsys, change, message):
    assert f"gold.jsonl, {message}" in refusal(
        capsys, "evaluate", roles, "--corpus", file("gold", [GOLD[0], GOLD[1] | change])
    )


def test_a_damaged_line_of_gold_is_not_left_out(roles, file, capsys):
    gold = Path(file("gold", GOLD))
    gold.write_text(gold.read_text()[:-5])
    assert "gold.jsonl, line 2: not valid JSON" in refusal(capsys, "evaluate", roles, "--corpus", gold)


def test_bad_options_are_named(roles, file, data, capsys):
    gold = file("gold", GOLD)
    assert "--corpus" in refusal(capsys, "evaluate", roles)
    assert "would overwrite an input" in refusal(capsys, "evaluate", roles, "--corpus", gold, "--output", gold)
    assert "must end in .json" in refusal(capsys, "evaluate", roles, "--corpus", gold, "--output", "scores.pdf")
    assert "no split 'dev'" in refusal(capsys, "evaluate", roles, "--corpus", gold, "--split", "dev")
    assert "no metric 'auprc'" in refusal(capsys, "compare", roles, roles, "--corpus", gold, "--metric", "auprc")
    unlabelled = ("--corpus", "scifact:claims", "--split", "test", "--data-dir", data)
    assert "no row is annotated" in refusal(capsys, "evaluate", roles, *unlabelled)


def test_compare_enumerates_the_swaps(file, tmp_path, capsys):
    gold = file("gold", [GOLD[0] | {"id": id} for id in range(30)])
    a = file("a", [{"id": id, "labels": RIGHT} for id in range(30)])
    b = file("b", [{"id": id, "labels": RIGHT if id >= 6 else [*RIGHT[:4], "none"]} for id in reversed(range(30))])
    printed(capsys, "compare", a, b, "--corpus", gold, "--output", tmp_path / "test.json")
    result = json.loads((tmp_path / "test.json").read_text())
    assert (result["metric"], result["exact"], result["p_value"]) == ("claim_f1", True, 2 / 64)
    assert (result["a"], result["b"]) == pytest.approx((1, 48 / 54))
    assert printed(capsys, "compare", a, b, "--corpus", gold, "--metric", "evidence_f1")["p_value"] == 1


def test_faithfulness_is_compared_without_gold(file, capsys):
    a, b = (
        file(name, [{"id": id, "sufficiency": 0.25, "comprehensiveness": value} for id in range(4)])
        for name, value in (("a", 0.75), ("b", 0.5))
    )
    result = printed(capsys, "compare", a, b)
    assert (result["metric"], result["a"], result["b"], result["p_value"]) == ("faithfulness", 0.5, 0.25, 2 / 16)


def test_the_authors_marc_scores_match_an_independent_scorer(real_data, file, capsys):
    path = real_data / "inas-published-scores/marc.jsonl"
    result = printed(capsys, "evaluate", path, "--corpus", "inas", "--data-dir", real_data)
    expected = {
        "auprc": 0.3577,
        "token_f1": 0.333,
        "precision_at_k": 0.3639,
        "iou_f1": 0.1948,
        "discrete_iou_f1": 0.1426,
    }
    assert (result["n"], result["scores"]) == (48, pytest.approx(expected, abs=1e-4))
    assert all(low < result["scores"][name] < high for name, (low, high) in result["intervals"].items())


def test_predictions_may_be_saved_as_json_or_by_a_windows_shell(roles, file, tmp_path, capsys):
    gold, lines = file("gold", GOLD), roles.read_text("utf-8")
    (tmp_path / "piped.jsonl").write_text(lines, "utf-16", newline="\r\n")
    (tmp_path / "list.json").write_text(f"[{','.join(lines.splitlines())}]", "utf-8")
    paths = (roles, tmp_path / "piped.jsonl", tmp_path / "list.json")
    clean, *others = (printed(capsys, "evaluate", path, "--corpus", gold) for path in paths)
    assert others == [clean, clean]


def test_a_bad_gold_claim_is_blamed_on_the_gold(file, capsys):
    gold = file("gold", [{"id": 1, "claim": "A.", "evidence": {"7": [{"label": "SUPPORT"}]}}])
    line = refusal(capsys, "evaluate", file("verified", [{"id": 1, "evidence": {}}]), "--corpus", gold)
    assert "gold.jsonl, record 1: no field 'sentences'" in line


def test_the_rows_of_localize_and_verify_are_scored_as_they_are(toy_nli, file, tmp_path, capsys):
    import toys

    sentences = ["We measured soil water in the field.", f"In the study {toys.PLANTED} across several regions."]
    claim = {"id": 1, "claim": toys.CLAIM, "evidence": {"5": [{"label": "SUPPORT", "sentences": [1]}]}}
    papers, claims = file("papers", [{"doc_id": 5, "title": "Survey", "abstract": sentences}]), file("claims", [claim])
    pairs, out = file("pairs", pair_rows(read_jsonl(papers), [claim])), tmp_path / "out.jsonl"

    printed(capsys, "verify", "--corpus", papers, "--claims", claims, "--model", toy_nli, "--output", out)
    assert printed(capsys, "evaluate", out, "--corpus", claims)["scores"]["scifact"] == 1

    texts = file("texts", [{key: row[key] for key in ("id", "text", "claim")} for row in read_jsonl(pairs)])
    printed(capsys, "localize", texts, "--model", toy_nli, "--method", "fast", "--output", out)
    assert printed(capsys, "evaluate", out, "--corpus", pairs)["scores"]["precision_at_k"] == 1
    assert printed(capsys, "evaluate", out, "--corpus", pairs, "--task", "labels")["scores"]["accuracy"] == 1


def test_gold_that_went_through_a_data_frame_or_was_typed_gives_the_same_scores(roles, file, capsys):
    evidence = [
        {"start": float(s["start"]), "end": str(s["end"]), "label": f"{s['label'].title()} "}
        for s in GOLD[1]["evidence"]
    ]
    gold = file("typed", [GOLD[0], GOLD[1] | {"evidence": evidence, "domain": " FARMS"}])
    result = printed(capsys, "evaluate", roles, "--corpus", gold)
    assert result["scores"]["claim_f1"] == pytest.approx(0.8)
    assert {name: group["sentences"] for name, group in result["by_domain"].items()} == {"farms": 10}


def test_gold_may_be_written_as_for_training(roles, file, tmp_path, capsys):
    gold = file("gold", [{"id": id, "sentences": SENTENCES, "labels": RIGHT} for id in (1, "b")])
    assert printed(capsys, "evaluate", roles, "--corpus", gold)["scores"]["claim_f1"] == pytest.approx(0.8)

    (tmp_path / "gold.csv").write_text("id,text,claim,label\n1,Tea woke mice.,Tea wakes.,supports\n2,Weeds.,,x; y\n")
    path = file("labels", [{"id": 1, "labels": ["SUPPORT"]}, {"id": 2, "labels": ["y", "x"]}])
    assert printed(capsys, "evaluate", path, "--corpus", tmp_path / "gold.csv")["scores"]["accuracy"] == 1
