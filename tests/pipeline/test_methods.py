"""The contract that every method keeps, and what is particular to MaRC."""

import random

import numpy as np
import pytest
import torch
import toys
from captum.attr import LayerIntegratedGradients

from claim_localization import MaRC, load, registry
from claim_localization.classifier import Classifier
from claim_localization.localization import ClaimLocalizationPipeline
from claim_localization.methods import marc
from claim_localization.methods.integrated_gradients import IntegratedGradients
from claim_localization.scorer import Scorer, Target, masked_log_odds

METHODS = registry.names("methods")
FAMILIES = {
    "bert": {},
    "roberta": {},
    "xlm-roberta": {},
    "distilbert": {},
    # As DeBERTa-v3 is set up: relative positions only, so that LayerNorm cancels any scaling of an embedding.
    "deberta-v2": {
        "relative_attention": True,
        "position_biased_input": False,
        "pos_att_type": ["p2c", "c2p"],
        "pooler_hidden_size": 32,
    },
}


def scores(finding):
    return np.array([word["score"] for word in finding["words"]])


def assert_found(finding, text, phrase):
    start = text.index(phrase)
    inside = np.array([start <= word["start"] < start + len(phrase) for word in finding["words"]])
    values = scores(finding)
    assert values.min() >= 0 and values.max() <= 1
    assert values[inside].max() > np.quantile(values[~inside], 0.8)
    assert any(span["start"] < start + len(phrase) and start < span["end"] for span in finding["spans"])
    assert sum(len(span["text"]) for span in finding["spans"]) < 200


def scorer_of(model, text, tokenizer=None):
    classifier = Classifier(model, tokenizer or toys.tokenizer())
    return Scorer(classifier, classifier.encoder(text).windows[0], Target((1,), False))


@pytest.mark.parametrize("method", [*METHODS, pytest.param(MaRC.published(), id="published")])
def test_finds_a_planted_phrase(toy_classifier, method):
    text = toys.text(random.Random(1), 9, toys.PLANTED, at=4)
    (finding,) = load(toy_classifier)(text, method=method)
    assert finding["label"] == "present"
    assert_found(finding, text, toys.PLANTED)


# Saliency has no sign, so it cannot tell a label's words from those that compete with them.
@pytest.mark.parametrize("method", [method for method in METHODS if method != "saliency"])
def test_finds_each_of_several_labels(toy_multi_label, method):
    text = toys.text(random.Random(2), 9, toys.PLANTED, toys.OTHER)
    findings = {found["label"]: found for found in load(toy_multi_label)(text, method=method)}
    assert_found(findings["drugs"], text, toys.PLANTED)
    assert_found(findings["insects"], text, toys.OTHER)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("model", "claim", "label"), [("toy_classifier", None, "present"), ("toy_nli", toys.CLAIM, "SUPPORT")]
)
def test_finds_the_last_sentence_of_3000_words(request, model, claim, label, method):
    text = toys.text(random.Random(3), 380, toys.PLANTED, at=379)
    assert len(text.split()) > 3000
    (finding,) = load(request.getfixturevalue(model))(text, claim=claim, method=method)
    assert finding["label"] == label
    assert finding["words"][-1]["end"] == len(text)
    assert_found(finding, text, toys.PLANTED)


@pytest.mark.parametrize(
    "method", [*METHODS, pytest.param(MaRC(steps=3, start=None, flip=0.1, noise=0.03, blend=True), id="noisy")]
)
def test_repeats_under_a_seed_alone_and_in_a_padded_batch(toy_classifier, method):
    pipe, rng = load(toy_classifier), random.Random(4)
    texts = [toys.text(rng, count, toys.PLANTED) for count in (9, 3, 6)]
    alone = scores(pipe(texts[1], method=method, seed=7)[0])
    assert (alone == scores(pipe(texts[1], method=method, seed=7)[0])).all()
    assert alone == pytest.approx(scores(pipe(texts, method=method, seed=7)[1][0]), abs=2e-3)


