"""The command that keeps an encoded corpus."""

from typing import Any

import wordkin
from wordkin.cli.options import CLUSTER, CORPORA, JSON, READING_WORDS, command, option, output
from wordkin.cli.terminal import progress_display, show
from wordkin.text.paths import find_sources


@command(
    CORPORA,
    output("FILE", "Such as news.corpus."),
    option("--document", "Keep this field too, for train's --document.", metavar="FIELD", default="auto"),
    CLUSTER,
    *READING_WORDS,
    JSON,
)
def encode(corpora: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Read a large text once, into a file that train takes in its place."""
    with progress_display() as report:
        result = wordkin.encode(find_sources(corpora), progress=report, **options)
    show(result, as_json)
