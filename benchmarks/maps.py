"""Maps: how long they take, how faithful they are beside other libraries', and how the page keeps up.

python benchmarks/maps.py peers|command|page MODEL [WORDS]
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import WORDKIN, run_process

# Moves the view on each frame, and gives the gaps between frames and the time that each took to draw.
PAN = """async (zoom) => {
  const { picture } = document.querySelector(".map").explorer, draw = picture.draw, drawing = [], gaps = [];
  picture.camera.jump({ ...picture.camera.whole, radius: picture.camera.whole.radius / zoom });
  picture.draw = () => { const at = performance.now(); draw.call(picture); drawing.push(performance.now() - at); };
  for (let frame = 0, last; frame <= 120; frame++) {
    const now = await new Promise(requestAnimationFrame);
    if (last) gaps.push(now - last);
    last = now;
    picture.camera.pan(frame < 60 ? 3 : -3, 1);
  }
  picture.draw = draw;
  return [gaps, drawing];
}"""
HAS_PICTURE = "() => document.querySelector('.map')?.explorer.picture.labels.length"


def peers(model, words=10_000):
    """Each library at its defaults, given unit vectors, in seconds of processor time. Imports are not timed."""
    import numpy as np
    import openTSNE
    from sklearn import decomposition, manifold

    import wordkin
    from wordkin.measure.maps.drawing import measured
    from wordkin.measure.maps.neighbours import nearest_others, units

    table = wordkin.load(model, limit=words)
    directions, nearest = units(table.vectors), nearest_others(table.vectors, 10)
    methods = {
        "wordkin": lambda: wordkin.word_map(table, words).points,
        "openTSNE": lambda: openTSNE.TSNE(random_state=1).fit(directions),
        "scikit-learn t-SNE": lambda: manifold.TSNE(random_state=1).fit_transform(directions),
        "PCA": lambda: decomposition.PCA(2).fit_transform(directions),
    }
    for name, method in methods.items():
        started = time.process_time()
        points = np.array(method(), np.float64)
        seconds, drawing = time.process_time() - started, measured(table.vectors, points, nearest)
        print(
            f"{name}: {seconds:.1f} s, keeps {drawing.kept.mean():.1%}, correlation {drawing.correlation:.2f}",
            flush=True,
        )


def command(model, words=100_000):
    folder = Path(os.environ["WORDKIN_CACHE"])
    for label, name in [("first time", "map.html"), *(("cached", f"map.{kind}") for kind in ("html", "png", "csv"))]:
        run = run_process(*WORDKIN, "map", model, "--limit", words, "-o", folder / name, "--json")
        size, kept = (folder / name).stat().st_size / 1e6, json.loads(run.output)["distortion"]["kept"]
        print(f"{name}, {label}: {run.seconds:.1f} s, {run.peak_mb:.0f} MB; a file of {size:.1f} MB; keeps {kept:.1%}")


def page(model, words=100_000):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for label in ("first time", "cached"):
            serve = [*WORDKIN, "serve", model, "--no-open", "--port", "0"]
            with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
                try:
                    address = server.stdout.readline().strip()
                    tab = open_map(browser, address, words, label)
                    if label == "cached":
                        type_words(tab)
                        pan(tab, "1 pixel to a point")
                        pan(open_map(browser, address, words, "again", 2), "2 pixels to a point")
                    tab.close()
                finally:
                    server.terminate()


def open_map(browser, address, words, label, ratio=1):
    """Times run from the change to the map's view, which comes as soon as the first view is there."""
    tab = browser.new_page(viewport={"width": 1440, "height": 1000}, device_scale_factor=ratio)
    tab.goto(address)
    tab.wait_for_function("() => document.querySelector('main h1')", polling=20)
    started = time.perf_counter()
    tab.evaluate(f"location.hash = 'map?size={words}'")
    tab.wait_for_function(HAS_PICTURE, polling=20)
    first = time.perf_counter() - started
    tab.wait_for_function("() => document.querySelector('.map[data-finished]')", polling=100, timeout=0)
    print(f"{label}: first picture {first:.2f} s, whole map {time.perf_counter() - started:.1f} s")
    return tab


def type_words(tab):
    times = tab.evaluate("""async () => {
      const { explorer } = document.querySelector(".map"), { words } = explorer.picture.map, times = [];
      for (let step = 0; step < 40; step++) {
        const at = performance.now();
        await explorer.choose(words[Math.floor(step * words.length / 40)], { go: false });
        times.push(performance.now() - at);
      }
      return times;
    }""")
    print(f"a typed word: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def pan(tab, label):
    for zoom in (1, 4, 30):
        gaps, drawing = tab.evaluate(PAN, zoom)
        frames = f"{1000 / statistics.mean(gaps):.0f} frames/s, 95% within {sorted(gaps)[int(0.95 * len(gaps))]:.0f} ms"
        print(f"panning at {zoom}×, {label}: {frames}, drawing takes {statistics.median(drawing):.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["WORDKIN_CACHE"] = cache
        {"peers": peers, "command": command, "page": page}[sys.argv[1]](sys.argv[2], *map(int, sys.argv[3:]))
