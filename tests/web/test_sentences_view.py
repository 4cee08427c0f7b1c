"""View 7, with a static table and with a real sentence model."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from web_support import run_recipe

import wordkin
from wordkin.hub import model_file

MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"


def numbers(locator):
    return [float(text.replace("−", "-")) for text in locator.all_text_contents()]


def matrix(page, title):
    table = page.get_by_role("table", name=title).first
    return np.reshape(numbers(table.locator("tbody td")), (table.locator("tbody tr").count(), -1))


def test_it_opens_on_the_trap_and_the_paraphrase(visit):
    page = visit("sentences", model="bundled:shakespeare")
    expect(page.locator(".comparison")).to_have_count(2)
    expect(page.locator(".message.note")).to_have_count(0)  # it knows every word of both
    trap, paraphrase = (numbers(pair.locator(".figures b")) for pair in page.locator(".comparison").all())
    assert trap[0] > paraphrase[0]
    assert trap[1] > 0 == paraphrase[1]
    expected = run_recipe(page, "wordkin.compare")
    assert "bank" in [word.text for word in expected.first_words]
    np.testing.assert_allclose(matrix(page, "Cosine of each word pair"), expected.similarities, atol=0.0051)
    assert matrix(page, "Each pair's contribution").sum() == pytest.approx(trap[0], abs=0.01)


def test_typed_text_stays_text_and_stays_in_the_url(visit, shakespeare):
    page = visit("sentences", model="plays.wordkin", a2="the queen")
    page.get_by_label("First sentence").first.fill("<script>king</script>")
    expect(page.locator(".note").first).to_have_text("The model does not know “script”.")
    expect(page).to_have_url(re.compile("a1="))
    page.reload()
    cosine = shakespeare.cosine("king", shakespeare.mean("the queen"))
    expect(page.locator(".comparison .figures b").first).to_have_text(f"{cosine:.3f}")
    page.get_by_label("First sentence").first.fill("")
    expect(page.get_by_text("The similarity is undefined")).to_be_visible()
    page.get_by_label("First sentence").first.fill("a " * 300)
    expect(page.locator(".error")).to_contain_text("up to 500 characters")


def test_search_gives_the_passage_and_its_line(visit, shakespeare_text):
    line = "A horse! a horse! my kingdom for a horse!"
    page = visit("sentences", model="plays.wordkin", corpus="plays.txt", query=line)
    expect(page.locator(".hits li").first).to_contain_text(line)
    number = shakespeare_text.splitlines().index(line) + 1
    expect(page.locator(".hits .place").first).to_have_text(f"plays.txt:{number}")
    page.get_by_label("What to look for").fill("zzyzx")
    expect(page.locator(".error")).to_contain_text("knows none of the words")


def test_a_sentence_model_sees_through_both_pairs_and_waits_to_be_told_to_index(visit):
    model_file(MINILM, "model.safetensors")
    page = visit("sentences", model="plays.wordkin")
    page.get_by_role("button", name="Try a sentence model").click()
    expect(page.locator(".figures", has_text="unrelated")).to_have_count(2)
    pair = [page.get_by_label(label).first.input_value() for label in ("First sentence", "Second sentence")]
    expected = wordkin.compare(MINILM, *pair)
    np.testing.assert_allclose(matrix(page, "Each pair's contribution"), expected.contributions, atol=0.00051)
    expect(page.locator(".comparison .figures b").first).to_have_text(f"{expected.cosine:.3f}")
    trap, paraphrase = numbers(page.locator(".comparison .figures div:first-child b"))
    assert trap < paraphrase
    expect(page.get_by_text("reads the whole corpus before the first search")).to_be_visible()
    expect(page.locator(".hits, .job")).to_have_count(0)


def test_only_offered_models_and_corpora_are_opened(workbench, offered):
    asked = {"model": "plays.wordkin", "corpus": "plays.txt", "query": "king"}
    for other in ({"model": str(offered / "plays.wordkin")}, {"corpus": "odd.txt"}):
        assert "not on offer" in workbench.ask("sentences/search", **asked | other)["error"]["message"]
