"""View 5, against the library's answers."""

import re
import shlex

import numpy as np
import pytest
from playwright.sync_api import expect
from web_support import ODD_WORDS, recipe, run_recipe

import wordkin
from wordkin.data import FOUR_TOPICS
from wordkin.measure.parallelogram import parallelogram


def words_in(page, title):
    return page.locator(".ranking", has=page.get_by_role("heading", name=title)).locator(".hit bdi")


def test_both_rankings_the_picture_and_the_evidence(visit, shakespeare, shakespeare_text, offered, monkeypatch):
    page, analogy = visit("neighbours"), shakespeare.analogy("king - man + woman")
    expect(words_in(page, "Inputs excluded")).to_have_text([hit.word for hit in analogy.excluded])
    expect(words_in(page, "Inputs allowed")).to_have_text([hit.word for hit in analogy.allowed])
    expect(page.locator(".plot .corner text")).to_have_text(["man", "king", "woman"])

    page.get_by_label("A word", exact=True).fill("romoe")
    page.get_by_role("button", name="Find").click()
    page.locator(".error").get_by_role("button", name="romeo").click()
    expect(page.locator(".near .score")).to_have_text([f"{hit.score:.3f}" for hit in shakespeare.nearest("romeo")])
    page.locator(".near .hit", has_text="juliet").click()
    quotation = page.locator(".near .lines li").first
    line = int(quotation.locator("small").inner_text().removeprefix("plays.txt:"))
    assert quotation.locator("mark").first.inner_text() in shakespeare_text.splitlines()[line - 1]

    expect(page).to_have_url(re.compile("neighbour=juliet"))
    page.reload()
    expect(page.locator(".near .evidence")).to_contain_text("“romeo” and “juliet”")
    monkeypatch.chdir(offered)
    assert run_recipe(page, "table.nearest") == shakespeare.nearest("romeo")


def test_the_audits_charts(visit, shakespeare):
    page = visit("neighbours")
    page.get_by_role("button", name="Run the audit").click()
    report = page.frame_locator("iframe")
    expect(report.locator(".figures b").first).to_have_text(f"{wordkin.audit(shakespeare).accuracy.constrained:.1%}")
    assert report.locator(".bar").count() > 3


@pytest.mark.filterwarnings("ignore:The corpus has")
def test_runs_give_error_bars(page, workbench):
    batch = workbench.json("POST", "/api/upload?name=topics.txt", FOUR_TOPICS.read_bytes())["batch"]
    options = {"method": "cbow", "dim": 8, "min_count": 1, "runs": 3}
    made = workbench.ask("training/train", corpus=f"dropped:{batch}", field="", encoding="utf-8", **options)
    workbench.visit(page, "neighbours", model=made["result"]["model"], word="fox")
    hit = wordkin.train(FOUR_TOPICS, threads=1, **options).nearest("fox")[0]
    title = f"90% interval {hit.spread.low:.3f} to {hit.spread.high:.3f}"
    expect(page.locator(".near .whisker").first).to_have_attribute("title", title)
    expect(page.locator(".near .votes").first).to_have_text(f"{hit.in_top_ten}/3")


def test_awkward_words_stay_text_on_the_page_and_in_recipes(visit, offered, monkeypatch):
    monkeypatch.chdir(offered)
    page = visit("neighbours", model="odd.txt", word="cat", sum="cat - dog + it's")
    expect(page.locator(".near .hit")).to_have_count(len(ODD_WORDS) - 1)
    assert {*page.locator(".near .hit").all_text_contents(), "cat"} == set(ODD_WORDS)
    for word in ODD_WORDS[0], "-rf":
        page.get_by_label("A word", exact=True).fill(word)
        page.get_by_label("A word", exact=True).press("Enter")
        expect(page.locator(".near h3")).to_have_text(f"Nearest to {word}")
        assert run_recipe(page, "table.nearest").query == word
        assert word in shlex.split(recipe(page, "command").splitlines()[0])
    assert page.locator("main script").count() == 0


def test_the_parallelogram_keeps_true_distances(shakespeare):
    picture = parallelogram(shakespeare, "king - man + woman", ["queen"])
    man, king, woman, queen = (
        v / np.linalg.norm(v) for v in map(shakespeare.__getitem__, ["man", "king", "woman", "queen"])
    )
    vectors, (shadow,) = np.array([man, king, king - man + woman, woman]), picture.answers
    places = np.array([(corner.x, corner.y, 0) for corner in picture.corners])
    for vector, place in [*zip(vectors, places, strict=True), (queen, (shadow.x, shadow.y, shadow.off_plane))]:
        assert np.allclose(np.linalg.norm(vectors - vector, axis=1), np.linalg.norm(places - place, axis=1), atol=1e-5)
    for expression in "king + man", "king - king + man":
        with pytest.raises(wordkin.WordkinError, match="parallelogram"):
            parallelogram(shakespeare, expression)
