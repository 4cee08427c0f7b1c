"""What a cosine means nothing above: that of words, or sentences, that have nothing to do with each other."""

from collections.abc import Callable, Sequence

import numpy as np
import xxhash

from wordkin import __version__
from wordkin.cache import Entry
from wordkin.context.encoding.pieces import Floats, Pieces
from wordkin.context.encoding.pooling import unit
from wordkin.context.encoding.threads import dot_products
from wordkin.context.words import words_in

# Written for this purpose: each on a subject of its own. They give some 30,000 pairs of words.
SENTENCES = (
    "The committee postponed its vote on the new budget until March.",
    "Fry two onions in butter, then add salt and a little cream.",
    "Glaciers carved this valley long before anyone lived here.",
    "My sister never answers her phone on Sundays.",
    "He was sentenced to four years in prison for fraud.",
    "Most spiders have eight eyes but rather poor sight.",
    "Please restart the server after you install the update.",
    "A late goal gave the visitors their first win of the season.",
    "Could you tell me which train goes to the airport?",
    "Her second novel follows three brothers through a civil war.",
    "Patients with high fever should drink water and rest.",
    "Shares fell sharply when the company reported weak sales.",
    "Light from distant galaxies takes billions of years to reach us.",
    "We painted the kitchen yellow and regretted it at once.",
    "The choir sang an old hymn without any accompaniment.",
    "Farmers expect a thin harvest because of the drought.",
    "Every even number can be divided by two.",
    "I wish I had learned to swim as a child.",
    "Roman engineers built roads that are still in use today.",
    "This jacket is too tight across the shoulders.",
    "Strong winds and snow will move north overnight.",
    "Students must hand in their essays before noon.",
    "Nobody laughed, so he quietly changed the subject.",
    "Check the oil and the brakes before a long drive.",
)


def word_cosine(texts: Sequence[Pieces], states: Sequence[Floats]) -> float:
    """The mean cosine of different words in different texts, from the vectors of each text's tokens."""
    vectors, owners, words = [], [], []
    for number, (pieces, tokens) in enumerate(zip(texts, states, strict=True)):
        found = words_in(pieces.text)
        for (word, _), (first, past) in zip(found, pieces.covering([span for _, span in found]), strict=True):
            vectors.append(tokens[first:past].sum(axis=0))
            owners.append(number)
            words.append(word)
    apart = np.logical_and(*(groups[:, None] != groups for groups in map(np.array, (owners, words))))
    directions = unit(np.array(vectors, np.float32, ndmin=2))
    return float(dot_products(directions, directions)[apart].mean(dtype=np.float64)) if apart.any() else float("nan")


def remembered(key: object, work_out: Callable[[], list[float]]) -> list[float]:
    """Baselines are kept between runs, because they take longer than the comparison that they stand beside."""
    entry = Entry("models", xxhash.xxh3_128_hexdigest(repr((key, __version__, SENTENCES)).encode()))
    if kept := entry.read():
        return list(kept[1])
    entry.write({}, figures := work_out())
    return figures
