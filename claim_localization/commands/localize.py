"""Mark what each paper claims, or where it bears on your claim or hypotheses.

Writes rows of id, title, text and findings; on a terminal, the highlighted text.
"""

import argparse
from typing import Any

from claim_localization import registry
from claim_localization.commands import _input
from claim_localization.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _input.add_files(parser)
    question = parser.add_mutually_exclusive_group()
    question.add_argument("--claim", metavar="TEXT", help="a statement to judge against each paper")
    question.add_argument("--hypotheses", metavar="FILE", help="a table, JSON or lines of names and definitions")
    _input.add_output(parser)
    parser.add_argument("--resume", action="store_true", help="go on from where a run to --output was stopped")
    model = parser.add_argument_group("model")
    model.add_argument("--model", metavar="NAME", help="a bundled model, a folder or a Hub id")
    model.add_argument("--method", metavar="NAME", help=f"{', '.join(registry.names('methods'))} (default: marc)")
    model.add_argument("--labels", nargs="+", metavar="LABEL", help="localize these, whatever the model predicts")
    model.add_argument("--threshold", type=float, metavar="P", help="the probability from which a label is reported")
    model.add_argument("--seed", type=int, metavar="N", help="for the methods that draw random numbers (default: 0)")
    model.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")
    model.add_argument(
        "--label-map", nargs="+", metavar="LABEL=VERDICT", help="for an NLI model, such as LABEL_0=SUPPORT LABEL_1=..."
    )
    model.add_argument("--splitter", metavar="NAME", help="how sentences are split: rules (default) or scispacy")
    _input.add_arguments(parser)


def _options(args: argparse.Namespace) -> dict[str, Any]:
    from claim_localization import formats

    if args.method is not None and args.method not in registry.names("methods"):
        raise InputError(f"unknown method {args.method!r}; choose from {', '.join(registry.names('methods'))}")
    if args.resume and args.output is None:
        raise InputError("--resume needs the --output of the run to finish")
    _input.check_output(args.output, [*args.files, args.hypotheses])
    return {name: getattr(args, name) for name in ("claim", "labels", "method", "seed", "threshold", "splitter")} | {
        "hypotheses": None if args.hypotheses is None else formats.read_hypotheses(args.hypotheses),
        "label_map": args.label_map and _input.label_map(args.label_map),
    }


def run(args: argparse.Namespace) -> None:
    from claim_localization import __version__
    from claim_localization.jobs import processes, running

    with processes.joined(args.device) as team:

        def load() -> Any:
            from claim_localization import localization

            # "cuda" names no one GPU, so each process takes its own.
            return localization.load(
                args.model, team.device if team.size > 1 and args.device in (None, "cuda") else args.device
            )

        notes = [f"Working in {team.size} processes."] if team.size > 1 else []
        job = running.Job(load, team.share(lambda: _options(args)), team, notes)
        if team.rank > 0:
            team.serve(job.work)
        elif args.output is None:
            job.to_standard_output(_input.documents(args, args.files, notes.append))
        else:
            settings = {"model": args.model, "release": __version__}
            job.to_file(_input.documents(args, args.files, notes.append), args.output, settings, args.resume)
