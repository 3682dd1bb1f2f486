"""Make Label Studio tasks from abstracts, and a corpus from the annotations."""

import argparse
import logging
from pathlib import Path

from claim_localization.commands import _input
from claim_localization.errors import InputError

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", metavar="STEP", required=True)
    about = "write a labelling config and tasks; the job is sentence roles unless --hypotheses or --citances is given"
    export = steps.add_parser("export", help=about, description=about)
    _input.add_files(export)
    export.add_argument("--output", required=True, type=Path, metavar="DIR", help="a new folder")
    job = export.add_mutually_exclusive_group()
    job.add_argument("--hypotheses", metavar="FILE", help="mark the claims about these hypotheses")
    job.add_argument("--citances", metavar="FILE", help="rewrite these citing sentences: columns `citance` and `cited`")
    export.add_argument("--annotators", metavar="NAME", nargs="+", default=[], help="their names, or their number")
    export.add_argument("--per-abstract", type=int, metavar="N", help="annotators for each abstract (default: up to 3)")
    export.add_argument("--guidelines", type=Path, metavar="FILE", help="a text to show in place of ours")
    export.add_argument("--domain-column", metavar="NAME", help="what to report agreement by (default: domain)")
    export.add_argument("--predict", action="store_true", help="add the model's findings as predictions")
    export.add_argument("--uncertain-first", action="store_true", help="start where the model is least certain")
    export.add_argument("--model", metavar="NAME", help="for those two: a bundled model, a folder or a Hub id")
    _input.add_arguments(export)

    about = "merge Label Studio's JSON or JSON-MIN exports into a corpus, and list the disagreements"
    merge = steps.add_parser("import", help=about, description=about)
    merge.add_argument("files", nargs="+", metavar="FILE", help="an export, or a folder of them")
    merge.add_argument("--output", required=True, type=Path, metavar="PATH", help="a .jsonl file; for claims, a folder")
    merge.add_argument("--adjudicated", metavar="FILE", help="an export whose annotations override the others")


def _annotators(given: list[str]) -> list[str]:
    from claim_localization.evaluation.agreement import MAX_ANNOTATORS

    if len(given) == 1 and given[0].isdecimal():
        if not 1 <= int(given[0]) <= MAX_ANNOTATORS:
            raise InputError(f"--annotators takes a number from 1 to {MAX_ANNOTATORS}")
        return [f"annotator{number + 1}" for number in range(int(given[0]))]
    return [name.strip() for part in given for name in part.split(",") if name.strip()]


def _export(args: argparse.Namespace) -> None:
    from claim_localization import formats
    from claim_localization.annotate import config, tasks
    from claim_localization.annotate.project import CLAIMS_JOB, HYPOTHESES_JOB, ROLES_JOB, Project

    names = _annotators(args.annotators)
    if args.per_abstract is not None and not names:
        raise InputError("--per-abstract needs --annotators")
    if args.model and not (args.predict or args.uncertain_first):
        raise InputError("--model needs --predict or --uncertain-first")
    each = min(len(names), 3) if args.per_abstract is None else args.per_abstract
    tasks.check_plan(args.output, names, each)
    job = CLAIMS_JOB if args.citances else HYPOTHESES_JOB if args.hypotheses else ROLES_JOB
    hypotheses = formats.read_hypotheses(args.hypotheses) if args.hypotheses else None
    xml = config.labelling_config(job, hypotheses, args.guidelines and config.read_guidelines(args.guidelines))
    documents, domain = _input.documents(args, args.files), args.domain_column or "domain"
    if args.citances:
        project = Project(job, tasks.citance_tasks(documents, domain, formats.read_table(args.citances), args.citances))
    else:
        project = Project(job, tasks.paper_tasks(documents, domain, hypotheses))
    if not project.tasks:
        raise InputError(f"{', '.join(args.files)}: no record has an abstract")
    if args.domain_column and not any("domain" in task.document.meta for task in project.tasks):
        raise InputError(f"no record has a value in a column named {args.domain_column!r}")
    if args.predict or args.uncertain_first:
        from claim_localization import localization
        from claim_localization.annotate import predictions

        pipe = localization.load(args.model)
        if args.uncertain_first:
            predictions.least_certain_first(pipe, project)
        if args.predict:
            predictions.add_predictions(pipe, project)
    tasks.write_project(args.output, project, xml, names, each)
    logger.info("Wrote config.xml and %d tasks to %s", len(project.tasks), args.output)


def _import(args: argparse.Namespace) -> None:
    from claim_localization.annotate import corpus, exports

    project = exports.read_exports(args.files)
    if args.adjudicated:
        corpus.adjudicate(project, exports.read_exports([args.adjudicated]))
    corpus.write_corpus(project, args.output)


def run(args: argparse.Namespace) -> None:
    {"export": _export, "import": _import}[args.step](args)
