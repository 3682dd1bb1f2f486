import csv
import hashlib
import json
import os
import random
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
import toys
from safetensors.torch import load_file
from transformers import pipeline

from claim_localization import InputError, cli, load
from claim_localization.files import write_jsonl
from claim_localization.models import storage
from claim_localization.records import spans_from_json
from claim_localization.spans import sentence_labels
from claim_localization.train import checkpoint, loop, recipes, sources
from claim_localization.train.examples import example_of
from claim_localization.train.recipes import Recipe, train

QUICK = ["--adapter-rank", "0", "--learning-rate", "0.01"]
PHRASES = {"drugs": toys.PLANTED, "insects": toys.OTHER}


def labelled(count, seed=0):
    rng = random.Random(seed)
    names = [[[], ["drugs"], ["insects"], ["drugs", "insects"]][n % 4] for n in range(count)]
    return [{"text": toys.text(rng, 6, *map(PHRASES.get, labels)), "labels": labels} for labels in names]


def best_sentence(text, finding):
    span = max(finding["spans"], key=lambda span: span["score"])
    return text[text.rfind(".", 0, span["start"]) + 1 : text.find(".", span["end"])]


def test_labels_from_a_spreadsheet_give_words_for_free(toy_encoder, tmp_path, capsys):
    with open(tmp_path / "papers.csv", "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([["Text", "Labels"], *([r["text"], "; ".join(r["labels"])] for r in labelled(120))])
    arguments = [
        "--corpus",
        str(tmp_path / "papers.csv"),
        "--encoder",
        toy_encoder,
        "--output",
        str(tmp_path / "model"),
    ]
    assert cli.main(["train", "labels", *arguments, *QUICK, "--epochs", "4", "--head-epochs", "8"]) == 0
    assert json.loads(capsys.readouterr().out)["macro_f1"] > 0.9
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "papers.csv"]
    assert "102 training and 18 validation records" in (tmp_path / "model/README.md").read_text()
    pipe, rows = pipeline("claim-localization", model=str(tmp_path / "model")), labelled(16, seed=1)
    calls = []
    pipe.model.register_forward_hook(lambda *_: calls.append(1))
    pipe(rows[3]["text"], method="fast")
    assert len(calls) == 1
    results = pipe([row["text"] for row in rows])
    assert [sorted(found["label"] for found in findings) for findings in results] == [row["labels"] for row in rows]
    hits = [
        PHRASES[f["label"]] in best_sentence(r["text"], f)
        for r, found in zip(rows, results, strict=True)
        for f in found
    ]
    assert sum(hits) >= 0.75 * len(hits)  # chance is one in six


def test_pairs_keep_what_an_nli_model_knows_and_learn_a_head_from_evidence(toy_nli, tmp_path):
    rng, rows = random.Random(0), []
    for phrases, label in [((), "NEI"), ((toys.PLANTED,), "supports"), ((toys.OPPOSITE,), "REFUTES")] * 30:
        text = toys.text(rng, 5, *phrases)
        evidence = [{"start": text.index(phrase), "end": text.index(phrase) + len(phrase)} for phrase in phrases]
        rows.append({"text": text, "claim": toys.CLAIM, "label": label, "evidence": evidence})
    train(Recipe("pairs", toy_nli, epochs=1, learning_rate=1e-9, head=False), rows, [], tmp_path / "model")
    assert [found[0]["label"] for found in load(tmp_path / "model")(rows[:3])] == [
        "NOT_ENOUGH_INFO",
        "SUPPORT",
        "CONTRADICT",
    ]
    train(Recipe("pairs", toy_nli, adapter_rank=0, learning_rate=2e-3, epochs=12), rows[18:], [], tmp_path / "model")
    unseen = [row for row in rows[:18] if row["evidence"]]
    phrases = {"SUPPORT": toys.PLANTED, "CONTRADICT": toys.OPPOSITE}
    hits = [
        found["label"] in phrases and phrases[found["label"]] in best_sentence(row["text"], found)
        for row, (found,) in zip(unseen, load(tmp_path / "model")(unseen, method="fast"), strict=True)
    ]
    assert sum(hits) >= 0.75 * len(unseen)  # chance is at most one in five


@pytest.mark.parametrize("context", ["none", "neighbours", "abstract"])
def test_sentence_roles(toy_encoder, tmp_path, context):
    recipe = Recipe("sentences", toy_encoder, epochs=5, adapter_rank=0, learning_rate=1e-2, context=context)
    train(recipe, toys.role_rows(60), None, tmp_path / "model")
    pipe, (row,) = load(tmp_path / "model"), toys.role_rows(1, seed=1)
    gold = {span["start"]: span["label"] for span in row["evidence"]}
    expected = [gold.get(sentence["start"], "none") for sentence in row["sentences"]]
    assert sentence_labels(pipe(row["text"]), spans_from_json(row["sentences"])) == expected
    assert pipe(["", "© 2021 Statins Reduce Stroke Press."]) == [[], []]
    assert len(pipe(row["text"], threshold=0.0, labels=["claim"])) == 1


def test_a_stored_adapter_gives_what_peft_gives(toy_encoder, tmp_path):
    model = recipes._build(Recipe("labels", toy_encoder, adapter_rank=4), ["a", "b"]).eval()
    inputs = toys.tokenizer()(toys.CLAIM, return_tensors="pt")
    before = model(**inputs).logits
    for name, weight in model.named_parameters():
        if "lora_B" in name:
            weight.data.normal_()
    storage.save_adapter(model, tmp_path / "adapter")
    assert all(
        "lora" in name or not name.startswith("backbone") for name in load_file(tmp_path / "adapter/model.safetensors")
    )
    pipe = load(tmp_path / "adapter")
    assert not torch.allclose(model(**inputs).logits, before, atol=2e-2)
    assert torch.allclose(pipe.model(**inputs).logits, model(**inputs).logits, atol=2e-3)
    pipe.save_pretrained(tmp_path / "whole")
    assert load(tmp_path / "whole")(toys.CLAIM, threshold=0) == pipe(toys.CLAIM, threshold=0)
    config = tmp_path / "whole/config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="format version 99"):
        load(tmp_path / "whole")


