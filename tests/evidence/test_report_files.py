"""Figures, the methods paragraph and the options that save them."""

import warnings
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest

import wordkin
from wordkin.cli.saving import Saving
from wordkin.measure.reports.dots import MOST_ROWS, Dot, dot_plot
from wordkin.measure.reports.methods import describe_table
from wordkin.measure.reports.report import Report

ODD_WORDS = ["$x^2$", "<script>&", "猫", "किताब", "a\x1bb", "\\frac{"]


def texts_in(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def plot_of(words):
    dots = [Dot(word, place, (place - 1, place + 1), "_kind", "9/10") for place, word in enumerate(words)]
    return dot_plot(dots, "cosine", "A <caption>.", reference=0)


@dataclass(frozen=True, repr=False)
class Example(Report):
    methods: str = "Counted <twice>."

    def layout(self):
        return ["One row."]

    def outcomes(self):
        return iter([{"word": "=cat", "value": 0.5}])

    def title(self):
        return "Cats"

    def figure(self):
        return plot_of(["cat"])


def test_words_stay_text_in_any_script():
    with warnings.catch_warnings(action="error"):
        texts = texts_in(plot_of(ODD_WORDS).svg())
    assert {*ODD_WORDS, "a\\x1bb", "_kind", "9/10"} - set(texts) == {"a\x1bb"}


@pytest.mark.parametrize(("name", "start"), [("f.svg", b"<?xml"), ("f.pdf", b"%PDF"), ("f.PNG", b"\x89PNG")])
def test_a_figure_has_the_same_bytes_whatever_the_date_and_the_users_style(name, start, tmp_path, monkeypatch):
    import matplotlib

    plot_of(["кот", "cat"]).save(tmp_path / name)
    first = (tmp_path / name).read_bytes()
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red"}):
        plot_of(["кот", "cat"]).save(tmp_path / name)
        assert matplotlib.rcParams["font.size"] == 30
    assert first.startswith(start)
    assert (tmp_path / name).read_bytes() == first


def test_a_picture_borrows_a_font_or_refuses_to_show_boxes(tmp_path):
    plot_of(["\u2a0c\u29d8"]).save(tmp_path / "borrowed.png")  # Matplotlib's STIX has these
    with pytest.raises(wordkin.WordkinError, match=r"boxes.*\.svg"):
        plot_of(["\U00018b00"]).save(tmp_path / "khitan.png")
    assert [path.name for path in tmp_path.iterdir()] == ["borrowed.png"]


def test_a_caption_says_when_rows_are_left_out():
    assert f"Of {MOST_ROWS + 1} rows" in plot_of([str(number) for number in range(MOST_ROWS + 1)]).caption


def test_methods_state_settings_seed_and_digest(shakespeare):
    paragraph = describe_table(shakespeare)
    for fact in ("skip-gram", "dimensions 100", "window 5", "epochs 15", "seed 1", shakespeare.origin.corpus.digest):
        assert fact in paragraph
    assert "no record" in describe_table(wordkin.Table(["a"], [[1.0]]))


def test_saving_writes_all_three_files(tmp_path):
    paths = [str(tmp_path / name) for name in ("r.csv", "r.html", "r.svg")]
    Saving(*paths).check([]).write(Example())
    assert (tmp_path / "r.csv").read_text("utf-8-sig").split() == ["word,value", "'=cat,0.5"]
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(part in page for part in ("<svg", "A &lt;caption&gt;.", "<h2>Methods</h2><p>Counted &lt;twice&gt;."))
    assert "cat" in texts_in((tmp_path / "r.svg").read_bytes())


@pytest.mark.parametrize(
    ("saving", "message"),
    [(Saving("a", "./a"), "both name"), (Saving(figure="a.jpg"), ".pdf"), (Saving(html="in.txt"), "also an input")],
)
def test_saving_refuses_before_the_work(saving, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("kept")
    with pytest.raises(wordkin.WordkinError, match=message):
        saving.check(["in.txt"])
