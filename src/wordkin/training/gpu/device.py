"""Whether a GPU can train, and what to tell the user when it cannot."""

import contextlib
import importlib
import subprocess
from collections.abc import Iterator

from wordkin.errors import WordkinError

_OLDEST = (8, 0)  # the compute capability that Triton needs
_INSTEAD = "Without --device, wordkin trains on the processor."


def check_device(name: str, cluster: str | None = None) -> None:
    if name == "cpu":
        return
    if cluster is not None:
        raise WordkinError("A cluster trains on its processors. Leave out --cluster or --device.")
    try:
        torch = importlib.import_module("torch")
        importlib.import_module("triton")
    except ImportError as error:
        raise WordkinError(
            f'--device {name} needs PyTorch and Triton ({error}). On Linux: pip install "wordkin[cuda]". {_INSTEAD}'
        ) from error
    if torch.version.cuda is None:
        raise WordkinError(
            f"--device {name} needs an NVIDIA GPU and a CUDA build of PyTorch, and {torch.__version__} is not one. "
            + _INSTEAD
        )
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if int(name.partition(":")[2] or 0) >= count:
        found = f"only cuda:0 to cuda:{count - 1}" if count else "none; see what nvidia-smi says"
        raise WordkinError(f"--device {name} asks for an NVIDIA GPU, and PyTorch finds {found}. {_INSTEAD}")
    if torch.cuda.get_device_capability(name) < _OLDEST:
        raise WordkinError(
            f"The {torch.cuda.get_device_name(name)} is too old: training needs a GPU from Ampere (2020) on. {_INSTEAD}"
        )


@contextlib.contextmanager
def explaining_failures(size: float) -> Iterator[None]:
    """Around the set-up of a table that takes about `size` bytes on the GPU."""
    import torch
    from triton.runtime.errors import OutOfResources

    try:
        yield
    except torch.OutOfMemoryError as error:
        raise WordkinError(
            f"Training needs at least {size / 1e9:,.1f} GB on the GPU, which has less free. "
            f"Lower --dim, or raise --min-count. {_INSTEAD}"
        ) from error
    except OutOfResources as error:
        raise WordkinError(f"This GPU's {error.name} is too small for such long vectors. Lower --dim.") from error
    except subprocess.CalledProcessError as error:
        raise WordkinError(
            f"Triton cannot build its launcher. Install Python's headers, such as Debian's python3-dev. {_INSTEAD}"
        ) from error
    except RuntimeError as error:  # such as no C compiler
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise WordkinError(f"The GPU cannot start training: {reason}. {_INSTEAD}") from error
