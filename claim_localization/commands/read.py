"""Read databases' exports into rows of id, title, abstract, DOI and the other fields.

Loads no model. The format and the encoding are told from the content.
"""

import argparse

from claim_localization.commands import _input


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _input.add_files(parser)
    _input.add_output(parser)
    _input.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from claim_localization import formats

    _input.check_output(args.output, args.files)
    formats.write_rows(args.output, map(formats.as_row, _input.documents(args, args.files)))
