import json
import re
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import wordkin
from wordkin.cli.menu import app

SUM = "king - man + woman"
TABLE = wordkin.Table(
    ["man", "woman", "king", "queen", "prince", "river"],
    [[1, 0, 0], [1, 0.2, 0], [0, 0, 1], [0, 1, 1], [0.3, -0.3, 1], [1, 0, -1]],
)


def test_a_worked_example(toy_text):
    result = wordkin.probe(TABLE, [toy_text], "King-man+woman", expect="Queen")
    [cell] = result.models[0].cells
    assert [hit.word for hit in cell.allowed[:3]] == ["king", "prince", "queen"]
    assert (cell.rank, cell.rank_allowed, cell.rank_without_arithmetic) == (2, 3, 2)
    assert (result.chance.candidates, result.chance.mean_rank, result.chance.first) == (3, 2, 1 / 3)
    assert result.occurrences == {word: toy_text.split().count(word) for word in TABLE}


def test_every_cell_equals_the_experiment_done_by_hand(toy_model_file, toy_file, toy_text):
    encoder = wordkin.load_encoder(toy_model_file)
    result = wordkin.probe(encoder, toy_file, SUM, expect="queen", contexts=1000)
    lines = toy_text[encoder.model.info.text.held_out_from - 1 :].splitlines()[1:]
    uses = [(line, match) for line in lines for match in re.finditer(r"\w+", line)]
    vectors = encoder.vectors([line for line, _ in uses], [match.span() for _, match in uses], None)
    words = np.array([match[0] for _, match in uses])
    assert result.lines_left_out == 400 - len(lines)
    assert result.occurrences == {word: (words == word).sum() for word in words}
    assert [cell.layer for cell in result.models[0].cells] == [0, 1, 2, 3, 4]
    for cell in result.models[0].cells:
        means = {word: vectors[words == word, cell.layer].mean(axis=0) for word in set(words)}
        units = {word: mean / np.linalg.norm(mean) for word, mean in means.items()}
        total = units["king"] - units["man"] + units["woman"]
        cosines = {word: unit @ total / np.linalg.norm(total) for word, unit in units.items()}
        allowed = sorted(cosines, key=cosines.get, reverse=True)
        excluded = [word for word in allowed if word not in SUM.split()]
        assert ([hit.word for hit in cell.allowed], [hit.word for hit in cell.excluded]) == (allowed, excluded)
        assert (cell.rank, cell.rank_allowed) == (excluded.index("queen") + 1, allowed.index("queen") + 1)
        assert cell.cosine == pytest.approx(cosines["queen"], abs=1e-5)
        assert cell.baseline == pytest.approx(np.mean([cosines[word] for word in excluded]), abs=1e-5)


def test_training_lines_are_known_inside_another_text(toy_model_file, toy_text):
    fresh = "a woman or a man may be king or queen in 1999"
    result = wordkin.probe(toy_model_file, [fresh, *toy_text.splitlines()[50:150], fresh], SUM, expect="queen")
    assert result.lines_left_out >= 99
    assert result.held_out_words <= 2 * 11 + 8
    assert "1999" not in result.occurrences  # the model has no digits
    assert all(word.too_rare for word in result.words)
    assert "Too rare to judge: 'king', 'man', 'woman', 'queen'" in str(result)
    assert "outside a character model's alphabet" in str(result)
    with pytest.raises(wordkin.WordkinError, match="trained on every line"):
        wordkin.probe(toy_model_file, [toy_text[: toy_text.index("\n", 5000)]], SUM, expect="queen")


@pytest.mark.parametrize(("times", "too_rare"), [(19, True), (20, False)])
def test_twenty_occurrences_are_enough(toy_model_file, times, too_rare):
    text = ["king, man, woman."] * 30 + ["a queen."] * times
    result = wordkin.probe(toy_model_file, text, SUM, expect="queen")
    assert [(word.occurrences, word.contexts, word.too_rare) for word in result.words] == [
        *[(30, 20, False)] * 3,
        (times, times, too_rare),
    ]


def test_the_command_shows_all_models_on_the_same_candidates(toy_model_file, toy_file, tmp_path):
    TABLE.save(tmp_path / "table.wordkin")
    arguments = ["probe", str(toy_model_file), str(tmp_path / "table.wordkin"), str(toy_file), SUM, "--expect", "queen"]
    printed = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert [(m["kind"], m["seed"], len(m["cells"])) for m in printed["models"]] == [
        ("character", 1, 5),
        ("static", None, 1),
    ]
    assert all({hit["word"] for hit in c["allowed"]} == set(TABLE) for m in printed["models"] for c in m["cells"])
    assert CliRunner().invoke(app, arguments).stdout.count("toy.charlm (seed 1)") == 3 * 5


def test_each_replica_gets_its_own_cell(toy_text):
    table = wordkin.train(toy_text.splitlines(), dim=8, epochs=2, runs=2)
    result = wordkin.probe(table, [toy_text], SUM, expect="queen")
    assert [model.label for model in result.models] == ["model 1 (seed 1)", "model 1 (run 1)", "model 1 (run 2)"]
    for model, each in zip(result.models, [table, *table.runs], strict=True):
        assert [hit.score for hit in model.cells[0].excluded] == [hit.score for hit in each.analogy(SUM).excluded]


def test_a_real_model_is_probed_at_every_layer():
    text = ["The king and the queen rule.", "A man and a woman walk.", "The river is cold."]
    result = wordkin.probe("hf:distilbert/distilbert-base-uncased", text, SUM, expect="queen")
    assert [(cell.layer, cell.rank) for cell in result.models[0].cells] == [(layer, 1) for layer in range(7)]
    assert "may have seen these sentences" in str(result)


def test_a_static_table_needs_no_torch():
    code = (
        "import sys, wordkin; sys.modules['torch'] = None\n"
        "table = wordkin.Table(['a', 'b', 'c'], [[1, 0], [0, 1], [1, 1]])\n"
        "print(wordkin.probe(table, ['a b c'], 'a + b', expect='c').models[0].cells[0].rank_allowed)\n"
        "wordkin.charlm(['a b c'])"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "1\n"
    assert "wordkin[context]" in result.stderr


@pytest.mark.parametrize(
    ("options", "fragment"),
    [
        ({"expect": "king"}, "one of the inputs"),
        ({"expect": "new york"}, "2 words"),
        ({"expect": "garden"}, "cannot read 'garden'"),
        ({"corpus": ["king man woman"]}, "never has 'queen'"),
        ({"expression": "king -"}, "must end with a word"),
        ({"expression": "king - king"}, "is zero"),
        ({"candidates": 0}, "--candidates"),
        ({"models": []}, "at least one model"),
        ({"models": [3]}, "not a int"),
    ],
)
def test_mistakes_are_named(toy_text, options, fragment):
    with pytest.raises(wordkin.WordkinError, match=fragment):
        wordkin.probe(**{"models": TABLE, "corpus": [toy_text], "expression": SUM, "expect": "queen"} | options)
