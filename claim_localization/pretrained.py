"""The public encoders that the package builds on, each pinned to a commit, and loading any model quietly."""

from collections.abc import Iterator
from contextlib import contextmanager

from claim_localization.errors import InputError

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
DEBERTA = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
REVISIONS = {
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MPNET: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    DEBERTA: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
}


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Hides the report on unused heads that loading prints, and turns any failure to load into one line."""
    from safetensors import SafetensorError
    from transformers import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda make, args, options: make(*args, **options | {"disable": True}))
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        # The pipeline factory wraps whole tracebacks in its message, and their last line is the cause.
        lines = str(error).strip().splitlines() or [type(error).__name__]
        cause = lines[-1] if "Traceback" in str(error) else lines[0]
        raise InputError(f"cannot load the model {name} (its first use needs the network): {cause}") from error
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