@pytest.mark.parametrize("killed_after", [3, 10], ids=["while learning labels", "while the head learns"])
def test_a_killed_run_resumes_to_the_same_weights(toy_encoder, tmp_path, monkeypatch, killed_after):
    recipe, rows = Recipe("labels", toy_encoder, epochs=2, head_epochs=1), labelled(36)
    train(recipe, rows, None, tmp_path / "straight")
    saves, save = [], checkpoint.save

    def save_and_die(*state):
        save(*state)
        saves.append(1)
        if len(saves) == killed_after:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(checkpoint, "save", save_and_die)
    with pytest.raises(KeyboardInterrupt):
        train(recipe, rows, None, tmp_path / "resumed")
    assert not (tmp_path / "resumed").exists()
    with pytest.raises(InputError, match="other settings or data"):
        train(replace(recipe, seed=1), rows, None, tmp_path / "resumed")
    train(recipe, rows, None, tmp_path / "resumed")
    assert len(saves) == 12  # no step was taken twice
    straight, resumed = (load_file(tmp_path / name / "model.safetensors") for name in ("straight", "resumed"))
    assert all(torch.equal(weight, resumed[name]) for name, weight in straight.items())


def test_a_checkpoint_of_the_first_release_still_names_its_run():
    first = (
        "Recipe(kind='labels', encoder='e', revision=None, epochs=6, batch_size=8, adapter_rank=16, "
        "learning_rate=None, seed=0, patience=3, validation_share=0.15, class_weights=True, evidence_share=1.0, "
        "injection=True, head=True, head_epochs=4, negatives=0, population_swaps=False, context='neighbours', "
        "mixed_precision='auto', tracker=None)('A text.', None, ('a',), None)"
    )
    examples = [example_of({"text": "A text.", "labels": ["a"]}, "labels")]
    same, other = (recipes._run_id(Recipe("labels", "e", top_layers=count), examples) for count in (0, 1))
    assert same == hashlib.sha256(first.encode()).hexdigest() != other


def test_training_stops_early_and_keeps_the_best_epoch(toy_encoder, tmp_path, monkeypatch):
    seen, scores = [], iter([0.2, 0.9, 0.5, 0.4])

    def validate(task, _):
        seen.append(task.model.classifier.weight.detach().clone())
        return next(scores)

    monkeypatch.setattr(recipes.Sentences, "validate", validate)
    train(
        Recipe("sentences", toy_encoder, epochs=9, patience=2, adapter_rank=0), toys.role_rows(12), None, tmp_path / "m"
    )
    assert len(seen) == 4
    assert torch.equal(load_file(tmp_path / "m/model.safetensors")["classifier.weight"], seen[1])


def test_accelerate_launch_with_two_cpu_processes(toy_encoder, tmp_path):
    write_jsonl(tmp_path / "roles.jsonl", toys.role_rows(57))  # the last batch has one example for two processes
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    launch = ["--multi_gpu", "--num_processes", "2", "--main_process_ip", "127.0.0.1", "--main_process_port", port]
    command = ["train", "sentences", "--corpus", "roles.jsonl", "--validation-share", "0.14", "--encoder", toy_encoder]
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "accelerate.commands.launch",
            *launch,
            "-m",
            "claim_localization",
            *command,
            *QUICK,
            "--output",
            "m",
        ],
        cwd=tmp_path,
        env=os.environ | {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert "Training in 2 process(es)" in done.stderr
    assert json.loads(done.stdout)["claim_f1"] > 0.9
    assert {found["label"] for found in load(tmp_path / "m")(toys.role_rows(1, seed=1)[0]["text"])} == {
        "claim",
        "evidence",
    }


@pytest.mark.parametrize(
    ("kind", "row", "message"),
    [
        ("labels", {"text": "A text."}, "no `labels`"),
        ("labels", {"text": " ", "labels": ["a"]}, "has no text"),
        ("pairs", {"text": "A text.", "labels": ["SUPPORT"]}, "needs a `claim`"),
        ("pairs", {"text": "A text.", "claim": "c", "labels": ["maybe"]}, "one label out of"),
        ("sentences", {"sentences": ["One.", "Two."], "labels": ["claim"]}, "one for each sentence"),
        ("labels", {"text": "A text.", "labels": ["a"], "evidence": [{"start": 0, "end": 99}]}, "within the text's 7"),
    ],
)
def test_a_bad_record_is_named(tmp_path, kind, row, message):
    write_jsonl(tmp_path / "rows.jsonl", [row | {"id": "p7"}])
    with pytest.raises(InputError, match=f"rows.jsonl, record p7: .*{message}"):
        sources.load([str(tmp_path / "rows.jsonl")], kind)


def test_a_folder_of_other_files_is_not_replaced(toy_encoder, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="holds other things"):
        train(Recipe("labels", toy_encoder), labelled(8), None, tmp_path)


def test_named_corpora_keep_evaluation_data_out(real_data):
    merged = sources.load(["sciark", "abstrct"], "sentences", real_data)
    assert len(merged.train) + len(merged.validation) == 720 + 350 + 180 + 50 - 2
    scifact = sources.load(["scifact"], "pairs", real_data)
    assert (len({row["claim_id"] for row in scifact.train}), scifact.validation, len(scifact.library)) == (
        809,
        [],
        5183,
    )
