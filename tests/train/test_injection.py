import random
from collections import Counter

import pytest
import toys
from transformers import Trainer, TrainingArguments

from claim_localization import EvidenceInjectionCollator, InputError
from claim_localization.train.examples import example_of, held_out
from claim_localization.train.injection import inject
from claim_localization.train.negatives import other_populations, retrieved

TEXT = toys.text(random.Random(0), 12, toys.PLANTED, at=5)
EVIDENCE = [{"start": TEXT.index(toys.PLANTED), "end": TEXT.index(toys.PLANTED) + len(toys.PLANTED)}]
PAIR = {"text": TEXT, "claim": toys.CLAIM, "labels": ["SUPPORT"], "evidence": EVIDENCE}
NLI = ["neutral", "contradiction", "entailment"]


def injected(row, kind="pairs", no_evidence="NOT_ENOUGH_INFO"):
    rng, example = random.Random(0), example_of(row, kind)
    return example, [inject(example, rng, no_evidence) for _ in range(2000)]


def test_the_three_outcomes_and_their_shares():
    example, results = injected(PAIR)
    shares = Counter("whole" if result is example else result.labels[0] for result in results)
    assert {name: n / 2000 for name, n in shares.items()} == pytest.approx(
        {"whole": 0.4, "SUPPORT": 0.45, "NOT_ENOUGH_INFO": 0.15}, abs=0.03
    )
    for result in results:
        marked = [result.document.text[span.start : span.end] for span in result.evidence]
        assert (
            marked
            == [toys.PLANTED] * (result.labels == ("SUPPORT",))
            == [toys.PLANTED] * (toys.PLANTED in result.document.text)
        )


def test_unannotated_examples_stay_whole_and_empty_ones_are_thinned():
    for row in (PAIR | {"evidence": None}, PAIR | {"evidence": []}):
        example, results = injected(row)
        assert all(result is example for result in results)
    example, results = injected(PAIR | {"evidence": [], "labels": ["NEI"]})
    assert {result.labels for result in results} == {("NOT_ENOUGH_INFO",)}
    assert 0.5 < sum(0 < len(result.document.text) < len(TEXT) for result in results) / 2000 < 0.6


def test_a_label_without_evidence_of_its_own_keeps_the_text_whole():
    example, results = injected(
        {"text": TEXT, "labels": ["a", "b"], "evidence": [EVIDENCE[0] | {"label": "a"}]}, "labels", None
    )
    assert all(result is example for result in results)


@pytest.mark.parametrize(
    ("row", "names", "whole", "gone"),
    [
        (PAIR, NLI, 2, 0),
        ({"text": TEXT, "labels": ["drugs"], "evidence": EVIDENCE}, ["insects", "drugs"], [0, 1], [0, 0]),
    ],
)
def test_the_collator_is_seeded_and_labels_follow_the_evidence(row, names, whole, gone):
    tokenizer = toys.tokenizer()
    first, again, other = (EvidenceInjectionCollator(tokenizer, names, seed=seed)([row] * 40) for seed in (1, 1, 2))
    assert first["input_ids"].tolist() == again["input_ids"].tolist() != other["input_ids"].tolist()
    holds = [toys.PLANTED in text.split("[SEP]")[0] for text in tokenizer.batch_decode(first["input_ids"])]
    assert first["labels"].tolist() == [whole if held else gone for held in holds]
    assert len(set(holds)) == 2


def test_the_collator_names_an_unknown_label():
    with pytest.raises(InputError, match="unknown label 'maybe'"):
        EvidenceInjectionCollator(toys.tokenizer(), NLI)([PAIR | {"labels": ["maybe"]}])


def test_the_collator_works_with_trainer(tmp_path):
    model = toys.untrained(NLI)
    arguments = TrainingArguments(
        tmp_path, max_steps=15, learning_rate=1e-2, remove_unused_columns=False, save_strategy="no", use_cpu=True
    )
    Trainer(model, arguments, EvidenceInjectionCollator(toys.tokenizer(), NLI), [PAIR] * 8).train()
    assert model.eval()(**toys.tokenizer()(TEXT, toys.CLAIM, return_tensors="pt")).logits.softmax(-1)[0, 2] > 0.6


def test_validation_shares_no_text_or_claim_with_training():
    rows = [{"text": f"Paper {n // 2}.", "claim": f"Claim {(n + 1) // 2} {n // 4}", "labels": "NEI"} for n in range(80)]
    train, validation = held_out([example_of(row, "pairs") for row in rows], 0.25)
    assert (len(train), len(validation)) == (60, 20)
    assert not {e.document.text for e in train} & {e.document.text for e in validation}


def test_hard_negatives_are_similar_abstracts_that_the_claim_is_not_paired_with():
    texts = ["Statins reduce stroke in women.", "Statins cost little.", "Weevils eat thistles."]
    examples = [
        example_of({"text": text, "claim": "Statins protect women.", "labels": "SUPPORT"}, "pairs") for text in texts
    ]
    (negative,) = retrieved(examples[:1], [example.document for example in examples], 1)
    assert (negative.document.text, negative.labels) == (texts[1], ("NOT_ENOUGH_INFO",))
    assert [e.claim for e in other_populations(examples)] == ["Statins protect men.", "Statins protect children."]
