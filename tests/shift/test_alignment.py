import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

import wordkin
from wordkin import Table, WordkinError, WordkinWarning
from wordkin.cli.menu import app

WORDS = [f"w{number}" for number in range(200)]
RANDOM = np.random.default_rng(1)
VECTORS = RANDOM.normal(size=(200, 8))
TURNED = VECTORS @ ortho_group.rvs(8, random_state=1) + RANDOM.normal(0, 0.1, (200, 8))
TURNED[7] *= -1
FIRST, SECOND = Table([*WORDS, "only"], np.vstack([VECTORS, np.ones(8)])), Table(WORDS[::-1], TURNED[::-1])


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_the_rotation_is_scipy_s_and_the_overlap_a_plain_count():
    result = wordkin.align(FIRST, SECOND)
    np.testing.assert_allclose(result.rotation, orthogonal_procrustes(unit(VECTORS), unit(TURNED))[0], atol=1e-5)
    assert (result.shared, result.words[0].word) == (200, "w7")
    assert result.table.cosine("only", "w3") == pytest.approx(FIRST.cosine("only", "w3"), abs=1e-5)
    for match in result.words[::20]:
        assert SECOND.cosine(result.table[match.word], match.word) == pytest.approx(match.cosine, abs=1e-5)
        near = [{hit.word for hit in table.nearest(match.word, 20, within=WORDS)} for table in (FIRST, SECOND)]
        assert match.overlap == len(near[0] & near[1]) / 20


def test_chosen_anchors_and_a_wider_target():
    wider = Table(WORDS, np.hstack([np.zeros((200, 2)), TURNED]))
    with pytest.warns(WordkinWarning, match="1 anchor that.*only"):
        result = wordkin.align(FIRST, wider, anchors=[*WORDS[10:60], "only"])
    assert (result.anchors, result.table.dim) == (50, 10)
    assert result.fit > 0.98
    with pytest.raises(WordkinError, match="Swap the two"):
        wordkin.align(wider, FIRST)
    with pytest.raises(WordkinError, match="0 words to align on"):
        wordkin.align(FIRST, Table(["x", "y"], VECTORS[:2]))


def test_unseen_words_turn_with_their_n_grams():
    model = wordkin.train([WORDS] * 20, method="subword", dim=8, epochs=20, buckets=1000, threads=1)
    result = wordkin.align(model, SECOND)
    np.testing.assert_allclose(result.table["w1234"], model["w1234"] @ result.rotation, atol=1e-4)


def test_runs_keep_their_intervals_in_a_wider_space():
    model = wordkin.train([WORDS[start:] + WORDS[:start] for start in range(20)], runs=2, dim=4, epochs=20, threads=1)
    before, after = (table.similarity("w50", "w60").spread for table in (model, wordkin.align(model, SECOND).table))
    assert (after.low, after.high) == pytest.approx((before.low, before.high), abs=1e-4)


def test_the_command_writes_the_turned_table(tmp_path):
    first, second, turned = (str(tmp_path / name) for name in ("a.txt", "b.wordkin", "turned.wordkin"))
    FIRST.save(first)
    SECOND.save(second)
    output = CliRunner().invoke(app, ["align", first, second, "-o", turned, "--json"], catch_exceptions=False).stdout
    assert json.loads(output)["words"][0]["word"] == "w7"
    assert SECOND.nearest(wordkin.load(turned)["w5"], 1)[0].word == "w5"
    assert "also an input" in str(CliRunner().invoke(app, ["align", first, second, "-o", second]).exception)
