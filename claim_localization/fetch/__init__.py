"""Fills in missing abstracts by DOI or PMID. This is the only part of the package that sends users' ids anywhere."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from claim_localization.fetch.cache import Cache
from claim_localization.fetch.client import Client, ServiceError
from claim_localization.fetch.services import Identifier, Service
from claim_localization.records import Document, join_title

logger = logging.getLogger(__name__)


@dataclass
class Fetcher:
    """Asks the services in order. Records that stay without an abstract are listed in `missing`, with the reason."""

    services: Sequence[tuple[Service, Client]]
    cache: Cache
    filled: int = 0
    failed: int = 0
    missing: list[dict[str, Any]] = field(default_factory=list)

    def _ask(self, service: Service, client: Client, identifier: Identifier) -> str:
        key = f"{client.url} {identifier.kind}:{identifier.value}"
        abstract = self.cache.get(key)
        if abstract is None:
            abstract = service.abstract(client, identifier)
            self.cache.put(key, abstract)
        return abstract

    def _fill(self, document: Document) -> Document:
        ids = {kind: str(document.meta.get(kind) or "") for kind in ("doi", "pmid")}
        identifiers = [found for kind, value in ids.items() if (found := Identifier.parse(kind, value))]
        failures = {}
        for service, client in self.services:
            for identifier in (identifier for identifier in identifiers if identifier.kind in service.kinds):
                try:
                    abstract = self._ask(service, client, identifier)
                except ServiceError as error:
                    failures[service.name] = f"{service.name}: {error}"
                    continue
                if abstract:
                    self.filled += 1
                    meta = {**document.meta, "abstract": abstract, "abstract_source": service.name}
                    return replace(document, text=join_title(document.title, abstract), sentences=None, meta=meta)
        self.failed += bool(failures)
        reason = "; ".join(failures.values()) or ("no service has an abstract" if identifiers else "no DOI or PMID")
        self.missing.append({"id": document.id, "title": document.title, **ids, "reason": reason})
        return document

    def __call__(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Every document, in order. One that has an abstract is left alone."""
        for document in documents:
            yield document if document.meta["abstract"].strip() else self._fill(document)
