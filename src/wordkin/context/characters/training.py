"""Training the character transformer on a text's first nine tenths, and scoring it on the last."""

import hashlib
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordkin.context.characters.model import (
    WINDOW,
    CharacterInfo,
    CharacterModel,
    Recipe,
    TrainingText,
    character_ids,
    parameter_count,
)
from wordkin.context.characters.seen import fingerprints
from wordkin.context.encoding.extra import torch_device
from wordkin.errors import WordkinError
from wordkin.machine import usable_threads
from wordkin.output import PathLike, check_output
from wordkin.progress import Reporter, silent
from wordkin.table.queries import at_least_one
from wordkin.text.decoding import utf8
from wordkin.text.reading import Reading, Text, files_of, read_items

FEWEST_CHARACTERS, MOST_CHARACTERS = 2_000, 200_000_000
MOST_UPDATES, LARGEST_BATCH = 10_000_000, 1_024


def charlm(
    corpus: Text,
    output: PathLike | None = None,
    *,
    updates: int = 1500,
    batch: int = 2,
    rate: float = 0.0012,
    seed: int = 1,
    threads: int = 1,
    device: str = "cpu",
    field: str | None = None,
    encoding: str = "utf-8",
    progress: Reporter = silent,
) -> CharacterModel:
    """Train a small transformer to predict the next character. The last tenth of the text is held out.

    Another number of `threads` may round differently, and so give another model.
    """
    recipe = _recipe(updates, batch, rate, seed)
    files = files_of(corpus)
    if output is not None:
        check_output(output, files)
    place, threads = torch_device(device), usable_threads(threads)
    from wordkin.context.characters import fitting

    text = _whole_text(corpus, Reading(field=field, encoding=encoding, unit="line"))
    digest = hashlib.sha256(utf8(text)).hexdigest()
    alphabet = "".join(sorted(set(text)))
    ids = character_ids(text, alphabet)
    cut = len(ids) * 9 // 10
    scored = _scored_windows(ids[cut - 1 :])
    with fitting.using_threads(threads):
        weights, training_loss = fitting.fit(ids[:cut], len(alphabet), recipe, place, progress)
        validation_loss = fitting.mean_loss(weights, scored, progress)
    info = CharacterInfo(
        alphabet=alphabet,
        parameters=parameter_count(len(alphabet)),
        text=TrainingText(tuple(Path(str(file)).name for file in files), len(text), cut, digest),
        recipe=recipe,
        training_loss=training_loss,
        validation_loss=validation_loss,
        bigram_loss=_bigram_loss(ids[:cut], scored, len(alphabet)),
        validated_characters=sum(windows[:, 1:].size for windows in scored),
    )
    lines = text[: text.index("\n", cut - 1)].split("\n")  # the line that is cut counts as seen
    seen = np.unique(fingerprints(lines))
    model = CharacterModel(info, {name: values.cpu().numpy() for name, values in weights.items()}, seen)
    if output is not None:
        model.save(output)
    return model


def _recipe(updates: int, batch: int, rate: float, seed: int) -> Recipe:
    for name, value, most in (("--updates", updates, MOST_UPDATES), ("--batch", batch, LARGEST_BATCH)):
        if at_least_one(value, name) > most:
            raise WordkinError(f"{name} must be at most {most:,}, not {value:,}.")
    if not 0 < rate <= 1:
        raise WordkinError(f"--rate must be above 0 and at most 1, not {rate!r}.")
    if not isinstance(seed, int) or not 0 <= seed < 2**63:
        raise WordkinError(f"--seed must be a whole number from 0 to {2**63 - 1}, not {seed!r}.")
    return Recipe(updates=int(updates), batch=int(batch), rate=float(rate), seed=seed)


def _whole_text(corpus: Text, reading: Reading) -> str:
    blocks, size = [], 0
    for item in read_items(corpus, reading):
        if not isinstance(item, str):
            raise WordkinError("A character model learns from text, not from lists of tokens. Pass strings or paths.")
        if (size := size + len(item)) > MOST_CHARACTERS:
            raise WordkinError(f"The character model takes up to {MOST_CHARACTERS:,} characters. Give it a part.")
        blocks.append(item)
    text = "".join(blocks).strip("\n") + "\n"
    if len(text) < FEWEST_CHARACTERS:
        raise WordkinError(
            f"The text has {len(text) - 1:,} characters, and training needs {FEWEST_CHARACTERS:,} or more. Add text."
        )
    return text


def _scored_windows(ids: NDArray[np.int32], most: int = 1_024) -> list[NDArray[np.int32]]:
    """Batches of windows that predict each character once; of a long text, 131,072 characters spread over it."""
    whole = np.lib.stride_tricks.sliding_window_view(ids, WINDOW + 1)[::WINDOW]
    rest = ids[len(whole) * WINDOW :]
    whole = whole[:: math.ceil(len(whole) / most)]
    return [whole[start : start + 8] for start in range(0, len(whole), 8)] + [rest[None]] * (len(rest) > 1)


def _bigram_loss(ids: NDArray[np.int32], scored: list[NDArray[np.int32]], characters: int) -> float:
    """With add-one smoothing."""
    pairs = np.sort(ids[:-1].astype(np.int64) * characters + ids[1:])
    first = np.concatenate([windows[:, :-1].ravel() for windows in scored]).astype(np.int64)
    asked = first * characters + np.concatenate([windows[:, 1:].ravel() for windows in scored])
    together = np.searchsorted(pairs, asked, "right") - np.searchsorted(pairs, asked)
    return float(-np.log((together + 1) / (np.bincount(ids[:-1], minlength=characters)[first] + characters)).mean())
