"""Imports go down the layers that docs/development.md describes, so that the light ones stay light."""

import ast
from pathlib import Path

import pytest

import claim_localization

LAYERS = [
    "errors lazy registry records files labels pretrained",
    "segment spans naming rendering formats corpora evaluation fetch retrieval",
    "encoding masking models classifier scorer methods queries",
    "judging localizer roles localization verification jobs",
    "train hub_metrics publishing annotate",
    "commands cli demo __init__ __main__",
]
LAYER_OF = {name: number for number, names in enumerate(LAYERS) for name in names.split()}
ROOT = Path(claim_localization.__file__).parent
SOURCES = sorted(path.relative_to(ROOT) for path in ROOT.rglob("*.py"))


def imported(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("source", SOURCES, ids=str)
def test_imports_go_down(source):
    tree, layer = ast.parse((ROOT / source).read_text("utf-8")), LAYER_OF[source.parts[0].removesuffix(".py")]
    ours = {
        name[1] for name in imported(ast.walk(tree)) if name[0] == ROOT.name and name[1:] not in ([], ["__version__"])
    }
    assert [name for name in ours if LAYER_OF[name] > layer] == []
    if layer < 2:
        assert not {"torch", "transformers"} & {name[0] for name in imported(tree.body)}
