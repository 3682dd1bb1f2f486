"""SciARK: claim and evidence sentences in abstracts on six Sustainable Development Goals (SDGs)."""

import hashlib

from claim_localization.corpora._builder import configs
from claim_localization.corpora._roles import SPLIT_FILES, RolesBuilder, origin, read_roles
from claim_localization.corpora._rows import Row

GOALS = (3, 5, 7, 10, 12, 13)
VALIDATION_SHARE = 0.2  # As in the folds: 180 of 900.


class Builder(RolesBuilder):
    TITLE = "SciARK"
    DESCRIPTION = (
        "1,000 abstracts on six Sustainable Development Goals (SDGs), whose sentences are labelled as claim, "
        "evidence or neither. `evidence` holds the labelled sentences, and `domain` the goal."
    )
    HOMEPAGE = "https://github.com/afergadis/SciARK"
    CITATION = """@inproceedings{fergadis-etal-2021-argumentation,
  title = {Argumentation Mining in Scientific Literature for Sustainable Development},
  author = {Fergadis, Aris and Pappas, Dimitris and Karamolegkou, Antonia and Papageorgiou, Haris},
  booktitle = {Proceedings of the 8th Workshop on Argument Mining},
  year = {2021}
}"""
    ORIGIN = origin("dataset", "SciARK.json", "folds/fold*/*.json")
    FOLDERS = ("sciark", "SciARK", "dataset", "SciARK/dataset")
    MARKERS = ("SciARK.json", "folds")
    BUILDER_CONFIGS = configs(
        {f"fold{fold}": f"Fold {fold} of the authors' ten" for fold in range(1, 11)}
        | {f"leave_out_sdg{goal}": f"Tests on SDG {goal}; trains and validates on the other five" for goal in GOALS}
    )

    def has_files(self) -> bool:
        name = self.config.name
        return (self.source() / (f"folds/{name}" if name.startswith("fold") else "SciARK.json")).exists()

    def read_splits(self) -> dict[str, list[Row]]:
        name = self.config.name
        if name.startswith("fold"):
            return {split: read_roles(self.source() / "folds" / name / file) for split, file in SPLIT_FILES.items()}
        rows, domain = read_roles(self.source() / "SciARK.json"), name.removeprefix("leave_out_")
        rest = [row for row in rows if row["domain"] != domain]
        # A hash of the id shuffles alike on every machine, whatever the order of the file.
        rest.sort(key=lambda row: hashlib.sha256(row["id"].encode()).digest())
        cut = round(VALIDATION_SHARE * len(rest))
        return {"train": rest[cut:], "validation": rest[:cut], "test": [row for row in rows if row["domain"] == domain]}
