"""A model, from a folder or by its bundled name."""

import logging
import shutil
from pathlib import Path

from huggingface_hub import ModelCard

from claim_localization.corpora._rows import read_keyed_json
from claim_localization.errors import InputError
from claim_localization.models import bundled
from claim_localization.publishing._target import Target

logger = logging.getLogger(__name__)

REPO_TYPE = "model"
# Weights, configs, tokenizers, the card and the pipeline's module: no pickle, and no data that lies beside them.
_SUFFIXES = (".safetensors", ".json", ".txt", ".model", ".jinja", ".md", ".py")
_USE = """
## Use from the Hub

```python
import claim_localization

pipe = claim_localization.load("{repo}")
```

"""


def _model_folder(source: str) -> Path:
    folder = Path(bundled.resolve(source))
    if not (folder / "config.json").is_file():
        raise InputError(f"{source}: neither a folder with a config.json, nor one of {', '.join(bundled.names())}")
    return folder


def default_name(source: str) -> str:
    name = _model_folder(source).resolve().name
    return f"claim-localization-{name}" if source in bundled.names() else name


def stage(source: str, folder: Path, target: Target) -> None:
    model = _model_folder(source)
    config = read_keyed_json(model / "config.json")
    if "kind" not in config and not any(model.glob("*.safetensors")):  # Some kinds of our own have no weights.
        raise InputError(f"{source}: holds no .safetensors weights, and pickled ones are never uploaded")
    if not config.get("backbone") and (base := config.get("base_model")) and Path(base).is_dir():
        raise InputError(f"{source}: is an adapter for the local folder {base}, which nobody else could load")
    left = []
    for path in sorted(model.iterdir()):
        if path.is_file() and (path.suffix in _SUFFIXES or path.name == "LICENSE") and not path.name.startswith("."):
            shutil.copyfile(path, folder / path.name)
        else:
            left.append(path.name)
    if left:
        logger.warning("%s: leaving out %s", source, ", ".join(left))
    readme = folder / "README.md"
    text = readme.read_text("utf-8-sig") if readme.exists() else f"# {target.repo}\n"
    try:
        card = ModelCard(text if text.startswith("---") else f"---\nlibrary_name: transformers\n---\n{text}")
    except Exception as error:  # The YAML parser's errors, and the card's own.
        raise InputError(f"{model / 'README.md'}: its front matter cannot be read ({error})") from None
    card.data["tags"] = list(dict.fromkeys([*(card.data.get("tags") or ()), "claim-localization"]))
    card.text += _USE.format(repo=target.repo) + target.install_section()
    card.save(readme)
    target.bring_package(folder)
