"""The models that ship inside the package."""

from pathlib import Path

FOLDER = Path(__file__).parent.parent / "bundled"


def names() -> list[str]:
    return sorted(config.parent.name for config in FOLDER.glob("*/config.json"))


def resolve(model: str | Path) -> str:
    """The folder of a bundled model's name; anything else, such as "./scifact", is left as it is."""
    return str(FOLDER / model) if isinstance(model, str) and model in names() else str(model)
