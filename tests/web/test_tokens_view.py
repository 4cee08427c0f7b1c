"""View 1, on the textbook example of Sennrich, Haddow and Birch."""

import re

from playwright.sync_api import expect
from web_support import run_recipe

import wordkin

TEXT = " ".join(["low"] * 5 + ["lower"] * 2 + ["newest"] * 6 + ["widest"] * 3)


def pieces(page, where=".columns"):
    return [piece.replace("␣", " ") for piece in page.locator(f"{where} .pieces .chip").all_text_contents()]


def test_stepping_shows_each_merge_and_survives_a_reload(visit):
    page = visit("tokens", text=TEXT, model="tiny")
    expect(page.locator(".winner")).to_contain_text("No merges yet")
    assert pieces(page) == list(TEXT)
    page.get_by_role("button", name="Step").click()
    expect(page.locator(".winner")).to_contain_text("9 times")  # in newest and widest
    expect(page.locator(".columns .pieces .marked")).to_have_count(9)
    expect(page.locator(".columns .figures b").first).to_have_text(str(len(TEXT) - 9))
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".winner .marked")).to_have_text("est")
    expect(page).to_have_url(re.compile("merges=2"))
    page.reload()
    expect(page.locator(".winner .marked")).to_have_text("est")
    assert run_recipe(page, "tokenizer.show").pieces == pieces(page)


def test_playing_ends_with_whole_words(visit):
    page = visit("tokens", text="ab ab", model="tiny")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".winner")).to_contain_text("Every word is now one token")
    assert pieces(page) == ["ab", " ab"]


def test_a_real_tokenizer_stands_beside_it(visit, offered):
    page = visit("tokens", text="First Citizen: <b>speak</b>", model="tiny")
    tokens = wordkin.bpe.load(offered / "tiny").tokens("First Citizen: <b>speak</b>")
    expect(page.locator(".pieces .chip small")).to_have_text(list(map(str, tokens.ids)))
    page.get_by_label("Your text").fill("")
    expect(page.locator(".error")).to_have_text("Type or paste some text.")


def test_text_that_is_a_files_name_stays_text(workbench):
    reply = workbench.ask("tokens/learn", text="plays.txt", level="byte")
    assert reply["result"]["history"]["corpus_symbols"] == len("plays.txt")
