"""How each service is asked for one abstract."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote

from claim_localization.errors import InputError
from claim_localization.fetch.client import Client, ServiceError
from claim_localization.formats import clean_markup

_SHAPES = {"doi": re.compile(r"10\.[\d.]+/(?!(?:.*/)?\.\.?(?:/|$))\S{1,300}"), "pmid": re.compile(r"[0-9]{1,9}")}


@dataclass(frozen=True)
class Identifier:
    kind: str
    value: str

    @classmethod
    def parse(cls, kind: str, value: str) -> Self | None:
        """None for what is no DOI or PMID. That includes one with `/../`, which a URL would resolve to another path."""
        value = value.strip().lower()
        return cls(kind, value) if _SHAPES[kind].fullmatch(value) and value.isprintable() else None


def _europe_pmc(client: Client, identifier: Identifier) -> str | None:
    quoted = re.sub(r'["\\]', r"\\\g<0>", identifier.value)
    query = f'DOI:"{quoted}"' if identifier.kind == "doi" else f"EXT_ID:{identifier.value} AND SRC:MED"
    answer = client.get("/search", {"query": query, "resultType": "core", "format": "json"})
    # It is a search, so it may also return papers that were not asked for.
    found = (hit for hit in answer["resultList"]["result"] if hit.get(identifier.kind, "").lower() == identifier.value)
    return next((hit["abstractText"] for hit in found if hit.get("abstractText")), None)


def _openalex(client: Client, identifier: Identifier) -> str | None:
    work = client.get(f"/works/{identifier.kind}:{quote(identifier.value)}", {"select": "id,abstract_inverted_index"})
    index = (work and work["abstract_inverted_index"]) or {}
    return " ".join(word for _, word in sorted((at, word) for word, places in index.items() for at in places))


def _crossref(client: Client, identifier: Identifier) -> str | None:
    work = client.get(f"/works/{quote(identifier.value)}", {})
    return work and work["message"].get("abstract")


@dataclass(frozen=True)
class Service:
    name: str
    url: str
    kinds: tuple[str, ...]
    requests_a_second: int
    look_up: Callable[[Client, Identifier], str | None]

    def abstract(self, client: Client, identifier: Identifier) -> str:
        """Plain text, or "" if the service has none."""
        try:
            return clean_markup(self.look_up(client, identifier) or "")
        except (KeyError, TypeError, AttributeError):
            raise ServiceError("an answer in an unknown shape") from None


# In the order of their texts' quality: OpenAlex keeps no headings, and Crossref has the fewest abstracts.
SERVICES = {
    service.name: service
    for service in (
        Service("europepmc", "https://www.ebi.ac.uk/europepmc/webservices/rest", ("doi", "pmid"), 5, _europe_pmc),
        Service("openalex", "https://api.openalex.org", ("doi", "pmid"), 5, _openalex),
        Service("crossref", "https://api.crossref.org", ("doi",), 5, _crossref),
    )
}


def connect(choices: Sequence[str], email: str | None, timeout: float) -> list[tuple[Service, Client]]:
    """A client for each choice: a service's name, or NAME=URL for a mirror. No choice means all."""
    connected = []
    for choice in choices or SERVICES:
        name, _, url = choice.partition("=")
        if name not in SERVICES:
            raise InputError(f"unknown service {name!r}; choose from {', '.join(SERVICES)}")
        if url and not re.match(r"https?://[^/\s]", url):
            raise InputError(f"the address of {name} must start with https:// or http://")
        service = SERVICES[name]
        params = {"email" if name == "europepmc" else "mailto": email}
        if name == "openalex":
            params["api_key"] = os.environ.get("OPENALEX_API_KEY")
        client = Client(name, (url or service.url).rstrip("/"), 1 / service.requests_a_second, timeout, params)
        connected.append((service, client))
    return connected
