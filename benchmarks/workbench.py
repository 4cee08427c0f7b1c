"""Times the workbench: from the command to a usable page, queries on a large table, and many clients at once.

python benchmarks/workbench.py [WORDS]      a table of WORDS × 300 random numbers; 200,000 by default
"""

import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import wordkin

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/web"))
from web_support import find_browser, running_workbench

MODEL, DIM, CLIENTS = "large.wordkin", 300, 20
TIME_ON_PAGE = """word => new Promise(done => {
  const input = document.querySelector("form input"), started = performance.now();
  const watcher = new MutationObserver(() => {
    if (document.querySelector(".near h3").textContent.endsWith(word)) {
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => done((performance.now() - started) / 1000)));
    }
  });
  watcher.observe(document.querySelector(".near"), { childList: true, subtree: true });
  input.value = word;
  input.form.requestSubmit();
})"""


def show(name, seconds):
    middle, high, worst = 1000 * np.quantile(seconds, [0.5, 0.95, 1])
    print(f"{name:46} median {middle:6.0f} ms   95% {high:6.0f}   worst {worst:6.0f}   of {len(seconds)}")


def wait_for_jobs(server):
    while server.json("GET", "/api/bench")["jobs"]:
        time.sleep(0.2)


def time_start(browser, folder, arguments, first_answer, is_first):
    """With the browser already open, until the first view shows its first answer."""
    with browser.new_context() as context:
        page, started = context.new_page(), time.perf_counter()
        with running_workbench(*arguments, cwd=folder) as server:
            page.goto(server.address)
            page.wait_for_function("selector => document.querySelector(selector)", arg=first_answer, timeout=0)
            seconds = time.perf_counter() - started
            if is_first:  # so that it leaves its table and its kernels
                wait_for_jobs(server)
            page.close()
            return seconds


def time_answer(server, endpoint, **parameters):
    started = time.perf_counter()
    reply = server.ask(endpoint, model=MODEL, **parameters)
    assert "result" in reply or "not in the table" in reply["error"]["message"], reply
    return time.perf_counter() - started


def time_queries(browser, server, words):
    def near(word):
        return time_answer(server, "neighbours/near", word=word, k=10)

    def analogy(start):
        return time_answer(server, "neighbours/analogy", expression="{} - {} + {}".format(*words[start:]), k=10)

    def look(word):
        return time_answer(server, "lookup/look", text=word, toy=[], token=0, row=None, positions=False)

    show("the first query, which opens the table", [near(words[0])])
    early = []
    while server.json("GET", "/api/bench")["jobs"]:
        early.append(near(words[len(early)]))
        time.sleep(0.05)
    show("neighbours, while the table is got ready", early)
    show("neighbours", [near(word) for word in words[:100]])
    show("arithmetic, with its picture", [analogy(start) for start in range(100)])
    show("lookup", [look(word) for word in words[:100]])
    show("a misspelled word, with suggestions", [near(f"{word}x") for word in words[:20]])
    page = server.visit(browser.new_page(), "neighbours")
    page.wait_for_selector(".plot svg")
    show("neighbours, from Enter to the painted page", [page.evaluate(TIME_ON_PAGE, word) for word in words[:50]])
    page.close()
    with ThreadPoolExecutor(CLIENTS) as pool:
        started, seconds = time.perf_counter(), list(pool.map(near, words))
    show(f"{CLIENTS} clients, no errors, {len(words) / (time.perf_counter() - started):.0f} answers a second", seconds)

    settings = {"method": "skipgram", "dim": 300, "min_count": 1, "runs": 50}
    job = server.post("training/train", corpus="bundled:shakespeare", **settings)["job"]
    while server.json("GET", f"/api/jobs/{job['id']}")["stage"] in ("", "compiling", "reading"):
        pass
    show("neighbours, while training takes every core", [near(word) for word in words[:50]])
    assert server.json("DELETE", f"/api/jobs/{job['id']}")["state"] == "cancelled"


def main(size=200_000):
    chance = np.random.default_rng(0)
    words = [f"w{number}" for number in range(size)]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        wordkin.Table(words, chance.standard_normal((size, DIM), np.float32)).save(Path(folder) / MODEL)
        browser = playwright.chromium.launch(executable_path=find_browser())
        for name, arguments, first_answer in [("no model", [], ".pieces .chip"), (f"{size:,} words", [MODEL], ".hit")]:
            _, *seconds = (time_start(browser, folder, arguments, first_answer, n == 0) for n in range(6))
            print(
                f"command to first answer, {name}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f}"
            )
        with running_workbench(MODEL, cwd=folder) as server:
            time_queries(browser, server, [words[row] for row in chance.integers(size, size=1000)])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
