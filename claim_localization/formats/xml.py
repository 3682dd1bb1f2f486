"""PubMed's XML, and the XML that EndNote and Mendeley save. Entities are never expanded."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from claim_localization.errors import InputError
from claim_localization.formats._fields import COLUMNS, Record
from claim_localization.formats._source import Source

ORDER = 20
READS = (".xml",)
NAMES = {role: names for role, names in COLUMNS.items() if role not in ("text", "claim")}

# For each field, its paths below a record, best first. None reaches into the reference list, which has DOIs too.
_PUBMED = {
    "pmid": "*/PMID",
    "title": "*/Article/ArticleTitle */ArticleTitle */Book/BookTitle */Article/VernacularTitle",
    "doi": "*/ArticleIdList/ArticleId[@IdType='doi'] */Article/ELocationID[@EIdType='doi']",
    "journal": "*/Article/Journal/Title",
    "year": ".//PubDate/Year .//PubDate/MedlineDate",
    "volume": ".//JournalIssue/Volume",
    "issue": ".//JournalIssue/Issue",
    "pages": ".//MedlinePgn",
    "keywords": "*/KeywordList/Keyword",
    "mesh": ".//MeshHeading/DescriptorName",
    "publication type": ".//PublicationType",
    "language": ".//Language",
}
_ENDNOTE = {
    "id": "rec-number",
    "title": "titles/title",
    "abstract": "abstract",
    "doi": "electronic-resource-num",
    "authors": "contributors/authors/author",
    "journal": "periodical/full-title titles/secondary-title",
    "year": "dates/year",
    "volume": "volume",
    "issue": "number issue",
    "pages": "pages",
    "keywords": "keywords/keyword",
    "url": "urls/*/url",
    "notes": "notes",
    "accession number": "accession-num",
}


def sniff(source: Source) -> bool:
    return re.match(r"\s*<(\?xml|!DOCTYPE|html\b|xml>|records>|Pubmed(Book)?Article)", source.head, re.I) is not None


def _text(element: Element) -> str:
    # Pretty-printers put a subscript on a line of its own, which would part it from its symbol.
    for parent in element.iter():
        for before, child in zip([None, *parent], parent, strict=False):
            holder, side = (parent, "text") if before is None else (before, "tail")
            text = getattr(holder, side) or ""
            if child.tag in ("sub", "sup") and "\n" in text[len(text.rstrip()) :]:
                setattr(holder, side, text.rstrip())
    return " ".join("".join(element.itertext()).split())


def _found(record: Element, paths: dict[str, str]) -> Iterator[tuple[str, str]]:
    for name, choices in paths.items():
        texts = ([text for element in record.iterfind(path) if (text := _text(element))] for path in choices.split())
        yield from ((name, text) for text in next(filter(None, texts), []))


def _pubmed(article: Element) -> Iterator[tuple[str, str]]:
    yield from _found(article, _PUBMED)
    sections = []
    for section in article.findall(".//Abstract/AbstractText") or article.findall(".//OtherAbstract[1]/AbstractText"):
        label = section.get("Label", "")
        sections.append(f"{label}: {_text(section)}" if label not in ("", "UNLABELLED") else _text(section))
    yield "abstract", " ".join(sections)
    for author in article.iterfind(".//AuthorList/Author"):
        parts = (author.findtext(tag, "").strip() for tag in ("LastName", "ForeName", "CollectiveName"))
        yield "authors", ", ".join(filter(None, parts))


def read(source: Source) -> Iterator[Record]:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    parents: list[Element] = []
    count = 0
    with source.open() as file:
        file.read(source.head.index("<") + (source.magic[:3] == b"\xef\xbb\xbf"))  # Nothing may precede `<?xml`.
        try:
            for event, element in iterparse(file, events=("start", "end")):
                if event == "start":
                    parents.append(element)
                    continue
                parents.pop()
                if element.tag in ("PubmedArticle", "PubmedBookArticle"):
                    fields = list(_pubmed(element))
                elif element.tag == "record" and element.find("titles") is not None:
                    fields = list(_found(element, _ENDNOTE))
                else:
                    continue
                count += 1
                yield Record(f"record {count}", fields, "xml", NAMES)
                if parents:
                    parents[-1].remove(element)
        except DefusedXmlException:
            raise InputError(f"{source.name}: declares XML entities, which are never expanded") from None
        except ParseError as error:
            source.warn(f"record {count + 1}", f"not well-formed XML, so nothing after it can be read: {error}")
    if not count:
        source.warn("top", "neither PubMed nor EndNote XML")
