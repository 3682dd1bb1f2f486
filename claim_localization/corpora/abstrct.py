"""AbstRCT: claim and evidence sentences in abstracts of randomized controlled trials."""

from claim_localization.corpora._builder import configs
from claim_localization.corpora._roles import SPLIT_FILES, RolesBuilder, origin, read_roles
from claim_localization.corpora._rows import Row


class Builder(RolesBuilder):
    TITLE = "AbstRCT"
    DESCRIPTION = (
        "Abstracts of randomized controlled trials, whose sentences are labelled as claim, evidence or neither, "
        "in the sentence-level form that SciARK's authors made. `evidence` holds the labelled sentences."
    )
    HOMEPAGE = "https://gitlab.com/tomaye/abstrct"
    CITATION = """@inproceedings{mayer-etal-2020-transformer,
  title = {Transformer-Based Argument Mining for Healthcare Applications},
  author = {Mayer, Tobias and Cabrio, Elena and Villata, Serena},
  booktitle = {ECAI 2020: 24th European Conference on Artificial Intelligence},
  year = {2020}
}"""
    ORIGIN = origin("dataset/AbstRCT", *(f"AbstRCT_{file}" for file in SPLIT_FILES.values()))
    FOLDERS = ("AbstRCT", "abstrct", "sciark/AbstRCT", "dataset/AbstRCT", "SciARK/dataset/AbstRCT")
    MARKERS = ("AbstRCT_train.json",)
    BUILDER_CONFIGS = configs({"sentences": "One row for each abstract"})

    def read_splits(self) -> dict[str, list[Row]]:
        return {split: read_roles(self.source() / f"AbstRCT_{file}", "rct") for split, file in SPLIT_FILES.items()}
