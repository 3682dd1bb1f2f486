import pytest
import torch
import toys
from safetensors.torch import load_file

from claim_localization import InputError
from claim_localization.records import ROLES
from claim_localization.train import lower_layers, recipes
from claim_localization.train.examples import example_of
from claim_localization.train.recipes import Recipe, train
from claim_localization.train.sentences import Sentences


def encoder(folder, family="bert"):
    return toys.save(folder / "encoder", toys.untrained(["a"], family, num_hidden_layers=3).base_model)


@pytest.mark.parametrize("top", [1, 2, 5])
@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "mpnet", "deberta-v2", "electra"])
def test_skipping_layers_gives_what_running_them_gives(tmp_path, family, top):
    recipe = Recipe("sentences", encoder(tmp_path, family), top_layers=top)
    examples = [example_of(row, "sentences") for row in toys.role_rows(4)]
    task = Sentences(recipes._build(recipe, ROLES), recipe, examples).eval()
    task.classifier.encoder.uses_types = family == "bert"
    whole = task._predict(examples)
    task.skip_lower_layers(examples[:3], {})
    calls = []
    lower_layers.last_layers(task.model.backbone, 3)[0].register_forward_hook(lambda *_: calls.append(1))
    assert torch.allclose(task._predict(examples[:3]), whole[:15], atol=1e-5)
    assert bool(calls) == (top > 2)
    assert torch.allclose(task._predict(examples), whole, atol=1e-5)  # The last text was not remembered.
    assert calls


@pytest.mark.parametrize("rank", [0, 4])
def test_only_the_top_layers_learn(tmp_path, rank):
    recipe = Recipe("sentences", encoder(tmp_path), epochs=1, adapter_rank=rank, top_layers=1, learning_rate=0.01)
    train(recipe, toys.role_rows(24), [], tmp_path / "model")
    before, after = (load_file(tmp_path / name / "model.safetensors") for name in ("encoder", "model"))
    changed = {name for name, weight in before.items() if not torch.equal(weight, after[f"backbone.{name}"])}
    assert changed and all(name.startswith("encoder.layer.2.") for name in changed)


def test_an_encoder_of_shared_layers_is_refused(tmp_path):
    with pytest.raises(InputError, match="stack of separate layers"):
        recipes._build(Recipe("sentences", encoder(tmp_path, "albert"), top_layers=1), ROLES)
