"""A format-1 file with phrases, n-grams, a holdout and a second text. Every later release must open it whole."""

import pytest
from support import DATA

import wordkin

PATH = DATA / "format-1-continued.wordkin"


def test_it_opens_whole():
    table = wordkin.load(PATH)
    assert table.phrases == ("new_york",)
    assert table.words[-1] == "fox"
    assert (table.origin.growth.words_added, len(table.origin.holdout_losses)) == (1, 20)
    assert table["New York"].tolist() == pytest.approx([0.32255, 1.07833, -0.00309, 1.31777], abs=1e-5)
    assert table["foxes"].tolist() == pytest.approx([0.70444, -0.09957, 0.27147, -0.07206], abs=1e-5)


def test_it_can_be_trained_further():
    with pytest.warns(wordkin.WordkinWarning, match="Added 1 word: elk"):
        table = wordkin.train(["red new york elk runs"] * 50, from_model=PATH, epochs=5)
    assert table.words[-1] == "elk"
    assert len(table.origin.growth.earlier_digests) == 2
