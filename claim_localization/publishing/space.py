"""The demo, as a Gradio Space. The files are made here because the wheel holds no `spaces/` folder."""

from importlib.metadata import version
from pathlib import Path

from huggingface_hub import SpaceCardData

from claim_localization.errors import InputError
from claim_localization.publishing._target import Target

REPO_TYPE = "space"
_CARD = """# Claim localization

Shows where a scientific abstract states a claim. It is a tool for screening: the models make mistakes, so read what
they mark.
"""
_APP = """from claim_localization.demo import build_demo

demo = build_demo()

if __name__ == "__main__":
    demo.launch()
"""


def default_name(source: None) -> str:
    return "claim-localization"


def stage(source: None, folder: Path, target: Target) -> None:
    if target.private and not target.package_url:
        raise InputError("a private Space cannot download its own wheel while it is built; give --package-url")
    metadata = SpaceCardData(
        title="Claim localization",
        sdk="gradio",
        sdk_version=version("gradio"),
        python_version="3.11",
        app_file="app.py",
        license="mit",
    )
    (folder / "README.md").write_text(f"---\n{metadata.to_yaml()}\n---\n\n{_CARD}", "utf-8")
    (folder / "app.py").write_text(_APP, "utf-8")
    (folder / "requirements.txt").write_text(target.bring_package(folder) + "\n", "utf-8")
