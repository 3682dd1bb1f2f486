"""Serve the browser app: one abstract, a report on an export, or a claim against a library."""

import argparse

from claim_localization.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="(default: the first free one from 7860)")
    parser.add_argument("--host", default="127.0.0.1", help="the address to serve on (default: this computer only)")
    parser.add_argument("--model", metavar="NAME", help="a bundled model, a folder or a Hub id, for every question")
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")


def run(args: argparse.Namespace) -> None:
    if args.port is not None and not 0 < args.port < 2**16:
        raise InputError(f"--port must be from 1 to 65535, not {args.port}")
    from claim_localization.demo import build_demo

    demo = build_demo(args.model, args.device)
    try:
        demo.launch(server_name=args.host, server_port=args.port)
    except OSError as error:
        raise InputError(f"cannot serve on {args.host}, port {args.port or 'any'}; try another --port") from error
