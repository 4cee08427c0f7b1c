"""One real server and one browser for all the workbench's tests. Most need only `visit`, which opens a view."""

import contextlib
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from safetensors.numpy import save_file
from web_support import ODD_WORDS, find_browser, running_workbench

import wordkin

PATIENCE = 90_000  # milliseconds: the first use of a kernel compiles it
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def offered(tmp_path_factory, shakespeare_file, shakespeare_text):
    """The server's folder: plays.wordkin, plays.txt, odd.txt (a table of ODD_WORDS) and the transformer tiny/."""
    folder, chance = tmp_path_factory.mktemp("offered"), np.random.default_rng(0)
    shutil.copy(shakespeare_file, folder / "plays.wordkin")
    (folder / "plays.txt").write_text(shakespeare_text)
    wordkin.Table(ODD_WORDS, chance.normal(size=(len(ODD_WORDS), 5))).save(folder / "odd.txt")
    (folder / "tiny").mkdir()
    wordkin.bpe.train([shakespeare_text[:20_000]], 400).save(folder / "tiny/tokenizer.json")
    tensors = {name: chance.normal(size=(rows, 16)).astype("f4") for name, rows in [("wte", 400), ("wpe", 12)]}
    save_file({f"{name}.weight": rows for name, rows in tensors.items()}, folder / "tiny/model.safetensors")
    (folder / "tiny/config.json").write_text('{"model_type": "gpt2"}')
    return folder


@pytest.fixture(scope="session")
def workbench(offered):
    with running_workbench("plays.wordkin", "odd.txt", "tiny", "--corpus", "plays.txt", cwd=offered) as server:
        yield server


@pytest.fixture
def start_workbench(tmp_path):
    """For a test that needs other offers: `start_workbench(*arguments, env=...)`, run in `tmp_path`."""
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(running_workbench(*arguments, cwd=tmp_path, **options))


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
def page(browser, start_workbench):
    """A fresh page. The test fails if it logs an error or asks another site for anything.

    It names `start_workbench` so as to be closed before those servers stop: a page goes on asking after it has shown
    its answer, and a refused request is logged as an error.
    """
    context, faults = browser.new_context(viewport={"width": 1280, "height": 900}), []
    context.set_default_timeout(PATIENCE)
    page = context.new_page()
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack or error.message))
    own = ("http://127.0.0.1:", "file:", "blob:", "data:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def visit(page, workbench):
    """`visit("tokens", text="abc")` opens a view with that state in its URL, and returns the page."""
    return lambda view, **state: workbench.visit(page, view, **state)
