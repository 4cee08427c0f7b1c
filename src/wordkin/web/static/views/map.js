// View 4. The picture itself is in ../map/, which `wordkin map` also writes into its pages.
import { choice, numberField } from "../lib/controls.js";
import { card, fill, h, whole } from "../lib/dom.js";
import { post } from "../lib/server.js";
import { MapExplorer } from "../map/explorer.js";

const SIZES = [100, 1000, 10000, 100000];
const POLL = 60; // ms

export default function (page) {
  const state = page.state({ size: SIZES.at(-1), seed: 1, word: "", marks: "", at: "" });
  const [drawing, answer, saving] = [page.output(), page.output(), page.output()];
  const holder = h("div");
  const model = page.modelPicker(["table", "transformer"], startAgain);
  const which = () => ({ model: model.value, size: state.size, seed: state.seed });
  let closing = new AbortController();

  function startAgain() {
    state.at = "";
    open();
  }

  async function open() {
    closing.abort();
    answer.clear();
    const signal = AbortSignal.any([(closing = new AbortController()).signal, page.signal]);
    const wanted = { word: state.word, marks: state.marks.split("\n").filter(Boolean), at: state.at.split("_").map(Number) };
    let [have, restored, asking] = [0, false, null];
    const describe = (word, index) => ((wanted.word = ""), (asking = answer.ask("place", { ...which(), word, index })));
    const explorer = new MapExplorer(fill(holder), { describe, changed: remember, status: answer.element, signal });
    const { picture } = explorer;
    answer.onSuggestion = (_, word) => explorer.choose((explorer.input.value = word), { mark: true });

    function remember() {
      if (signal.aborted || !have) return;
      const { x, y, radius, whole: all } = picture.camera;
      const isWhole = Math.hypot(x - all.x, y - all.y, radius - all.radius) < 1e-6;
      state.at = isWhole ? "" : [x, y, radius].map((number) => number.toFixed(4)).join("_");
      state.word = picture.chosen?.word ?? wanted.word;
      if (restored) state.marks = picture.marks.map(({ word }) => word).join("\n");
    }

    /** Words that were put among their neighbours are placed again on each larger map. */
    async function show(map) {
      const [x, y, radius] = wanted.at, first = !have, { camera } = picture;
      explorer.show(map);
      have = map.words.length;
      if (first && radius > 0 && Number.isFinite(x + y + radius)) camera.jump({ x, y, radius });
      await asking;
      const { chosen, marks } = picture;
      if (wanted.word) await explorer.choose(wanted.word, { go: wanted.at.length < 3 });
      else if (chosen) await explorer.choose(chosen.word, { go: !chosen.fitted && camera.x === chosen.x && camera.y === chosen.y });
      for (const word of first ? wanted.marks : marks.filter(({ fitted }) => !fitted).map(({ word }) => word)) {
        const reply = await post("/api/map/place", { ...which(), word }, signal).catch(() => null);
        if (reply?.result && (first || picture.marks.some((mark) => mark.word === word))) explorer.mark(reply.result);
      }
      restored = true;
      remember();
    }

    let waiting = true;
    const finished = drawing.ask("whole", which()).finally(() => (waiting = false));
    while (waiting && !signal.aborted) {
      await Promise.race([finished, new Promise((done) => setTimeout(done, have ? 5 * POLL : POLL))]);
      const reply = waiting && drawing.status.querySelector(".job") && (await post("/api/map/so_far", { ...which(), have }, signal).catch(() => null));
      if (reply?.result && !signal.aborted) await show(reply.result);
    }
    const map = await finished;
    if (!map || signal.aborted) return;
    await show(map);
    explorer.element.dataset.finished = "";
  }

  async function download(kind) {
    const words = state.marks.split("\n").filter(Boolean);
    const file = await saving.ask("save", { ...which(), words, kind });
    if (file) h("a", { href: file.address, download: `map.${kind}` }).click();
  }

  open();
  const sizes = [...new Set([...SIZES, state.size])].map((size) => [size, `up to ${whole(size)}`]);
  const downloads = ["html", "svg", "png", "csv"].map((kind) => h("button.quiet", { onclick: () => download(kind) }, kind.toUpperCase()));
  return card(
    null,
    h(".row", model, choice("Most frequent words", state, "size", startAgain, sizes), numberField("Seed", state, "seed", startAgain, { min: 0 }), drawing.element),
    holder,
    h(".row.tight", h("span.aside", "Save as"), downloads),
    saving.element,
  );
}
