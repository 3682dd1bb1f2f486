"""The model card that training writes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from huggingface_hub import ModelCardData

from claim_localization.models.config import ClaimConfig
from claim_localization.train.settings import Recipe

_USES = {
    "labels": ("Says which of its labels a text has, and marks the words that carry each.", "pipe(abstract)"),
    "pairs": ("Judges a claim against a text, and marks the evidence.", "pipe(abstract, claim=claim)"),
    "sentences": ("Labels each sentence of an abstract as claim, evidence or neither.", "pipe(abstract)"),
}


def text(
    config: ClaimConfig, recipe: Recipe, sizes: tuple[int, int], sources: Sequence[str], scores: Mapping[str, float]
) -> str:
    local = Path(recipe.encoder).is_dir()
    settings = asdict(recipe) | {"encoder": Path(recipe.encoder).name if local else recipe.encoder}
    settings |= {"revision": config.base_revision, "learning_rate": recipe.rate}
    header = ModelCardData(
        library_name="transformers", tags=["claim-localization"], base_model=None if local else recipe.encoder
    )
    about, call = _USES[recipe.kind]
    table = [
        "| Validation score | Value |",
        "|---|---|",
        *(f"| {name} | {value:.3f} |" for name, value in scores.items()),
    ]
    lines = [
        f"---\n{header.to_yaml()}\n---",
        "# A claim localization model",
        about,
        "\n```python\nimport claim_localization\nfrom transformers import pipeline\n",
        f'pipe = pipeline("claim-localization", model="THIS FOLDER OR REPOSITORY")\n{call}\n```\n',
        f"Labels: {', '.join(config.id2label.values())}.\n",
        "## Data",
        f"{sizes[0]:,} training and {sizes[1]:,} validation records.\n",
        *(f"- {source}" for source in sources),
        "\n## Scores",
        *(table if scores else ["There was no validation data."]),
        "\n## Limits",
        "Any validation data chose the epoch and the thresholds, so scores on it flatter the model. It will do "
        "worse on texts unlike its training data. Use it to screen papers, not to judge them.",
        "\n## Settings",
        ", ".join(f"`{name}={value}`" for name, value in settings.items()),
    ]
    return "\n".join(lines) + "\n"
