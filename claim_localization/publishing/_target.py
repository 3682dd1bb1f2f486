"""The repository that is published to, and how its readers get this package."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from claim_localization.errors import InputError
from claim_localization.publishing._wheel import WHEEL_NAME, write_wheel


@dataclass(frozen=True)
class Target:
    repo: str
    repo_type: str
    private: bool = False
    package_url: str | None = None

    def __post_init__(self) -> None:
        if self.package_url is None:
            return
        url = urlsplit(self.package_url)
        if not (url.scheme and url.netloc) or self.package_url.split() != [self.package_url]:
            raise InputError("--package-url must be the URL of a wheel, or a git+https:// URL")
        if url.password or (url.username and "ssh" not in url.scheme):
            raise InputError("--package-url holds credentials, which would be published with it")

    def bring_package(self, folder: Path) -> str:
        """Put the wheel in `folder`, unless the user named a URL. Returns the line for a requirements.txt."""
        if self.package_url is None:
            write_wheel(folder)
        prefix = "" if self.repo_type == "model" else f"{self.repo_type}s/"
        own_url = f"https://huggingface.co/{prefix}{self.repo}/resolve/main/{WHEEL_NAME}"
        return f"claim-localization @ {self.package_url or own_url}"

    def install_section(self) -> str:
        """The part of a card that says how to install the package."""
        if self.package_url:
            commands = f"pip install {shlex.quote(f'claim-localization @ {self.package_url}')}"
        else:  # `hf` is logged in, so unlike a URL this also works for a private repository.
            commands = f"hf download {self.repo} {WHEEL_NAME} --repo-type {self.repo_type} --local-dir .\n"
            commands += f"pip install ./{WHEEL_NAME}"
        return f"## Install\n\nThis needs the `claim-localization` package.\n\n```sh\n{commands}\n```\n"
