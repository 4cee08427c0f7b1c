"""Word-in-Context, through the encoder interface."""

import numpy as np
from context_support import DISTILBERT, encoder
from support import SHARED, needs_shared

from wordkin.context.encoding.pooling import unit

LAYER, THRESHOLD = 6, 0.6852  # fitted on the training set by `benchmarks/context.py wic`


@needs_shared
def test_distilbert_tells_senses_apart_on_the_development_set():
    texts, spans = [], []
    for line in (SHARED / "eval/wic/dev/dev.data.txt").read_text("utf-8").splitlines():
        places, *sentences = line.split("\t")[2:]
        for place, text in zip(map(int, places.split("-")), sentences, strict=True):
            end = len(" ".join(text.split(" ")[: place + 1]))
            texts.append(text)
            spans.append((text.rfind(" ", 0, end) + 1, end))
    same = np.array((SHARED / "eval/wic/dev/dev.gold.txt").read_text().split()) == "T"
    vectors = unit(encoder(DISTILBERT).vectors(texts, spans, LAYER))
    assert np.mean(((vectors[::2] * vectors[1::2]).sum(axis=1) >= THRESHOLD) == same) >= 0.63
