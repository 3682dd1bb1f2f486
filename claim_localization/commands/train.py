"""Train a model, or retrain a bundled one.

RECIPE is `labels` (texts with any number of labels), `pairs` (claims and texts with a verdict), `sentences` (claim and
evidence sentences), `verisci` (a sentence selector and a labeller, from pairs), or the name of a bundled model. Run the
same command again to resume a killed run.
"""

import argparse
import json
from dataclasses import fields, replace

from claim_localization.errors import InputError
from claim_localization.train.settings import BUNDLED, KINDS, Recipe

_SETTINGS = [setting for setting in fields(Recipe) if setting.metadata]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", choices=[*KINDS, "verisci", *BUNDLED])
    parser.add_argument(
        "--corpus",
        nargs="+",
        action="extend",
        metavar="SOURCE",
        help="NAME[:CONFIG], a table such as CSV or JSON Lines, an exported corpus, or a folder in SciFact's format",
    )
    parser.add_argument("--validation", nargs="+", metavar="SOURCE", help="validation data of your own")
    parser.add_argument("--data-dir", help="a local copy of the named corpora")
    parser.add_argument("--output", required=True, help="the model folder to write")
    for setting in _SETTINGS:
        flag, options = f"--{setting.name.replace('_', '-')}", dict(setting.metadata)
        if setting.default is not None:
            options["help"] += f" (default: {setting.default})"
        if isinstance(setting.default, bool):
            parser.add_argument(flag, action=argparse.BooleanOptionalAction, **options)
        else:
            options.setdefault("type", type(setting.default))
            parser.add_argument(flag, **options)


def run(args: argparse.Namespace) -> None:
    given = {setting.name: value for setting in _SETTINGS if (value := getattr(args, setting.name)) is not None}
    bundled = BUNDLED.get(args.recipe)
    recipe = bundled.recipe if bundled else Recipe("pairs" if args.recipe == "verisci" else args.recipe)
    if "encoder" in given:
        given.setdefault("revision", None)
    recipe = replace(recipe, **given)
    if not (corpora := args.corpus or (bundled and bundled.corpora)):
        raise InputError(f"train {args.recipe} needs --corpus")

    from accelerate import PartialState

    from claim_localization.train import recipes, sources, verisci

    data = sources.load(corpora, recipe.kind, args.data_dir, args.validation or ())
    train = verisci.train if args.recipe == "verisci" else recipes.train
    scores = train(recipe, data.train, data.validation or None, args.output, data.library, data.described)
    if PartialState().is_main_process:
        print(json.dumps(scores))
