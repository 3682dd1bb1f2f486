import json
import random
import subprocess
import sys

import datasets
import pytest
import torch
import toys
from transformers import AutoModelForSequenceClassification, Pipeline, pipeline
from transformers.pipelines.pt_utils import KeyDataset

import claim_localization
from claim_localization import InputError, load, segment
from claim_localization.encoding import MAX_CHARACTERS

RNG = random.Random(0)
YES, NO, NEITHER = toys.text(RNG, 5, toys.PLANTED), toys.text(RNG, 4, toys.OPPOSITE), toys.text(RNG, 6)
TEXTS, VERDICTS = [YES, "", NO, NEITHER], ["SUPPORT", "NOT_ENOUGH_INFO", "CONTRADICT", "NOT_ENOUGH_INFO"]


@pytest.fixture(scope="module")
def nli(toy_nli):
    return pipeline("claim-localization", model=toy_nli, claim=toys.CLAIM)


def labels(findings):
    return [finding["label"] for finding in findings]


def python(code, **options):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, stdin=subprocess.DEVNULL, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_is_a_pipeline_with_plain_json_results(nli):
    assert isinstance(nli, Pipeline)
    (finding,) = nli(YES)
    assert json.loads(json.dumps(finding)) == finding
    assert list(finding) == ["label", "score", "spans", "words"]
    assert finding["score"] > 0.9
    assert all(YES[span["start"] : span["end"]] == span["text"] for span in finding["spans"])


@pytest.mark.parametrize(
    "wrap",
    [
        list,
        tuple,
        iter,
        lambda texts: (text for text in texts),
        lambda texts: map(str, texts),
        lambda texts: [{"text": text} for text in texts],
        lambda texts: datasets.Dataset.from_dict({"text": texts}),
        lambda texts: datasets.Dataset.from_dict({"text": texts})["text"],
        lambda texts: datasets.Dataset.from_dict({"text": texts}).to_iterable_dataset(),
        lambda texts: datasets.Dataset.from_dict({"text": texts}).to_pandas(),
        lambda texts: KeyDataset(datasets.Dataset.from_dict({"text": texts}), "text"),
    ],
)
def test_every_collection_gives_one_result_an_input_in_order(nli, wrap):
    assert [result[0]["label"] for result in nli(wrap(TEXTS), batch_size=3)] == VERDICTS


def test_empty_inputs(nli, toy_classifier):
    assert nli([]) == []
    assert list(nli(iter([]))) == []
    assert nli(" \n") == [{"label": "NOT_ENOUGH_INFO", "score": 1.0, "spans": [], "words": []}]
    assert load(toy_classifier)(["", "\u200b"]) == [[], []]


def test_a_generator_is_read_lazily(nli):
    def endless():
        while True:
            yield YES

    assert labels(next(nli(endless()))) == ["SUPPORT"]


def test_title_and_abstract_are_joined_by_a_newline(nli):
    assert nli({"title": "A survey", "abstract": YES}) == nli(f"A survey\n{YES}")


def test_given_sentences_bound_the_spans(nli):
    sentences = ["we measured the soil", "in spring statins reduce stroke", "data from each site"]
    assert [span["text"] for span in nli({"sentences": sentences})[0]["spans"]] == [sentences[1]]
    with pytest.raises(InputError, match="record x: sentence 2 is not in the text"):
        nli({"id": "x", "text": "One. Two.", "sentences": ["One.", "Three."]})


@pytest.mark.parametrize("labels_asked", [["CONTRADICT"], ["contradiction"], [1], "CONTRADICT"])
def test_labels_are_localized_whatever_the_prediction(nli, labels_asked):
    (finding,) = nli({"text": YES, "labels": labels_asked})
    assert finding["label"] == "CONTRADICT" and finding["score"] < 0.1


def test_multi_label_findings_are_best_first_and_may_be_none(toy_multi_label):
    pipe = load(toy_multi_label)
    assert labels(pipe(toys.text(random.Random(1), 4, toys.OTHER), threshold=0)) == ["insects", "drugs"]
    assert pipe(NEITHER) == []


def test_an_nli_model_takes_hypotheses(toy_nli):
    results = load(toy_nli)([NO, NEITHER], hypotheses={"statins": toys.CLAIM})
    assert list(map(labels, results)) == [["statins"], []]
    assert toys.OPPOSITE in results[0][0]["spans"][0]["text"]


def test_ten_thousand_words_are_all_scored_and_unrelated_text_does_not_outvote(nli):
    text = toys.text(random.Random(2), 1300, toys.OPPOSITE, at=700)
    (finding,) = nli(text)
    assert len(text.split()) > 10_000
    assert finding["label"] == "CONTRADICT"
    assert [(word["start"], word["end"]) for word in finding["words"]] == segment.words(text)
    assert [toys.OPPOSITE in span["text"] for span in finding["spans"]] == [True]


