"""Stages a repository's files, then uploads them or leaves them in a folder."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import HfApi, RepoCard
from huggingface_hub.errors import HFValidationError, LocalTokenNotFoundError
from huggingface_hub.utils import validate_repo_id

from claim_localization import registry
from claim_localization.errors import InputError
from claim_localization.files import atomic
from claim_localization.publishing._target import Target

logger = logging.getLogger(__name__)

PLACEHOLDER = "YOUR-NAMESPACE"
# Files whose names change with their contents or version, so that an upload would otherwise leave the old ones.
_SUPERSEDED = ["claim_localization-*.whl", "*/*-????????????????.parquet"]


@contextmanager
def _talking_to_hub(repo: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except LocalTokenNotFoundError:
        raise InputError("not logged in to the Hugging Face Hub: run `hf auth login`, or set HF_TOKEN") from None
    except Exception as error:  # Network errors are those of the Hub's HTTP library, which changes between versions.
        raise InputError(f"{repo}: the Hub failed with {type(error).__name__}: {error}") from error


def _upload(api: HfApi, folder: Path, target: Target) -> str:
    where: dict[str, Any] = {"repo_id": target.repo, "repo_type": target.repo_type}
    sdk = RepoCard.load(folder / "README.md").data.get("sdk")
    url = api.create_repo(**where, private=target.private, exist_ok=True, space_sdk=sdk)
    # Creating leaves an existing repository's visibility as it is.
    if target.private and not api.repo_info(**where).private:
        raise InputError(f"{target.repo}: exists and is public; make it private, or choose another --repo")
    api.upload_folder(**where, folder_path=folder, delete_patterns=_SUPERSEDED)
    return str(url)


def publish(
    kind: str,
    source: str | None = None,
    *,
    repo: str | None = None,
    private: bool = False,
    package_url: str | None = None,
    dry_run: Path | None = None,
    **options: Any,
) -> str:
    """Returns the repository's address, or the folder of a dry run, which never contacts the Hub."""
    module = registry.module("publishing", kind, "kind")
    repo = repo or module.default_name(source)
    try:
        validate_repo_id(repo)
    except HFValidationError as error:
        raise InputError(f"{error} Give another --repo.") from None
    if dry_run is not None:
        if dry_run.exists() and (not dry_run.is_dir() or any(dry_run.iterdir())):
            raise InputError(f"{dry_run}: exists; give a new or empty folder")
        target = Target(repo if "/" in repo else f"{PLACEHOLDER}/{repo}", module.REPO_TYPE, private, package_url)
        with atomic(dry_run) as draft:
            draft.mkdir()
            module.stage(source, draft, target, **options)
        if "/" not in repo:
            logger.info("A dry run writes your namespace as %s; --repo NAMESPACE/NAME fills it in", PLACEHOLDER)
        return str(dry_run)
    api = HfApi()
    with _talking_to_hub(repo):
        user = api.whoami()["name"]  # Also checks the token, before anything slow.
    target = Target(repo if "/" in repo else f"{user}/{repo}", module.REPO_TYPE, private, package_url)
    with TemporaryDirectory() as folder:
        module.stage(source, Path(folder), target, **options)
        with _talking_to_hub(target.repo):
            return _upload(api, Path(folder), target)
