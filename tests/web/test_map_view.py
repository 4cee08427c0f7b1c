"""View 4 and the saved page, which share one canvas, in a real browser."""

import itertools

import numpy as np
import pytest
from playwright.sync_api import expect
from web_support import ODD_WORDS, recipe, run_recipe

import wordkin

SIZE = 800  # enough for two stages
PICTURE = "document.querySelector('.map').explorer.picture"


def look(page, expression):
    """Something about the picture `p`, once a frame has been drawn."""
    frames = "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
    return page.evaluate(f"async () => {{ {frames}; const p = {PICTURE}; return {expression}; }}")


def camera(page):
    return look(page, "[p.camera.x, p.camera.y, p.camera.radius]")


def find(page, word):
    page.get_by_label("Word", exact=True).fill(word)
    page.keyboard.press("Enter")


def neighbours(page, word):
    expect(page.locator(".map h3")).to_have_text(word)
    return [row.split("\t") for row in page.locator(".map tr:has(td)").all_inner_texts()]


def expected(placement):
    return [[link.word, f"{link.score:.3f}", "kept" if link.kept else "lost"] for link in placement.neighbours]


def assert_labels_apart(page):
    labels = look(page, "p.labels")
    for a, b in itertools.combinations(labels, 2):
        beside = a["left"] + a["width"] <= b["left"] or b["left"] + b["width"] <= a["left"]
        assert beside or abs(a["top"] - b["top"]) >= 16, (a, b)
    return [label["text"] for label in labels]


@pytest.fixture(autouse=True)
def without_flights(page):
    page.emulate_media(reduced_motion="reduce")


@pytest.fixture(scope="module")
def made(shakespeare):
    return wordkin.word_map(shakespeare, SIZE)


def test_a_typed_word_lands_where_the_library_says_and_nothing_moves(visit, made, offered, monkeypatch):
    page = visit("map", model="plays.wordkin", size=SIZE)
    page.wait_for_selector(".map[data-finished]")
    expect(page.locator(".map-key")).to_contain_text(f"keeps {made.distortion.kept:.0%}")
    assert "the" in assert_labels_apart(page)
    for typed in ("King", "lamb"):
        find(page, typed)
        placement = made.place(typed)
        assert neighbours(page, placement.word) == expected(placement)
        assert look(page, "[p.chosen.x, p.chosen.y]") == camera(page)[:2] == [placement.x, placement.y]
        assert {placement.word, placement.neighbours[0].word} <= set(assert_labels_apart(page))
    expect(page.locator(".map-details")).to_contain_text("no other point moved")
    assert np.array_equal(look(page, "[...p.map.points]"), made.points.astype(np.float32).ravel())
    monkeypatch.chdir(offered)
    assert run_recipe(page, "drawn.place") == placement
    assert f"wordkin map plays.wordkin --limit {SIZE} --place lamb" in recipe(page, "command")

    page.wait_for_url(lambda url: "word=lamb" in url and "marks=king%0Alamb" in url)
    before = camera(page)
    page.reload()
    page.wait_for_selector(".map[data-finished]")
    assert look(page, "[p.chosen.word, p.marks.map(({ word }) => word)]") == ["lamb", ["king", "lamb"]]
    assert camera(page) == pytest.approx(before, abs=1e-4)

    find(page, "kinng")
    page.locator(".message.error").get_by_role("button", name="king", exact=True).click()
    expect(page.locator(".map h3")).to_have_text("king")
    with page.expect_download() as download:
        page.get_by_role("button", name="HTML").click()
    assert '"word":"lamb"' in download.value.path().read_text("utf-8")


def test_a_word_is_placed_while_the_map_grows_and_again_when_it_is_whole(visit, shakespeare):
    page = visit("map", model="plays.wordkin", size=3000, seed=5, word="lamb", marks="lamb\nking")
    expect(page.locator(".map-details")).to_contain_text("will move as the map grows")
    early = look(page, "[...p.map.points]")
    page.wait_for_selector(".map[data-finished]", timeout=60_000)
    made = wordkin.word_map(shakespeare, 3000, seed=5)
    assert len(early) < 6000
    assert look(page, "[...p.map.points]")[: len(early)] == early
    assert neighbours(page, "lamb") == expected(made.place("lamb"))
    places = [[placement.x, placement.y] for placement in made.place_many(["lamb", "king"])]
    assert look(page, "p.marks.map(({ x, y }) => [x, y])") == places
    assert camera(page)[:2] == places[0]


def test_odd_words_stay_text_and_a_tokenizer_composes(visit):
    page = visit("map", model="odd.txt", word=ODD_WORDS[0])
    expect(page.locator(".map h3")).to_have_text(ODD_WORDS[0])
    expect(page.locator(".message.note").first).to_contain_text("is a PCA")
    assert page.locator("main script, .map b").count() == 0
    page = visit("map", model="tiny", size=100, word="zebra")
    expect(page.locator(".map-details")).to_contain_text("composed as the mean of")


def test_the_saved_page_works_by_mouse_and_by_keys_and_loads_nothing(page, made, tmp_path):
    made.save(path := tmp_path / "map.html", ["lamb", "horse"])
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    canvas, (x, y, radius) = page.locator("canvas"), camera(page)
    box, first = canvas.bounding_box(), assert_labels_apart(page)
    assert len(set(first) & set(made.words[:100])) > 2 * len(set(first) & set(made.words[-100:]))

    label = next(label for label in look(page, "p.labels") if label["text"] == "the")
    canvas.click(position={"x": label["left"] + 4, "y": label["top"] + 8})
    assert neighbours(page, "the") == expected(made.place("the"))
    page.mouse.down()
    page.mouse.move(box["x"] + label["left"] + 104, box["y"] + label["top"] + 8)
    page.mouse.up()
    assert camera(page) == pytest.approx([x - 100 * 2 * radius / box["height"], y, radius], abs=0.1)
    page.mouse.wheel(0, -200)
    page.wait_for_function(f"() => {PICTURE}.camera.radius < {radius}")
    assert set(assert_labels_apart(page)) - set(first)

    for key in ("0", "+", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    centre = camera(page)
    assert (centre[0], centre[2]) == pytest.approx((x, radius / 1.5)) and centre[1] > y
    assert look(page, "p.chosen.word") is not None
    page.keyboard.press("Escape")
    assert look(page, "p.chosen") is None

    for typed in ("KING ", "Lamb"):
        find(page, typed)
        assert neighbours(page, typed.strip().lower()) == expected(made.place(typed))
    find(page, "zebra")
    expect(page.locator(".map-problem")).to_contain_text("is not on this map")
    assert requests == [path.as_uri()]

    corner = "[...p.context.getImageData(0, 0, 1, 1).data]"
    light = look(page, corner)
    page.emulate_media(color_scheme="dark")
    assert sum(look(page, corner)[:3]) < 150 < sum(light[:3])
    page.set_viewport_size({"width": 360, "height": 700})
    assert look(page, "document.documentElement.scrollWidth") <= 360


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
@pytest.mark.parametrize("words", [["</script><script>alert(1)</script>", "<!--", "\udce9"], ["alone"]])
def test_the_saved_page_shows_any_few_words(page, words, tmp_path):
    wordkin.word_map(wordkin.Table(words, np.eye(len(words)))).save(tmp_path / "map.html", words[:1])
    page.goto((tmp_path / "map.html").as_uri())
    expect(page.locator(".map h3")).to_have_text(words[0])
    assert len(assert_labels_apart(page)) == len(words)
