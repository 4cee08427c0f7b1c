import json

import pytest
from gensim.models.phrases import Phrases
from support import lines_in, run_wordkin

import wordkin
from wordkin.progress import silent
from wordkin.text import collocations
from wordkin.text.reading import Reading
from wordkin.text.splitting import Splitter
from wordkin.training.preparing import Preparer
from wordkin.training.settings import choose_settings


@pytest.mark.parametrize(("scorer", "theirs", "threshold"), [("mikolov", "default", 10), ("npmi", "npmi", 0.3)])
def test_two_passes_find_and_join_what_gensim_does(shakespeare_text, monkeypatch, scorer, theirs, threshold):
    monkeypatch.setattr(collocations, "_COUNTED", 50_001)  # so that pairs straddle blocks
    monkeypatch.setattr(collocations, "_JOINED", 999)
    lines = expected = [words for line in shakespeare_text.splitlines() if (words := Splitter("words").words(line))]
    settings = choose_settings(phrases=True, phrase_scorer=scorer, phrase_threshold=threshold, phrase_passes=2)
    preparer = Preparer(Reading(), settings, 1, silent)
    corpus = preparer.read(lines, 1)

    first = Phrases(lines, scoring=theirs, threshold=threshold)
    assert set(preparer.phrases.passes[0].values()) == set(first.export_phrases())
    # gensim takes a joined word for a pair when it counts again, unless each pass has its own delimiter.
    expected = list(first[lines])
    second = Phrases(expected, scoring=theirs, threshold=threshold, delimiter="+")
    expected = [[word.replace("+", "_") for word in second[line]] for line in expected]
    assert lines_in(corpus) == expected
    assert [preparer.phrases.join(line) for line in lines] == expected


def test_phrases_are_stored_listed_and_applied_to_queries(shakespeare_text, tmp_path):
    path = tmp_path / "a.wordkin"
    trained = wordkin.train([shakespeare_text], phrases=True, epochs=5, output=path)
    table = wordkin.load(path)
    assert table.phrases == trained.phrases
    assert "king_richard" in json.loads(run_wordkin("info", path, "--json").stdout)["phrases"]
    assert table.id("King Richard") == table.id("king_richard")
    assert table.lookup("Go, King Richard!").tokens == ("go", "king_richard")
    assert table.analogy('"king richard" - king + queen').inputs[0] == "king_richard"


def test_a_word_with_an_underscore_is_not_counted_as_a_pair():
    """gensim's usual delimiter makes it take formula_1 for the pair, and overlook a_b c."""
    lines = [["formula_1"], ["a_b", "c"]] * 20 + [["formula"], ["1"]] + [[f"w{i}", f"v{i}"] for i in range(200)]
    preparer = Preparer(Reading(), choose_settings(phrases=True), 1, silent)
    preparer.read(lines, 1)
    theirs = {phrase.replace(" ", "_") for phrase in Phrases(lines, delimiter=" ").export_phrases()}
    assert set(preparer.phrases.all()) == theirs == {"a_b_c"}


def test_a_text_with_no_phrases_still_trains():
    table = wordkin.train(["a b c a c b b a"] * 300, phrases=True)
    assert (table.phrases, set(table.words)) == ((), {"a", "b", "c"})
