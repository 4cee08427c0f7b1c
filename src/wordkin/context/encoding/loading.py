"""Opening a transformer. No code of the model's is run, and nothing is unpickled."""

import os

from wordkin.context.characters.model import CharacterModel, is_character_model, load_character_model
from wordkin.context.encoding.encoder import Encoder
from wordkin.context.encoding.extra import has_bfloat16, torch_device
from wordkin.errors import WordkinError
from wordkin.hub import is_model
from wordkin.output import PathLike

PRECISIONS = ("auto", "float32", "bfloat16")
Model = Encoder | CharacterModel | PathLike


def load_encoder(model: PathLike, *, device: str = "cpu", precision: str = "auto") -> Encoder:
    """Open hf:NAME, or a model's folder or file.

    `precision` is that of bulk work: auto is bfloat16 where the device has it. Single calls always use float32.
    """
    if precision not in PRECISIONS:
        raise WordkinError(f"--precision must be one of {', '.join(PRECISIONS)}, not {precision!r}.")
    if not is_encoder(model):
        raise WordkinError(
            f"{model} is {'not a transformer' if os.path.exists(model) else 'no file or folder'}. "  # noqa: PTH110
            "Give a model's folder, or its name, as in hf:distilbert/distilbert-base-uncased."
        )
    if is_character_model(model):
        return load_character_model(model).encoder(os.fspath(model), device)
    place = torch_device(device)
    from wordkin.context.pretrained.reading import read_pretrained

    encoder = read_pretrained(os.fspath(model), place)
    encoder.bfloat16 = has_bfloat16(place) if precision == "auto" else precision == "bfloat16"
    return encoder


def is_encoder(model: PathLike) -> bool:
    """Whether this names a transformer, rather than a static table. It needs no torch."""
    return is_model(model) or is_character_model(model)


def as_encoder(model: Model) -> Encoder:
    if isinstance(model, CharacterModel):
        return model.encoder()
    if not isinstance(model, Encoder | str | os.PathLike):
        raise WordkinError(f"This needs a transformer or its name, not a {type(model).__name__}.")
    return model if isinstance(model, Encoder) else load_encoder(model)
