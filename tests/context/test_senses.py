"""A word's senses, nearest uses and cosine by layer."""

import functools
import json

import numpy as np
import pytest
from context_support import DISTILBERT, DISTILGPT2, MINILM, encoder, invoke

import wordkin
from wordkin.context.meanings.grouping import group_uses

SPORT = [
    "The shortstop made a diving play to end the inning.",
    "A double play got the pitcher out of trouble.",
    "The runner was out on a close play at second base.",
    "On the next play the quarterback threw a touchdown.",
    "The umpire reviewed the play at the plate.",
]
THEATRE = [
    "Her new play opens in London next month.",
    "He wrote a play in three acts about his father.",
    "Critics praised the play and its young actors.",
    "The play was first staged at the Globe.",
    "Hamlet is the longest play that Shakespeare wrote.",
    "The theatre revived an old play by Chekhov.",
]
BASEBALL = "The catcher made a spectacular play on the grounder."
BROADWAY = "She signed to do a Broadway play."


@functools.cache
def play():
    return wordkin.senses(encoder(DISTILBERT), "play", [*SPORT, "They played a replay.", *THEATRE])


def test_sport_and_theatre_are_two_senses():
    result = play()
    assert [use.sense for use in result.uses] == [2] * 5 + [1] * 6
    assert [sense.share for sense in result.senses] == [6 / 11, 5 / 11]
    assert all(use.sentence in THEATRE for use in result.senses[0].typical)
    assert all(sense.within > sense.between > result.baseline for sense in result.senses)
    cosines = result.vectors[:5] @ result.vectors.T
    assert result.senses[1].within == pytest.approx((cosines[:, :5].sum() - 5) / 20, abs=1e-5)
    assert result.senses[1].between == pytest.approx(cosines[:, 5:].mean(), abs=1e-5)
    assert "plays" in [hit.word for hit in result.static_neighbours]


def test_one_sense_is_one():
    assert len(wordkin.senses(encoder(DISTILBERT), "play", THEATRE).senses) == 1


def test_each_sentence_finds_its_own_kind():
    result = play().with_sentences([BASEBALL, BROADWAY], k=3)
    for given, kind, sense in zip(result.given, (SPORT, THEATRE), (2, 1), strict=True):
        assert [use.sentence in kind for use in given.nearest] == [True] * 3
        assert (given.sense, given.pieces) == (sense, ("play",))
    assert [row.layer for row in result.layers] == list(range(7))
    assert result.layers[0].cosine > result.layers[-1].cosine
    assert json.loads(result.to_json())["layers"][3]["baseline"] == encoder(DISTILBERT).baselines[3]


@pytest.mark.filterwarnings("ignore:.*sees only what comes before")
def test_brackets_choose_the_second_bank(monkeypatch):
    arguments = "senses", f"hf:{DISTILGPT2}", "bank", "-s", "[bank] by the bank", "-s", "bank by the [bank]"
    first, second = json.loads(invoke(monkeypatch, *arguments, "--json"))["given"]
    assert (first["pieces"], second["pieces"], second["span"]) == (["bank"], ["Ġbank"], [12, 16])
    assert "pieces: Ġbank" in invoke(monkeypatch, *arguments)


def test_forms_phrases_samples_and_places(tmp_path, monkeypatch, shakespeare):
    (tmp_path / "text.txt").write_text("Nothing.\n\nThe King spoke. Two kings met a viking.\n" + "A king died.\n" * 30)
    shown = invoke(monkeypatch, "senses", f"hf:{MINILM}", "king,kings", tmp_path / "text.txt", "--count", 2)
    assert "2 senses in 32 uses" in shown
    assert "text.txt, line 3  Two [kings] met a viking." in shown
    sample = wordkin.senses(encoder(MINILM), "king", tmp_path / "text.txt", uses=5, table=shakespeare)
    assert (sample.found, len(sample.uses), len(sample.senses)) == (31, 5, 1)
    assert max(use.line for use in sample.uses) > 8
    assert sample.static_neighbours == shakespeare.nearest("king").hits
    (use,) = wordkin.senses(encoder(MINILM), "two kings", tmp_path / "text.txt").uses
    assert use.span == (0, 9)


@pytest.mark.parametrize("sizes", [(200,), (150, 50), (100, 60, 30, 10), (3, 3)])
def test_planted_groups_are_recovered(sizes):
    draw, labels = np.random.default_rng(1).normal, np.repeat(np.arange(len(sizes)), sizes)
    vectors = draw(size=200) + draw(size=(len(sizes), 200))[labels] + 0.7 * draw(size=(len(labels), 200))
    found = group_uses(vectors.astype(np.float32), 0)
    assert len(set(found)) == len(set(zip(found, labels, strict=True))) == len(sizes)


def test_mistakes_are_named():
    for arguments, options, message in [
        (["cat", ["a dog"]], {}, "does not occur"),
        (["cat"], {"sentences": "a cat"}, "Give a corpus"),
        (["cat"], {"sentences": ["a cat", "two cats"]}, "brackets"),
        (["?", ["a dog"]], {}, "no word"),
        (["dog", ["a dog"]], {"uses": 10**6}, "at most 10,000"),
    ]:
        with pytest.raises(wordkin.WordkinError, match=message):
            wordkin.senses(encoder(MINILM), *arguments, **options)
