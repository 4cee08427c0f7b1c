"""The files of a pretrained model. Only an hf: name ever reaches the network, and only until it is cached."""

import os
import warnings
from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.output import PathLike, expanded

PREFIX = "hf:"


def is_model(name: PathLike) -> bool:
    """Whether this is hf:NAME or a folder, rather than a file."""
    is_folder = os.fspath(name) != "" and os.path.isdir(expanded(name))  # noqa: PTH112 (pathlib refuses long names)
    return os.fspath(name).startswith(PREFIX) or is_folder


def model_file(model: PathLike, *names: str) -> Path:
    """The local path of the first of `names` that the model has. `model` is hf:NAME, hf:NAME@REVISION or a folder."""
    if os.fspath(model).startswith(PREFIX):
        return _fetch(os.fspath(model), names)
    if not is_model(model):
        raise WordkinError(f"{model} is not a folder. Give a model's folder, or its Hugging Face name as hf:NAME.")
    for name in names:
        if (path := expanded(model) / name).is_file():
            return path
    raise WordkinError(f"The folder {model} has no {names[0]}. Give a file, or a folder that save_pretrained wrote.")


def _fetch(model: str, names: tuple[str, ...]) -> Path:
    with warnings.catch_warnings():  # in a notebook, the import asks for widgets that its bar can do without
        warnings.filterwarnings("ignore", "IProgress not found")
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    repository, _, revision = model.removeprefix(PREFIX).partition("@")
    try:
        for name in names:
            if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision or None), str):
                return Path(cached)
        failures = []
        for name in names:
            try:
                return Path(hf_hub_download(repository, name, revision=revision or None))
            except errors.EntryNotFoundError as error:
                failures.append(error)
        # The library raises this one when the hub gave no answer, or refused.
        if any(isinstance(error, errors.LocalEntryNotFoundError) for error in failures):
            raise WordkinError(
                f"Cannot fetch {names[0]} of {model}, and it is not in the cache. "
                "Check the name, the connection to huggingface.co, and that HF_HUB_OFFLINE is not set."
            ) from failures[0]
        raise WordkinError(f"{model} has no {names[0]}. Choose a model that has one.")
    except errors.HFValidationError as error:
        raise WordkinError(f"{model} is not a model's name. Write it as in hf:openai-community/gpt2.") from error
    except errors.GatedRepoError as error:
        raise WordkinError(f"{model} is gated. Accept its terms on huggingface.co, then set HF_TOKEN.") from error
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise WordkinError(f"There is no model {model}. Check the name; for a private one, set HF_TOKEN.") from error
    except WordkinError:
        raise
    except Exception as error:  # the HTTP library, and so its error classes, changes between releases
        raise WordkinError(f"Fetching {model} failed ({str(error).strip():.200}). Try again.") from error
