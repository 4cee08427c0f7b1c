"""View 2, against the tables themselves."""

import math

import numpy as np
from playwright.sync_api import expect
from safetensors.numpy import load_file
from web_support import run_recipe

import wordkin


def shown(values, digits=3):
    return [f"{value:.{digits}f}".replace("-", "−") for value in values[:6]]


def test_the_toy_table_by_chip_by_id_and_by_editing(visit):
    page = visit("lookup")
    row = page.locator(".readout .own .cells span")
    expect(page.get_by_role("columnheader").filter(has_text="pretend")).to_have_count(4)
    page.locator(".tokens .chip").nth(4).press("Enter")
    expect(page.locator(".way")).to_contain_text("ID 0")
    expect(page.locator(".tokens .chip").nth(4)).to_be_focused()
    expect(page.locator(".sequence .lit")).to_have_count(2)
    page.get_by_label("the, alive").fill("-0.25")
    expect(row).to_have_text(shown([-0.25, 0, 0, 0.9], 2))

    page.get_by_role("switch").check()
    sums = np.add([-0.25, 0, 0, 0.9], [math.sin(4), math.cos(4), math.sin(0.04), math.cos(0.04)])
    expect(page.locator(".readout .total .cells span")).to_have_text(shown(sums, 2))
    assert np.allclose(run_recipe(page, "[row + position")[4], sums)

    page.get_by_label("or an ID").fill("5")
    expect(page.locator(".rows .lit th")).to_have_text("dog")
    page.get_by_label("or an ID").fill("7")
    expect(page.locator(".error")).to_contain_text("from 0 to 6")


def test_a_static_table_has_rows_and_no_positions(visit, shakespeare):
    page = visit("lookup", model="plays.wordkin", text="The KING xyzzy", token=1, positions=1)
    expect(page.locator(".readout .cells span")).to_have_text(shown(shakespeare["king"]))
    expect(page.locator(".size")).to_contain_text(f"{len(shakespeare):,} tokens × 100 dimensions")
    expect(page.locator(".note")).to_contain_text("no position vectors")
    expect(page.locator(".tokens .chip").last).to_contain_text("unknown")


def test_a_transformer_adds_its_own_positions(visit, offered):
    page = visit("lookup", model="tiny", text="the people", token=1, positions=1)
    weights, ids = (
        load_file(offered / "tiny/model.safetensors"),
        wordkin.bpe.load(offered / "tiny").encode("the people"),
    )
    expected = weights["wte.weight"][ids[1]] + weights["wpe.weight"][1]
    expect(page.locator(".readout .total .cells span")).to_have_text(shown(expected))
