"""The character transformer, and word arithmetic put to any model."""

import time
from typing import Any

import wordkin
from wordkin.cli.options import (
    CORPORA,
    DEVICE,
    JSON,
    READING_LINES,
    READING_TEXT,
    argument,
    command,
    option,
    output,
    top,
)
from wordkin.cli.terminal import progress_display, say, show
from wordkin.text.paths import find_sources


@command(
    CORPORA,
    output("MODEL", "The file to write, such as plays.charlm."),
    option("--updates", "How many steps to take.", default=1500),
    option("--batch", "Each step reads this many times 128 characters.", default=2),
    option("--rate", "The peak learning rate.", default=0.0012),
    option("--seed", "Another seed gives another, equally good, model.", default=1),
    option("--threads", "More help with a large batch, and may change the rounding.", default=1),
    DEVICE,
    *READING_TEXT,
    JSON,
)
def charlm(corpora: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Train a small transformer to predict the next character. The last tenth of the text is held out."""
    started = time.perf_counter()
    with progress_display() as report:
        model = wordkin.charlm(find_sources(corpora), progress=report, **options)
    show(model.info, as_json)
    say(f"Wrote {options['output']} in {time.perf_counter() - started:.1f} s.")


@command(
    argument("models", "MODEL...", "Character models, vector files, models' folders or hf:NAME."),
    argument("corpus", "CORPUS", "A text file, folder or quoted glob to take the words' contexts from."),
    argument("expression", "EXPRESSION", 'Such as "king - man + woman".'),
    option("--expect", "The answer to look for.", metavar="WORD", required=True),
    option("--candidates", "How many frequent words the answer is chosen from.", default=1000),
    option("--contexts", "The most occurrences of each word to average.", default=20),
    top(),
    option("--seed", "Draws the occurrences.", default=1),
    DEVICE,
    *READING_LINES,
    JSON,
)
def probe(models: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Try word arithmetic at every layer of every model, on held-out text, and show every result."""
    with progress_display() as report:
        result = wordkin.probe(list(models), progress=report, **options)
    show(result, as_json)
