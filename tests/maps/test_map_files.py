"""The map command, and the still pictures and coordinates that it writes."""

import csv
import itertools
import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from click.testing import CliRunner
from support import assert_refused, run_wordkin

import wordkin
from wordkin.cli.menu import app

ODD = ["</script>", "<b>&amp;", "$x^2$", "=1+1", "a\x00b", "clich\udce9", "中文字"]


def test_every_file_holds_the_same_map(shakespeare, shakespeare_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("Horse\r\nking\r\n", "utf-8-sig")
    outputs = ["-o", "m.csv", "-o", "m.json", "-o", "m.SVG", "-o", "m.png"]
    arguments = ["map", str(shakespeare_file), "--limit", "60", "--place", "words.txt", "--json", *outputs]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    made = wordkin.word_map(shakespeare, 60)
    assert json.loads(result.stdout) == made.summary(["horse", "king"]).to_dict()
    points, horse = json.loads((tmp_path / "m.json").read_text())["points"], made.place("horse")
    assert [[point["x"], point["y"]] for point in points[:60]] == made.points.tolist()
    assert points[60:] == [{"word": "horse", "x": horse.x, "y": horse.y, "kept": horse.kept, "fitted": False}]
    rows = csv.DictReader((tmp_path / "m.csv").read_text("utf-8-sig").splitlines())
    assert [(row["word"], float(row["y"])) for row in rows] == [(point["word"], point["y"]) for point in points]
    texts = {element.text for element in ET.parse("m.SVG").iter()}
    assert {"horse", *made.words[:20], *(link.word for link in horse.neighbours)} <= texts
    assert f"keeps {made.distortion.kept:.0%}" in " ".join(filter(None, texts))
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


def test_labels_never_overlap_and_frequent_words_come_first(shakespeare):
    import matplotlib.figure
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    made = wordkin.word_map(shakespeare, 700)
    picture = made.figure(["horse"])
    figure = matplotlib.figure.Figure((picture.width, picture.height), dpi=200)
    FigureCanvasAgg(figure)
    picture.draw(figure)
    whole, close_up = figure.axes[:2]
    for panel in (whole, close_up):
        boxes = [text.get_window_extent() for text in panel.texts]
        assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    written = {text.get_text() for text in whole.texts}
    assert len(written & set(made.words[:100])) > 3 * len(written & set(made.words[-100:]))
    assert {"horse", made.place("horse").neighbours[0].word} <= {text.get_text() for text in close_up.texts}


def test_odd_words_stay_text(tmp_path):
    words = [*ODD, "one", "two", "three"]
    made = wordkin.word_map(wordkin.Table(words, np.random.default_rng(0).normal(size=(10, 4))))
    for kind in ("svg", "csv", "json", "html"):
        made.save(tmp_path / f"m.{kind}", title="<i>$title")
    texts = {element.text for element in ET.parse(tmp_path / "m.svg").iter()}
    assert {*ODD[:4], "a\\x00b", "clich\\xe9", "中文字", "<i>$title"} <= texts
    assert "'=1+1," in (tmp_path / "m.csv").read_text("utf-8")
    assert [point["word"] for point in json.loads((tmp_path / "m.json").read_text())["points"]] == words
    page = (tmp_path / "m.html").read_text("utf-8")
    assert (page.count("</script>"), page.count("<i>"), page.count("<b>")) == (2, 0, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "map.jpg"], "end the name with .html"),
        (["-o", "words.csv", "--words", "words.csv"], "also an input"),
        (["--words", "king,queen", "--limit", "5"], "Give one of them"),
        (["-o", "map.html", "--place", "kinng"], "king"),
    ],
)
def test_mistakes_are_refused_before_the_work(arguments, message, shakespeare_file, tmp_path):
    (tmp_path / "words.csv").write_text("king\n")
    result = run_wordkin("map", shakespeare_file, *arguments, cwd=tmp_path, env={"WORDKIN_CACHE": str(tmp_path / "c")})
    assert_refused(result, message)
    assert [path.name for path in tmp_path.iterdir()] == ["words.csv"]
