"""A metric, as the Space that `evaluate.load("NAMESPACE/NAME")` looks for. It is static: a page that shows the card."""

from pathlib import Path

from huggingface_hub import SpaceCardData

from claim_localization import rendering
from claim_localization.hub_metrics import _folder, metric_path
from claim_localization.publishing._target import Target

REPO_TYPE = "space"


def default_name(source: str) -> str:
    return Path(metric_path(source)).stem


def stage(source: str, folder: Path, target: Target) -> None:
    # `evaluate.load` looks for a script named after the repository.
    (folder / f"{target.repo.rpartition('/')[2]}.py").write_text(_folder.script(source), "utf-8")
    (folder / "requirements.txt").write_text(target.bring_package(folder) + "\n", "utf-8")
    card = f"{_folder.card(source, target.repo)}\n{target.install_section()}"
    metadata = SpaceCardData(title=source, sdk="static", license="mit", tags=["evaluate", "metric"])
    (folder / "README.md").write_text(f"---\n{metadata.to_yaml()}\n---\n\n{card}", "utf-8")
    (folder / "index.html").write_text(rendering.render("metric_card.html", name=source, card=card), "utf-8")
