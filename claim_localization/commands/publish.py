"""Upload a corpus, metric, model or the Space to your namespace on the Hugging Face Hub."""

import argparse
from pathlib import Path

_KINDS = {
    "corpus": "a corpus's name, or a folder that `corpus` wrote",
    "metric": "a metric's name",
    "model": "a model folder, or a bundled model's name",
    "space": "the demo, as a Gradio Space",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True)
    parser.set_defaults(source=None, package_url=None)
    for name, about in _KINDS.items():
        kind = kinds.add_parser(name, help=about)
        if name != "space":
            kind.add_argument("source", metavar=name.upper(), help=about)
        kind.add_argument("--repo", metavar="[NAMESPACE/]NAME", help="default: named after the source, under your user")
        kind.add_argument("--private", action="store_true", help="upload to a private repository")
        kind.add_argument("--dry-run", metavar="DIR", type=Path, help="write the same files here, and upload nothing")
        if name == "corpus":
            kind.add_argument("--data-dir", metavar="DIR", help="a local copy of the corpus, instead of a download")
        else:
            kind.add_argument("--package-url", metavar="URL", help="where pip finds this package; default: add a wheel")


def run(args: argparse.Namespace) -> None:
    from claim_localization.publishing._hub import publish

    options = {name: getattr(args, name) for name in ("repo", "private", "package_url", "dry_run")}
    own = {"data_dir": args.data_dir} if args.kind == "corpus" else {}
    print(publish(args.kind, args.source, **options, **own))
