"""What Jupyter is given to show."""

import numpy as np
import pytest

import wordkin
from wordkin.table.uncertainty import Spread

TABLE = wordkin.Table(["$5", "$10", " a", "b"], [[1, 0], [1, 1], [2, 1], [1, 3]])


def test_tokens_keep_their_spaces_and_dollar_signs():
    shown = TABLE.nearest("b")._repr_html_()
    assert shown.startswith('<div class="tex2jax_ignore mathjax_ignore">')
    assert "white-space:pre-wrap" in shown and "> a<" in shown


def test_a_result_with_a_figure_shows_it_above_the_numbers():
    shown = wordkin.axis(TABLE, ["b"], positive=["$5"], negative=["$10"])._repr_html_()
    assert shown.index("<svg") < shown.index("<figcaption") < shown.index("<table")


def test_a_map_has_its_caption_once():
    table = wordkin.Table(list("abcdefghijkl"), np.random.default_rng(0).normal(size=(12, 4))).subset(9)
    shown = wordkin.word_map(table)._repr_html_()
    assert "<svg" in shown and "flattened" in shown and "<figcaption" not in shown


def test_an_interval_is_shown_in_words():
    assert "90% interval 0.100 to 0.300" in Spread(0.2, 0.1, 0.3, 5, 0)._repr_html_()


def test_notes_and_errors_point_at_the_users_own_line(shakespeare):
    with pytest.warns(wordkin.WordkinWarning) as caught:
        shakespeare.subset(["king", "laptop"])
    assert caught[0].filename == __file__
    with pytest.raises(wordkin.UnknownWordError) as raised:
        shakespeare.nearest("kingg")
    assert raised.value._render_traceback_() == [f"UnknownWordError: {raised.value}"]
