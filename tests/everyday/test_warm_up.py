import numpy as np

import wordkin
from wordkin.table import search


def test_a_warm_table_has_its_fast_search_and_the_same_answers(monkeypatch):
    monkeypatch.setattr(search, "_NARROW_FROM", 1)
    words, vectors = list(map(str, range(2000))), np.random.default_rng(0).normal(size=(2000, 16))
    cold, warm = wordkin.Table(words, vectors), wordkin.Table(words, vectors).warm_up()
    assert warm._queries._search._narrow is not None
    assert warm.nearest("7").hits == cold.nearest("7").hits
    assert cold._queries._search._narrow is None


def test_warming_up_indexes_the_words_of_a_file(tmp_path):
    words = ["", "cat", "caf\udce9", "\udca9", "猫"]
    for kept in (words, [*words, "a\0b"]):
        wordkin.Table(kept, np.eye(len(kept))).save(path := tmp_path / f"{len(kept)}.wordkin")
        table = wordkin.load(path).warm_up()
        assert table.contents.words._ids == {word: row for row, word in enumerate(kept)}
