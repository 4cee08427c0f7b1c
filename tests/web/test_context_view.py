"""View 6, with a real transformer and a briefly trained character model."""

import dataclasses
import re

import pytest
from playwright.sync_api import expect
from web_support import run_recipe

import wordkin
from wordkin.context.characters.seen import fingerprints
from wordkin.hub import model_file
from wordkin.web import offers
from wordkin.web.bench import Bench
from wordkin.web.calls import Call, NotYetError
from wordkin.web.views import context

MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"
BANK = {"word": "bank", "sought": "bank", "first": "🐟 by the river bank", "second": "<b>the</b> bank lent money"}


@pytest.fixture
def bank_page(visit):
    model_file(MINILM, "model.safetensors")
    return lambda **state: visit("context", model=MINILM, corpus="plays.txt", **BANK | state)


def test_a_word_is_followed_through_the_layers_and_the_corpus(bank_page):
    page = bank_page()
    expect(page.locator(".gauge")).to_have_count(7)
    expect(page.locator(".layers .use")).to_have_text([BANK["first"], BANK["second"]])
    expect(page.locator(".layers mark")).to_have_text(["bank", "bank"])
    expected = run_recipe(page, "wordkin.senses")
    expect(page.locator(".gauge b")).to_have_text([f"{row.cosine:.3f}" for row in expected.layers])
    expect(page.locator(".gauge .aside")).to_have_text([f"{row.baseline:.3f}" for row in expected.layers])
    pictures = page.locator(".layers canvas").evaluate_all("all => all.map((strip) => strip.toDataURL())")
    assert pictures[0] == pictures[1]  # the static row
    assert pictures[-2] != pictures[-1]
    expect(page.get_by_text("in 3 uses")).to_be_visible()
    expect(page.locator(".nearest mark")).to_have_text(["bank"] * 6)


def test_another_word_waits_for_its_sentences_and_for_the_button(bank_page):
    page = bank_page(first="The fish swam to the bank.", second="I fish from the bank.")
    expect(page.locator(".sense").first).to_be_visible()
    page.get_by_label("Word", exact=True).fill("river")
    expect(page.locator(".error")).to_contain_text("'river' is not in")
    page.get_by_label("Word", exact=True).fill("fish")
    expect(page.locator(".layers mark")).to_have_text(["fish", "fish"])
    expect(page.locator(".sense")).to_have_count(0)
    page.get_by_role("button", name="Find its senses").press("Enter")
    expect(page.locator(".sense mark").first).to_have_text("fish")
    expect(page).to_have_url(re.compile("sought=fish"))
    page.get_by_role("combobox", name="Senses").select_option("3")
    expect(page.locator(".sense")).to_have_count(3)


def test_the_probes_grid_has_every_layer_of_every_model(bank_page, shakespeare_text, shakespeare):
    # Where the page keeps its first seed, which would take a minute to train. Only 60 lines are held out.
    lines = shakespeare_text.splitlines()
    model = wordkin.charlm([shakespeare_text[:20_000]], updates=2)
    dataclasses.replace(model, seen=fingerprints(lines[:-60])).save(context.character_file(1))
    offs = {"with:odd.txt": 0, "with:tiny": 0}
    page = bank_page(seeds=1, contexts="plays.txt", sum="sleep - thou + i", expect="asleep", **offs)
    page.get_by_role("button", name="Run the probe").click()
    expect(page.locator(".ranks tbody th")).to_have_text(["Characters, seed 1", "plays.wordkin, seed 1"])
    expected = wordkin.probe([context.character_file(1), shakespeare], lines, "sleep - thou + i", expect="asleep")
    cells = [cell for model in expected.models for cell in model.cells]
    expect(page.locator(".ranks button")).to_have_text([re.compile(rf"^{cell.rank}\b") for cell in cells])
    expect(page.locator(".note", has_text="Too rare to judge")).to_be_visible()
    page.get_by_label("Let the input words answer").check()
    page.get_by_role("button", name="Characters, seed 1, layer 3").click()
    expect(page).to_have_url(re.compile("cell=0%2C3"))
    page.reload()
    expect(page.locator(".ranks button")).to_have_text([re.compile(rf"^{cell.rank_allowed}\b") for cell in cells])
    expect(page.locator(".cell-detail td:nth-child(2)")).to_have_text([f"{hit.word} ?" for hit in cells[3].excluded])

    page.get_by_label("Character models").select_option("two seeds")
    page.get_by_role("button", name="Run the probe").click()
    page.locator("main .job", has_text="seed 2").get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Start again")).to_be_visible()
    assert not context.character_file(2).exists()


def test_it_asks_for_the_extra_and_then_for_the_download(tmp_path, monkeypatch):
    monkeypatch.setattr(offers, "is_fetched", lambda *_: False)
    bench, asked = Bench([], [], tmp_path), []
    for bench.has_context in (False, True):
        with pytest.raises(NotYetError) as question:
            context.layers(Call(bench), MINILM, "a", "a b", "a c")
        asked += question.value.reply
    assert asked == ["install", "download"]
    assert bench.jobs.running() == []
