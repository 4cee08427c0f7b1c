"""Averaging a transformer's vectors into a table."""

import numpy as np
import pytest
from context_support import MINILM, encoder, invoke
from support import DATA

import wordkin

TEXT = ["The cat sat. A Cat ran to the dog.", "The dog barked at taxes 🙂", "taxes rose 🙂 and taxes fell"]


def test_a_words_row_is_its_mean_over_sentences():
    model = encoder(MINILM)
    with pytest.warns(wordkin.WordkinWarning) as notes:
        table = wordkin.distill(model, TEXT, layer=3, min_count=2)
    assert (table.words, table.counts.tolist()) == (("taxes", "the", "cat", "dog"), [3, 3, 2, 2])
    each = model.vectors(["The cat sat.", "A Cat ran to the dog."], [(4, 7), (2, 5)], 3)
    np.testing.assert_allclose(table["CAT"], each.mean(axis=0), atol=1e-5)
    assert ["--min-count" in str(notes[0].message), "no token for: '🙂'" in str(notes[1].message)] == [True, True]
    with pytest.warns(wordkin.WordkinWarning):
        one = wordkin.distill(model, TEXT, layer=3, min_count=2, contexts=1)["cat"]
    assert np.abs(each - one).max(axis=1).min() < 1e-5
    with pytest.raises(wordkin.WordkinError, match="Lower --min-count"):
        wordkin.distill(model, TEXT)


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
def test_the_command_writes_ordinary_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_text("\n".join(TEXT), "utf-8")
    arguments = "distill", f"hf:{MINILM}", "text.txt", "--min-count", 2, "-o"
    invoke(monkeypatch, *arguments, "out.wordkin", "--layer", "0,-1")
    assert sorted(path.name for path in tmp_path.glob("out*")) == ["out.layer0.wordkin", "out.layer6.wordkin"]
    assert wordkin.load("out.layer0.wordkin").nearest("cat")[0].word == "dog"
    told = invoke(monkeypatch, "info", "out.layer6.wordkin")
    assert f"hf:{MINILM}, digest {encoder(MINILM).digest[:12]}" in told and "--layer 6 --contexts 50" in told
    with pytest.raises(wordkin.WordkinError, match="also an input"):
        invoke(monkeypatch, *arguments, "text.txt")


def test_a_stored_table_still_says_what_it_was_distilled_from():
    made = wordkin.load(DATA / "format-1-distilled.wordkin").subset(1).info().distilled
    assert (made.model, made.layer, made.contexts, made.min_count, made.seed) == ("tiny", 2, 50, 5, 1)
