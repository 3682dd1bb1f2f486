"""The bundled models, on abstracts of invented studies. These tests download the public encoders."""

import json

import numpy as np
import pytest
from transformers import pipeline

from claim_localization import cli, load
from claim_localization.files import write_jsonl
from claim_localization.models import bundled
from claim_localization.train.settings import BUNDLED

SENTENCES = [
    "A randomized trial of statins in older adults",
    "Abstract",
    "Stroke is common in old age.",
    "We randomized 412 adults to a statin or placebo for five years.",
    "Strokes were 31% less frequent in the statin group (p = 0.004).",
    "We conclude that statins protect older adults against stroke.",
    "© 2021 Some Press. All rights reserved.",
]
ABSTRACT = " ".join(SENTENCES[2:])
THISTLES = (
    "We dissected 3,100 flower heads in spring. As the enemy release hypothesis predicts, the invasive thistle lost "
    "far fewer seeds to herbivores in its introduced range than in its native range. The plots were mown every year."
)


@pytest.fixture(scope="module")
def pipe():
    return pipeline("claim-localization")


def marked(finding):
    return " ".join(span["text"] for span in finding["spans"])


def test_the_default_answers_with_and_without_a_claim_in_one_batch(pipe):
    plain, judged = pipe([ABSTRACT, {"text": ABSTRACT, "claim": "Statins increase the risk of stroke."}])
    assert {found["label"]: marked(found) for found in plain} == {"evidence": SENTENCES[4], "claim": SENTENCES[5]}
    assert [found["label"] for found in judged] == ["CONTRADICT"]
    assert "statin" in marked(judged[0]) and "randomized" not in marked(judged[0])


def test_hypotheses_of_any_field_and_possibly_none(pipe):
    hypotheses = {"Prevention": "Cholesterol-lowering drugs prevent stroke.", "Sleep": "Sleep strengthens memory."}
    statins, thistles = pipe([ABSTRACT, THISTLES], hypotheses=hypotheses)
    assert ([found["label"] for found in statins], thistles) == (["Prevention"], [])


def test_a_sentence_that_names_a_hypothesis_adds_to_its_odds():
    def log_odds(model, name):
        (found,) = model("Thistles abroad profit from enemy release.", hypotheses={name: "Pests stay home."}, **quick)
        return np.log(found["score"] / (1 - found["score"]))

    quick, named, plain = {"threshold": 0, "method": "fast"}, load("hypotheses"), load("hypotheses")
    plain.model.config.name_weight = 0
    gains = [log_odds(named, name) - log_odds(plain, name) for name in ("Enemy release", "Thistles", "H1")]
    assert gains == pytest.approx([2, 1, 0], abs=0.01)


def test_inas_names_and_marks_a_hypothesis():
    finding = load("inas")(THISTLES)[0]
    assert finding["label"] == "Enemy release hypothesis"
    assert "enemy release" in marked(finding) and "mown" not in marked(finding)


def test_the_command_labels_given_sentences(tmp_path, capsys):
    write_jsonl(tmp_path / "paper.jsonl", [{"id": 7, "sentences": SENTENCES}])
    assert cli.main(["localize", str(tmp_path / "paper.jsonl"), "--model", "claims-small"]) == 0
    assert json.loads(capsys.readouterr().out)["labels"] == [
        "none",
        "none",
        "none",
        "none",
        "evidence",
        "claim",
        "none",
    ]


@pytest.mark.parametrize("name", BUNDLED)
def test_each_model_is_the_one_that_its_recipe_makes(name):
    folder, recipe = bundled.FOLDER / name, BUNDLED[name].recipe
    config, card = json.loads((folder / "config.json").read_text()), (folder / "README.md").read_text("utf-8")
    assert (config["base_model"], config["base_revision"]) == (recipe.encoder, recipe.revision)
    settings = vars(recipe) | {"learning_rate": recipe.rate}
    assert [key for key, value in settings.items() if f"`{key}={value}`" not in card] == []


def test_the_default_lets_both_claims_models_vote(pipe):
    def log_odds(model):
        """Of claim against evidence, in which a softmax's divisor cancels."""
        found = {f["label"]: f for f in model(" ".join(SENTENCES[2:6]), labels=["claim", "evidence"])}
        claim, evidence = ([word["score"] for word in found[role]["words"]] for role in ("claim", "evidence"))
        return np.log(claim) - np.log(evidence)

    large, small = log_odds(load("claims")), log_odds(load("claims-small"))
    assert abs(large - small).max() > 0.2
    np.testing.assert_allclose(log_odds(pipe), 0.65 * large + 0.35 * small, atol=0.01)


def test_a_model_of_format_version_1_opens():
    model = load("claims-small").model
    assert (model.config.format_version, model.phrases) == (1, None)
