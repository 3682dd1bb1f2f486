"""The models that ship inside the package."""

from pathlib import Path

FOLDER = Path(__file__).parent.parent / "bundled"
# What the default pipeline asks for each question. The two shares of a vote were chosen on validation data.
DEFAULTS = {
    "roles": {"claims": 0.65, "claims-small": 0.35},
    "verdict": {"scifact": 1.0},
    "hypotheses": {"hypotheses": 1.0},
}


def names() -> list[str]:
    return sorted(config.parent.name for config in FOLDER.glob("*/config.json"))


def resolve(model: str | Path) -> str:
    """The folder of a bundled model's name; anything else, such as "./scifact", is left as it is."""
    return str(FOLDER / model) if isinstance(model, str) and model in names() else str(model)
