"""The `claim-localization` command: finds the subcommand, and turns bad input into one line and exit status 2."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from claim_localization import registry
from claim_localization.errors import InputError

PROGRAM = "claim-localization"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=PROGRAM, description="Shows where a scientific abstract states a claim.")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name in registry.names("commands"):
        command = registry.module("commands", name, "command")
        about = command.__doc__ or ""
        subparser = subparsers.add_parser(name, help=about.partition("\n")[0], description=about)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    logger, handler = logging.getLogger(__package__), logging.StreamHandler()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        return args.run(args) or 0
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"{PROGRAM}: {' '.join(str(error).split())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
