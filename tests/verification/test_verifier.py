import subprocess
import sys

import numpy as np
import pytest
import toys
from toy_library import EVIDENCE, PAPERS, paper, write

from claim_localization import InputError, Verifier, load, segment
from claim_localization.records import Document
from claim_localization.retrieval import hybrid


@pytest.fixture(scope="module")
def pipe(toy_nli):
    return load(toy_nli)


@pytest.fixture
def make(pipe):
    return lambda corpus=PAPERS, **settings: Verifier(corpus, **{"model": pipe, "retriever": "bm25"} | settings)


def evidence(findings):
    return {str(f["doc_id"]): {"label": f["label"], "sentences": f["sentences"]} for f in findings}


class Scripted:
    """A pipeline whose answers are written in its texts, as in "SUPPORT 9. s 2. s 7.": tenths of probability."""

    def __init__(self):
        self.texts = []

    def __call__(self, inputs, **options):
        self.texts += [given["text"] for given in inputs]
        return [[self.finding(given)] for given in inputs]

    def finding(self, given):
        text = given["text"]
        words = [
            {"start": start, "end": end, "score": int(text[span["end"] - 2]) / 10}
            for span in given["sentences"]
            for start, end in segment.words(text)
            if span["start"] <= start < span["end"]
        ]
        return {"label": text.split()[0], "score": words[0]["score"], "spans": [], "words": words}


SCRIPTS = [
    {"doc_id": 1, "abstract": ["SUPPORT 4.", "statins 1."]},
    {"doc_id": 2, "abstract": ["CONTRADICT 6.", "statins 2.", "s 9.", "s 7."]},
    {"doc_id": 3, "abstract": ["SUPPORT 8.", "statins 3."]},
]


def test_finds_both_sides_and_their_sentences(make):
    findings = make()(toys.CLAIM)
    assert evidence(findings) == EVIDENCE
    for found in findings:
        (span,) = found["spans"]
        source = next(row for row in PAPERS if row["doc_id"] == found["doc_id"])
        assert span["text"] == found["text"][span["start"] : span["end"]] == source["abstract"][found["sentences"][0]]


@pytest.mark.parametrize(
    ("label", "sentence", "expected"),
    [
        (0.5, 0.5, [(3, [0]), (2, [2, 3, 0])]),
        (0.7, 0.25, [(3, [0, 1])]),
        (0.3, 0.95, [(3, [0]), (2, [2]), (1, [0])]),
    ],
)
def test_thresholds_and_best_first(make, label, sentence, expected):
    verifier = make(SCRIPTS, model=Scripted(), k=3, label_threshold=label, sentence_threshold=sentence)
    assert [(found["doc_id"], found["sentences"]) for found in verifier("statins")] == expected


def test_a_poor_match_needs_a_surer_verdict(make, monkeypatch):
    vectors = {"statins": [1.0, 0.0], "SUPPORT 6. statins 1.": [0.8, 0.6], "SUPPORT 6. statins 2.": [0.6, 0.8]}
    monkeypatch.setattr(hybrid, "_embed", lambda texts, device: np.array([vectors[text] for text in texts]))
    corpus = [{"doc_id": n, "abstract": ["SUPPORT 6.", f"statins {n}."]} for n in (1, 2)]

    def scores(**settings):
        return [found["score"] for found in make(corpus, model=Scripted(), retriever="hybrid", **settings)("statins")]

    assert scores(match_weight=0) == [0.6, 0.6]
    # The hybrid's scores are 4.6 and 4.2, so its log-odds are 1.336 and -2.016. Half of each is added to ln 1.5.
    assert scores(label_threshold=0) == pytest.approx([0.7453, 0.3538], abs=1e-3)
    assert len(scores()) == 1


def test_a_sure_verdict_counts_past_the_hybrids_candidates(make, monkeypatch):
    monkeypatch.setattr(hybrid, "_embed", lambda texts, device: np.array([[1.0, 0.0]] * len(texts)))
    corpus = [{"doc_id": n, "abstract": ["SUPPORT 9.", "statins 1."]} for n in range(hybrid.CANDIDATES + 5)]
    assert len(make(corpus, model=Scripted(), retriever="hybrid", k=100)("statins")) == len(corpus)


@pytest.mark.parametrize(("other", "expected"), [("statins 9.", [1]), ("statins 6.", [0, 1])])
def test_a_title_is_a_rationale_only_as_the_best(make, other, expected):
    corpus = [{"doc_id": 1, "title": "SUPPORT 8.", "abstract": ["SUPPORT 8.", other]}]
    assert make(corpus, model=Scripted())("statins")[0]["sentences"] == expected


def test_each_pair_is_read_once_and_k_bounds_the_pairs(make):
    model = Scripted()
    make(SCRIPTS, model=model, k=2)(["statins", "statins again"])
    assert len(model.texts) == 4


def test_cited_and_gold_abstracts(make):
    verifier = make(SCRIPTS, model=Scripted(), label_threshold=0.5)
    claim = {"claim": "no shared word", "cited_doc_ids": [1, 3, 3], "evidence": {"1": [{"sentences": [0]}]}}
    assert list(evidence(verifier(claim, abstracts="cited"))) == ["3"]
    assert list(evidence(verifier(claim, abstracts="gold"))) == ["1"]  # Though it is under the threshold.