def test_words_are_those_of_the_original(nli):
    text = "α-synuclein nai\u0308ve 𝛽 🙂 中文 ☉ [SEP] \ud800 statins reduce stroke"
    words = [text[word["start"] : word["end"]] for word in nli(text)[0]["words"]]
    assert words == [
        "α",
        "-",
        "synuclein",
        "nai\u0308ve",
        "𝛽",
        "🙂",
        "中文",
        "☉",
        "[",
        "SEP",
        "]",
        "\ud800",
        *toys.PLANTED.split(),
    ]


def test_a_copyright_line_is_never_marked(nli):
    text = f"{NEITHER} © 2021 Statins Reduce Stroke Press. All rights reserved."
    assert all(span["end"] <= len(NEITHER) for span in nli(text, labels=["SUPPORT"])[0]["spans"])


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ("a" * (MAX_CHARACTERS + 1), {}, "input 1: .*the limit is 1,000,000"),
        ([YES, None], {}, "input 2: an input is a string or a dict"),
        ({"body": YES}, {}, "needs `text`"),
        ({"text": 3.5}, {}, "`text` must be a string"),
        (YES, {"labels": ["MAYBE"]}, "unknown label 'MAYBE'"),
        (YES, {"method": "magic"}, "unknown method 'magic'"),
        (YES, {"claim": " "}, "the claim must be"),
        (YES, {"claim": "soil " * 200}, "the claim has 203 tokens"),
        (YES, {"threshold": 2}, "from 0 to 1"),
        (YES, {"hypotheses": {"a": "b"}}, "not both"),
        (YES, {"hypotheses": ["a"]}, "must be a dict"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_named(nli, given, options, message):
    with pytest.raises(InputError, match=message):
        nli(given, **options)


def test_labels_that_say_nothing_need_a_map(toy_nli):
    model = AutoModelForSequenceClassification.from_pretrained(toy_nli)
    model.config.id2label = {index: f"LABEL_{index}" for index in range(3)}
    pipe = pipeline("claim-localization", model=model, tokenizer=toys.tokenizer())
    with pytest.raises(InputError, match="label_map={'LABEL_0': "):
        pipe(YES, claim=toys.CLAIM)
    label_map = {"LABEL_0": "NOT_ENOUGH_INFO", "LABEL_1": "CONTRADICT", 2: "SUPPORT"}
    assert labels(pipe(NO, claim=toys.CLAIM, label_map=label_map)) == ["CONTRADICT"]


@pytest.mark.parametrize(
    ("model", "message"), [("./no/such/folder", "no model folder"), (None, "cannot load the model")]
)
def test_a_missing_model_is_one_line(tmp_path, model, message):
    with pytest.raises(InputError, match=message) as caught:
        load(model or tmp_path)
    assert "\n" not in str(caught.value)


def test_the_callers_model_is_left_as_it_was(toy_nli, tmp_path):
    model = AutoModelForSequenceClassification.from_pretrained(toy_nli).train()
    model.classifier.bias.requires_grad_(False)
    weights, config = {name: weight.clone() for name, weight in model.state_dict().items()}, model.config.to_dict()
    pipe = pipeline("claim-localization", model=model, tokenizer=toys.tokenizer(), device="cpu")
    with torch.inference_mode():
        inside = pipe(YES, claim=toys.CLAIM)
    assert inside == pipe(YES, claim=toys.CLAIM)  # so dropout was off
    assert all(module.training for module in model.modules())
    assert [name for name, weight in model.named_parameters() if not weight.requires_grad] == ["classifier.bias"]
    assert all(weight.grad is None and torch.equal(weight, weights[name]) for name, weight in model.named_parameters())
    assert model.config.to_dict() == config


def test_importing_the_package_first_is_quick_and_a_saved_folder_loads_without_remote_code(nli, tmp_path):
    nli.save_pretrained(tmp_path)
    printed = python(
        "import sys, json, claim_localization\n"
        "assert not {'torch', 'transformers', 'numpy'} & set(sys.modules)\n"
        "from transformers import pipeline\n"
        f"print(json.dumps(pipeline('claim-localization', model={str(tmp_path)!r})({YES!r}, claim={toys.CLAIM!r})))"
    )
    assert json.loads(printed)[0]["spans"][0]["text"] == nli(YES)[0]["spans"][0]["text"]
    assert (tmp_path / "README.md").exists()


def test_importing_transformers_first():
    code = "from transformers import pipeline\nimport claim_localization\nprint(type(pipeline('claim-localization')))"
    assert claim_localization.ClaimLocalizationPipeline.__name__ in python(code)


def test_a_saved_folder_loads_as_remote_code_without_the_import(tmp_path, monkeypatch):
    load().save_pretrained(tmp_path / "saved")
    monkeypatch.setenv("HF_MODULES_CACHE", str(tmp_path / "modules"))
    code = "from transformers import pipeline\nprint(type(pipeline(model='saved', trust_remote_code=True)))"
    assert "claim_localization.localization.ClaimLocalizationPipeline" in python(code, cwd=tmp_path)