@pytest.mark.parametrize("method", ["lime", "shapley"])
def test_the_seed_matters_and_leaves_the_callers_generator_alone(toy_classifier, method):
    pipe, text = load(toy_classifier), toys.text(random.Random(5), 5, toys.PLANTED)
    before = torch.get_rng_state()
    assert (scores(pipe(text, method=method, seed=1)[0]) != scores(pipe(text, method=method, seed=2)[0])).any()
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("family", FAMILIES)
def test_masks_change_the_logits_and_every_method_runs(family):
    model = toys.untrained(["a", "b"], family, initializer_range=0.3, **FAMILIES[family])
    tokenizer, text = toys.tokenizer(types=family == "bert"), toys.text(random.Random(6), 3, toys.PLANTED)
    scorer = scorer_of(model, text, tokenizer)
    plain = model(**tokenizer(text, return_tensors="pt")).logits[0].diff().item()
    for blend in (False, True):
        assert masked_log_odds([scorer], scorer.whole(), blend).item() == pytest.approx(plain, abs=1e-4)
        half = scorer.whole().index_fill(1, torch.arange(12), 0.3).requires_grad_()
        odds = masked_log_odds([scorer], half, blend)
        assert abs(odds.item() - plain) > 1e-3
        assert torch.autograd.grad(odds, half)[0].abs().max() > 1e-3
    pipe = ClaimLocalizationPipeline(model, tokenizer=tokenizer)
    for method in METHODS:
        assert scores(pipe(text, method=method)[0]).std() > 0, method


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
def test_a_mask_of_zero_equals_the_models_own_attention_mask(attention):
    model = toys.untrained(["a", "b"], initializer_range=0.3)
    model.set_attn_implementation(attention)
    text = "statins reduce stroke in spring"
    inputs = toys.tokenizer()(text, return_tensors="pt")
    inputs["attention_mask"][0, [1, 4]] = 0
    odds = masked_log_odds([scorer_of(model, text)], torch.tensor([[0.0, 1, 1, 0, 1]]))
    assert odds.item() == pytest.approx(model(**inputs).logits[0].diff().item(), abs=1e-4)


def test_integrated_gradients_over_masks_equal_captums_over_embeddings():
    model, text = toys.untrained(["a", "b"], initializer_range=0.3), "statins reduce stroke in spring"
    ids = toys.tokenizer()(text, return_tensors="pt")["input_ids"]
    blank = ids.index_fill(1, torch.arange(1, 6), toys.SPECIAL.index("[MASK]"))
    peer = LayerIntegratedGradients(lambda batch: model(batch).logits.diff()[:, 0], model.get_input_embeddings())
    expected = peer.attribute(ids, blank, n_steps=50).sum(-1)[0, 1:-1]
    assert IntegratedGradients()([scorer_of(model, text)], 0)[0].numpy() == pytest.approx(
        expected.detach().numpy(), abs=1e-4
    )


@pytest.fixture
def passes(monkeypatch):
    """The size of each gradient pass that MaRC takes."""
    sizes = []
    monkeypatch.setattr(
        marc, "masked_log_odds", lambda some, *rest: sizes.append(len(some)) or masked_log_odds(some, *rest)
    )
    return sizes


def test_marc_takes_no_step_where_there_is_nothing_to_localize(toy_nli, passes):
    (finding,) = load(toy_nli)(toys.text(random.Random(7), 5), claim=toys.CLAIM)
    assert (finding["label"], finding["spans"], passes) == ("NOT_ENOUGH_INFO", [], [])
    assert scores(finding).std() > 0


def test_marc_batches_texts_and_stops_early(toy_nli, passes):
    texts = [toys.text(random.Random(seed), 8, toys.PLANTED) for seed in range(3)]
    load(toy_nli)(texts, claim=toys.CLAIM, method=MaRC(steps=30, shares=(0.05,), sharpness=8, solved=0.0))
    assert passes == [6]  # one step: three masks and their complements


def test_marc_moves_from_its_start_towards_the_words_that_matter():
    scorer = scorer_of(toys.untrained(["a", "b"], initializer_range=0.3), toys.text(random.Random(8), 6))
    method = MaRC(steps=5, rate=0.02, shares=(0.3,), keep_weight=1.0, solved=1.0)

    def loss(values):
        logits = values.logit()
        mask = (method.sharpness * (logits - logits.quantile(0.7)) / logits.std().clamp(min=0.5)).sigmoid()
        kept, lost = masked_log_odds([scorer, scorer], torch.stack([mask, 1 - mask])).sigmoid()
        return -kept.log() - (1 - lost).log()

    assert loss(method([scorer], 0)[0]) < loss(method.start([scorer], 0)[0])
