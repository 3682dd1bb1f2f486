"""What SciARK and AbstRCT share: one origin, and files that give every sentence a role."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from claim_localization.corpora._builder import STRING, CorpusBuilder
from claim_localization.corpora._download import Origin
from claim_localization.corpora._rows import Row, make_row, read_keyed_json
from claim_localization.errors import InputError, reading
from claim_localization.records import ROLES, join_sentences

SPLIT_FILES = {"train": "train.json", "validation": "dev.json", "test": "test.json"}


def origin(folder: str, *patterns: str) -> Origin:
    return Origin.github("afergadis/SciARK", "d6794ccc209a4ee4d277e06489ee05dc8d2f172c", folder, *patterns)


def read_roles(path: Path, domain: str | None = None) -> list[Row]:
    """Rows whose first sentence is the title. Every entry stays a sentence, since even "Abstract" may be labelled.

    Without `domain`, each record names its Sustainable Development Goal.
    """
    rows = []
    for key, paper in read_keyed_json(path).items():
        with reading(f"{path}, record {key}"):
            text, sentences = join_sentences(paper["sentences"])
            roles = [str(label).lower() for label in paper["labels"]]
            if len(roles) != len(sentences):
                raise InputError(f"{len(roles)} labels for {len(sentences)} sentences")
            if unknown := set(roles) - set(ROLES):
                raise InputError(f"unknown label {min(unknown)!r}")
            marked = [replace(span, label=role) for span, role in zip(sentences, roles, strict=True) if role != "none"]
            goal = domain or f"sdg{paper.get('SDG') or paper['sdg']}"
            rows.append(make_row(key, paper["sentences"][0], text, sentences, evidence=marked, domain=goal))
    return rows


class RolesBuilder(CorpusBuilder):
    SHAREABLE = "nothing"
    LICENSE = ("unknown",)
    TERMS = (
        "The repository that these files come from has no licence file: download them, but do not redistribute them."
    )

    def own_features(self) -> dict[str, Any]:
        return {"domain": STRING}