@pytest.mark.parametrize(
    ("claim", "abstracts", "message"),
    [
        ({"id": 7, "claim": "x"}, "cited", "claim 7: has no `cited_doc_ids`"),
        ({"id": 7, "claim": "x"}, "gold", "claim 7: has no `evidence`"),
        ({"id": 7, "claim": "x", "cited_doc_ids": [99]}, "cited", "claim 7: abstract 99 is not in the corpus"),
        ("  ", "retrieved", "not empty"),
        ({"text": "x"}, "retrieved", "no field named `claim`"),
        (None, "retrieved", "expected a string or a dict"),
        ("x", "all", "choose from retrieved, cited, gold"),
    ],
)
def test_bad_claims(make, claim, abstracts, message):
    with pytest.raises(InputError, match=message):
        make()(claim, abstracts=abstracts)


@pytest.mark.parametrize(
    ("corpus", "settings", "message"),
    [
        ([], {}, "the corpus is empty"),
        (PAPERS[0], {}, "a single dict"),
        ([3], {}, "corpus record 1"),
        ([{"doc_id": 5, "abstract": [1]}], {}, "corpus record 5"),
        ([{"id": "big", "text": "a " * 600_000}], {}, "record big: the text has 1,200,000 characters"),
        (PAPERS, {"k": 0}, "k must be at least 1"),
        (PAPERS, {"label_threshold": 50}, "label threshold"),
        (PAPERS, {"sentence_threshold": float("nan")}, "sentence threshold"),
        (PAPERS, {"match_weight": -1}, "match weight"),
        (PAPERS, {"retriever": "grep"}, "choose from bm25, "),
    ],
)
def test_bad_settings(make, corpus, settings, message):
    with pytest.raises(InputError, match=message):
        make(corpus, **settings)


def test_a_claim_of_stop_words_and_a_large_k(make, caplog):
    nothing, everything = make(k=1000)(["Is it of the?", toys.CLAIM])
    assert (nothing, evidence(everything)) == ([], EVIDENCE)
    assert "claim 1: no abstract shares a word" in caplog.text
    assert make()([]) == []


def test_repeated_ids_lose_nothing(make, caplog):
    corpus = [PAPERS[1], PAPERS[1], PAPERS[3] | {"doc_id": "11"}]
    assert evidence(make(corpus)(toys.CLAIM)) == {"11": EVIDENCE["11"], "11 (2)": EVIDENCE["13"]}
    assert "kept once: 11" in caplog.text and "called 11 (2)" in caplog.text


def test_a_paper_without_text_is_no_evidence(make):
    corpus = [{"doc_id": 1, "title": toys.CLAIM, "abstract": []}, PAPERS[1]]
    assert list(evidence(make(corpus, label_threshold=0)(toys.CLAIM))) == ["11"]


def test_every_kind_of_corpus_gives_the_same(make, tmp_path):
    from datasets import Dataset, DatasetDict

    table, path = Dataset.from_list(PAPERS), write(tmp_path / "corpus.jsonl", PAPERS)
    plain = [{"id": row["doc_id"], "text": " ".join(row["abstract"])} for row in PAPERS]
    documents = (Document(row["id"], row["text"]) for row in plain)
    for corpus in (path, [path], table, DatasetDict(train=table), table.to_pandas(), plain, documents):
        assert evidence(make(corpus)(toys.CLAIM)) == EVIDENCE


def test_the_retriever_can_be_swapped(make):
    class Fixed:
        def search(self, claims, k):
            return [[10, 13] for _ in claims]

    (found,) = make(retriever=Fixed())(toys.CLAIM)
    assert (found["doc_id"], found["rank"]) == (13, 2)


def test_the_labeller_reads_only_what_the_selector_chose(make, pipe):
    seen = []

    def labeller(inputs, **options):
        seen.extend(given["text"] for given in inputs)
        return pipe(inputs, **options)

    assert evidence(make(model=labeller, selector=pipe)(toys.CLAIM)) == EVIDENCE
    assert sorted(seen) == sorted([PAPERS[1]["abstract"][2], PAPERS[3]["abstract"][1]])


def test_word_level_spans(make):
    (found,) = make([paper(1, toys.PLANTED, at=3)])(toys.CLAIM, method="occlusion")
    assert (found["sentences"], len(found["words"])) == ([3], len(segment.words(found["text"])))
    best = max(found["words"], key=lambda word: word["score"])
    assert found["text"][best["start"] : best["end"]] in toys.PLANTED


def test_json_lines_needs_no_parser_and_no_datasets(toy_nli, tmp_path):
    blocked = "datasets evaluate openpyxl bibtexparser rispy defusedxml lxml gradio".split()  # noqa: SIM905
    script = f"""
import sys
sys.modules.update(dict.fromkeys({blocked}))
from claim_localization import Verifier
found = Verifier({write(tmp_path / "corpus.jsonl", PAPERS)!r}, model={toy_nli!r}, retriever="bm25")({toys.CLAIM!r})
print(sorted(finding["doc_id"] for finding in found))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[11, 13]\n", done.stderr
