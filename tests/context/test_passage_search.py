"""Searching passages, and the index behind it."""

import json
import os

import numpy as np
import pytest
from context_support import MINILM, encoder, invoke, toy_table

import wordkin
from wordkin.context.searching import index

LINES = ["The senate passed the tax bill.", "", "A kitten slept on the rug.", "Rain is expected tomorrow."]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache/search"


def write(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def places(result):
    return [(hit.file and os.path.basename(hit.file), hit.line) for hit in result.hits]  # noqa: PTH119


def test_finds_by_meaning_with_file_and_line(tmp_path, monkeypatch):
    write(tmp_path / "notes.txt", LINES)
    result = json.loads(invoke(monkeypatch, "search", f"hf:{MINILM}", "notes.txt", "a cat having a nap", "--json"))
    best = result["hits"][0]
    assert (best["file"], best["line"], best["text"], result["embedded"]) == ("notes.txt", 3, LINES[2], 3)
    assert best["score"] == pytest.approx(wordkin.compare(encoder(MINILM), result["query"], LINES[2]).cosine, abs=1e-5)
    assert "unrelated sentences have" in invoke(monkeypatch, "search", f"hf:{MINILM}", "notes.txt", "weather")
    assert wordkin.search(encoder(MINILM), "notes.txt", "weather").embedded == 0


def test_the_end_of_a_long_passage_is_found():
    long = "The committee discussed the budget at length. " * 30 + "A kitten slept on the rug. It purred."
    (hit,) = wordkin.search(encoder(MINILM), ["Taxes rose.", long], "a cat having a nap", 1).hits
    assert (hit.line, hit.text.endswith("purred."), len(hit.text) <= 1000) == (2, True, True)


def test_only_changed_passages_are_embedded_and_places_are_never_stale(tmp_path, cache):
    table, first = toy_table(), write(tmp_path / "texts/a.txt", ["cat", "red", "dog", "red"])
    result = wordkin.search(table, "texts", "cat", 1)
    assert (places(result), result.embedded, result.passages) == ([("a.txt", 1)], 3, 4)
    before = first.stat()
    write(first, ["red", "dog", "cat", "red"])
    os.utime(first, ns=(before.st_atime_ns, before.st_mtime_ns))
    result = wordkin.search(table, "texts", "cat", 1)
    assert (places(result), result.embedded) == ([("a.txt", 3)], 0)
    write(tmp_path / "texts/b.txt", ["red", "Paris"])
    result = wordkin.search(table, "texts", "Paris", 1)
    assert (places(result), result.embedded) == ([("b.txt", 2)], 1)
    first.rename(first.with_name("c.txt"))
    (tmp_path / "texts/b.txt").unlink()
    result = wordkin.search(table, "texts", "Paris", 1)
    assert (places(result), result.embedded, len(list(cache.iterdir()))) == ([("c.txt", 2)], 0, 1)
    other = wordkin.Table(table.words, table.vectors[[3, 1, 2, 0, 4]] + np.float32(0.01))
    assert wordkin.search(other, "texts", "cat").embedded == 3


def test_a_stopped_run_goes_on_where_it_was(tmp_path, monkeypatch, cache):
    monkeypatch.setattr(index, "_STATIC_RUN", 1)
    table, path = toy_table(), write(tmp_path / "a.txt", ["cat", "red", "dog", "red cat", "Paris"])

    def stop(progress):
        if progress.stage == "embedding" and progress.done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        wordkin.search(table, path, "cat", progress=stop)
    resumed = wordkin.search(table, path, "cat")
    (kept,) = cache.iterdir()
    kept.write_bytes(kept.read_bytes()[:-5])
    again = wordkin.search(table, path, "cat")
    assert (resumed.embedded, again.embedded, resumed.hits) == (2, 5, again.hits)


def test_an_edit_during_embedding_is_seen(tmp_path):
    path = write(tmp_path / "a.txt", ["cat", "red"])

    def edit(progress):
        if progress.stage == "embedding":
            write(path, ["red", "", "cat"])

    with pytest.warns(wordkin.WordkinWarning, match="read again"):
        assert places(wordkin.search(toy_table(), path, "cat", 1, progress=edit)) == [("a.txt", 3)]


def test_records_and_their_fields_have_indexes_of_their_own(tmp_path):
    write(tmp_path / "a.csv", ["title,body", 'cat,"red\nred"', "red,cat"])
    found = [places(wordkin.search(toy_table(), "a.csv", "cat", 1, field=field)) for field in ("title", "body")]
    assert found == [[("a.csv", 2)], [("a.csv", 4)]]


def test_frequent_words_weigh_less_in_a_table_with_counts():
    table = wordkin.Table(["the", "cat"], [[1, 0], [0, 1]], counts=[999, 1])
    weights = np.array([1e-3 / (1e-3 + 0.999), 1e-3 / (1e-3 + 0.001)])
    assert wordkin.search(table, ["the cat"], "cat").hits[0].score == pytest.approx(weights[1] / np.hypot(*weights))


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
def test_tables_of_pieces_ngrams_and_phrases_split_as_their_own_mean_does():
    texts = ["In New York, the kitten slept.", "Taxes rose in new york"]
    settings = {"dim": 8, "epochs": 1, "min_count": 1}
    for table in (
        wordkin.load(f"hf:{MINILM}"),
        wordkin.train(texts * 50, method="subword", buckets=100, **settings),
        wordkin.train(texts * 50, phrases=True, phrase_threshold=0.01, **settings),
    ):
        query = "kittens in New York"
        expected = table.cosine(table.mean(texts[0]), table.mean(query))
        assert wordkin.compare(table, texts[0], query).cosine == pytest.approx(expected, abs=1e-5)
        assert wordkin.search(table, [*texts, query], texts[1]).hits[0].score == pytest.approx(1)


def test_what_has_no_direction_is_reported():
    result = wordkin.search(toy_table(), ["unheard of", "pad", "red"], "cat xyzzy")
    assert (places(result), result.unreadable, result.unknown) == ([(None, 3)], 2, ("xyzzy",))
    for corpus, query, message in [
        (["cat"], " ", "query is empty"),
        (["cat"], "pad", "no direction"),
        ([" "], "cat", "no text"),
        (["xyzzy"], "cat", "none of the corpus's words"),
    ]:
        with pytest.raises(wordkin.WordkinError, match=message):
            wordkin.search(toy_table(), corpus, query)
