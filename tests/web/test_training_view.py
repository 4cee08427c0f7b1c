"""View 3: the toy run, and training on dropped files."""

import random

import numpy as np
import pytest
from playwright.sync_api import expect
from web_support import recipe

import wordkin
from wordkin.data import FOUR_TOPICS
from wordkin.training.recording import record_training
from wordkin.web.views.training import TOPICS, TOY_SETTINGS

NOUNS = " ".join(TOPICS.values()).split()


def share_beside_own_topic(points):
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return np.mean(np.argsort(distances)[:, 1] // 12 == np.arange(48) // 12)


@pytest.mark.parametrize("seed", range(1, 6))
def test_the_recording_starts_at_random_and_ends_as_training_does(seed):
    run = record_training(FOUR_TOPICS, seed=seed, **TOY_SETTINGS)
    table = wordkin.train(FOUR_TOPICS, seed=seed, threads=1, **TOY_SETTINGS)
    assert run.vectors.shape == (61, 69, 2)
    assert np.array_equal(run.vectors[-1], table.vectors)
    assert run.losses == table.origin.losses
    nouns = run.vectors[:, [table.id(noun) for noun in NOUNS]]
    assert share_beside_own_topic(nouns[0]) < 0.5
    assert share_beside_own_topic(nouns[-1]) == 1


def test_stepping_pausing_and_a_new_seed(visit):
    page, run = visit("training"), record_training(FOUR_TOPICS, seed=1, **TOY_SETTINGS)
    page.emulate_media(reduced_motion="reduce")
    expect(page.locator(".word")).to_have_count(69)
    page.get_by_role("button", name="Step").click()
    expect(page.locator(".watch .figures b")).to_have_text(f"{run.losses[0]:.3f}")
    page.get_by_role("slider").press("End")
    x, y = run.vectors[-1][run.words.index("fox")]
    expect(page.locator(".company code")).to_have_text(f"[{x:.3f}, {y:.3f}]".replace("-", "−"))
    place = "words => words.map(word => document.querySelector(`[data-word=${word}] .point`).getBoundingClientRect())"
    assert share_beside_own_topic(np.array([(box["x"], box["y"]) for box in page.evaluate(place, NOUNS)])) == 1

    page.get_by_role("button", name="New seed").click()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert "--seed 2" in recipe(page, "command")


def test_dropped_files_train_the_model_that_the_library_trains(visit, tmp_path):
    page, lines = visit("training"), FOUR_TOPICS.read_text().splitlines()
    (tmp_path / "topics.csv").write_text("id,body\r\n" + "".join(f"1,{line}\r\n" for line in lines), "utf-8-sig")
    files = page.evaluate_handle(
        "text => { const files = new DataTransfer(); files.items.add(new File([text], 'topics.csv')); return files }",
        (tmp_path / "topics.csv").read_bytes().decode(),
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": files})
    expect(page.locator(".error")).to_contain_text("topics.csv")
    assert "upload-" not in page.locator(".error").inner_text()
    expect(page.locator(".error")).to_contain_text("“Column or field”")
    page.get_by_label("Epochs").fill("40")
    page.get_by_label("Column or field").fill("body")
    page.get_by_role("button", name="Train", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download topics.wordkin").click()
    expected = wordkin.train(lines, epochs=40, threads=1)
    assert np.array_equal(wordkin.load(download.value.path()).vectors, expected.vectors)

    page.get_by_role("link", name="See its neighbours").click()
    page.get_by_label("A word", exact=True).fill("fox")
    page.get_by_label("A word", exact=True).press("Enter")
    expect(page.locator(".near .hit")).to_have_text([hit.word for hit in expected.nearest("fox")])


def test_a_long_job_blocks_nothing_and_can_be_cancelled(visit, workbench):
    chance = random.Random(0)
    text = "\n".join(" ".join(f"w{chance.randrange(2000)}" for _ in range(20)) for _ in range(5000))
    page = visit("training", dim=1000, runs=50)
    page.locator("input[type=file]").set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": text.encode()}
    )
    job = page.locator("main .job", has_text="Training on a.txt")
    expect(job).to_contain_text("%")
    assert workbench.ask("neighbours/near", model="plays.wordkin", word="king", k=3)["result"]
    job.get_by_role("button", name="Cancel").click()
    expect(page.locator(".question")).to_contain_text("Cancelled")
    assert not [job for job in workbench.json("GET", "/api/bench")["jobs"] if "a.txt" in job["title"]]
