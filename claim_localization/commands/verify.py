"""Find the abstracts that support or contradict a claim, and their evidence.

Retrieves abstracts, selects rationale sentences and labels each abstract. Writes a row for every claim in the SciFact
leaderboard's format, or an HTML report.
"""

import argparse

from claim_localization import registry
from claim_localization.commands import _input


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--corpus", nargs="+", action="extend", required=True, metavar="FILE", help="SciFact's corpus, or any exports"
    )
    question = parser.add_mutually_exclusive_group(required=True)
    question.add_argument("--claims", metavar="FILE", help="SciFact's claims, a table with a claim column, or a .txt")
    question.add_argument("--claim", metavar="TEXT", help="one claim")
    parser.add_argument(
        "--output",
        metavar="FILE",
        type=lambda path: None if path == "-" else path,
        help="a .jsonl, .json or .html file (default: standard output)",
    )
    parser.add_argument(
        "--method", metavar="NAME", help=f"add word-level spans: {', '.join(registry.names('methods'))}"
    )

    finding = parser.add_argument_group("retrieval")
    finding.add_argument("--retriever", metavar="NAME", help=", ".join(registry.names("retrieval")))
    finding.add_argument("--k", "-k", type=int, metavar="N", help="how many abstracts to read for a claim")
    finding.add_argument(
        "--match-weight", type=float, metavar="W", help="how far the hybrid's score moves a verdict's probability"
    )
    finding.add_argument(
        "--index", metavar="DIR", help="keep the index here, and reuse it while the corpus is the same"
    )
    given = finding.add_mutually_exclusive_group()
    for name, about in (("cited", "each claim's cited_doc_ids"), ("gold", "the abstracts in each claim's evidence")):
        given.add_argument(
            f"--{name}-only", dest="abstracts", action="store_const", const=name, help=f"no retrieval: read {about}"
        )
    parser.set_defaults(abstracts="retrieved")

    model = parser.add_argument_group("model")
    model.add_argument("--model", metavar="NAME", help="a bundled model, a folder or a Hub id (default: scifact)")
    model.add_argument("--selector", metavar="NAME", help="a separate sentence selector, as in VeriSci")
    model.add_argument("--label-threshold", type=float, metavar="P", help="from which an abstract is evidence")
    model.add_argument("--sentence-threshold", type=float, metavar="P", help="from which a sentence is a rationale")
    model.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")
    model.add_argument(
        "--label-map", nargs="+", metavar="LABEL=VERDICT", help="for an NLI model, such as LABEL_0=SUPPORT LABEL_1=..."
    )
    _input.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from claim_localization.verification import Verifier, output
    from claim_localization.verification.claims import read_claims, to_claim

    output.check_path(args.output)
    _input.check_output(args.output, [*args.corpus, args.claims])
    if args.method is not None:
        registry.module("methods", args.method, "method")
    claims = [to_claim(args.claim, 1)] if args.claims is None else read_claims(args.claims, args.abstracts)
    names: tuple[str, ...] = ("retriever", "k", "match_weight", "index", "model", "selector", "device")
    names += ("label_threshold", "sentence_threshold")
    settings = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    label_map = _input.label_map(args.label_map) if args.label_map else None
    verifier = Verifier(_input.documents(args, args.corpus), label_map=label_map, **settings)
    results = verifier.stream(claims, abstracts=args.abstracts, method=args.method)
    output.write(args.output, zip(claims, results, strict=True))
