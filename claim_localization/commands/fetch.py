"""Fill in missing abstracts by DOI or PMID.

Sends those ids, and no text, to Europe PMC, OpenAlex and Crossref. Exits with 1 if a service's failure left a gap.
"""

import argparse
import logging
from pathlib import Path

from claim_localization.commands import _input
from claim_localization.errors import InputError
from claim_localization.records import Document

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _input.add_files(parser)
    _input.add_output(parser)
    about = (
        "europepmc, openalex or crossref, with a mirror's address if you like; repeat it to ask several (default: all)"
    )
    parser.add_argument("--service", action="append", default=[], metavar="NAME[=URL]", help=about)
    parser.add_argument(
        "--email", metavar="ADDRESS", help="tell the services how to reach you; Crossref is then faster"
    )
    parser.add_argument("--cache", type=Path, metavar="DIR", help="default: ~/.cache/claim-localization/abstracts")
    parser.add_argument("--timeout", type=float, default=30, metavar="SECONDS", help="for each request (default: 30)")
    _input.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from claim_localization import formats
    from claim_localization.fetch import Fetcher, cache, services

    if not 0 < args.timeout <= 3600:
        raise InputError("--timeout takes a number of seconds above 0, up to 3600")
    listing = Path(args.output).with_suffix(".missing.csv") if args.output else None
    for output in (args.output, str(listing) if listing else None):
        _input.check_output(output, args.files)
    connected = services.connect(args.service, args.email, args.timeout)
    fetcher = Fetcher(connected, cache.Cache(args.cache or cache.default_folder()))
    # Reading everything first finds a bad file before any request, and gives the progress bar its total.
    with formats.spooled(document.to_json() for document in _input.documents(args, args.files)) as spool:
        documents = tqdm(map(Document.from_json, spool), total=len(spool), unit="record", delay=2, disable=None)
        formats.write_rows(args.output, map(formats.as_row, fetcher(documents)))
    logger.info("Filled in %d abstracts; %d are still missing.", fetcher.filled, len(fetcher.missing))
    if listing is None:
        for row in fetcher.missing:
            logger.warning("No abstract for record %r: %s", row["id"], row["reason"])
    elif fetcher.missing or listing.exists():
        formats.write_rows(listing, fetcher.missing)
        logger.info("They are listed in %s", listing)
    if fetcher.failed:
        logger.warning("A service failed for %d of them. Run this again later: answers are cached.", fetcher.failed)
    return int(fetcher.failed > 0)
