// A map with its search box, its key and the chosen word's neighbours. It shows numbers and computes none.

import { MapCanvas } from "./canvas.js";
import { shown } from "./labels.js";

const MOST_SUGGESTED = 8;
const HELP = "Drag or use the arrow keys to move; scroll, pinch or press + and − to zoom; 0 shows all. Enter chooses the word in the middle.";

function make(name, properties = {}, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

function button(text, onclick, ariaLabel = null) {
  return make("button", { type: "button", onclick, ariaLabel }, text);
}

/** An array that Python sent as base64. */
export function unpack(text, Numbers) {
  const characters = atob(text), bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Numbers(bytes.buffer);
}

/** A word as somebody might type it. */
export function folded(word) {
  return word.trim().replace(/^[Ġ▁]/, "").normalize("NFC").toLowerCase().replaceAll(" ", "_");
}

export class MapExplorer {
  #asked = 0;
  #folded = [];

  /**
   * `describe(word, index)` gives a placement, or throws an error to show, or gives null and says why in `status`.
   * Only a word that was clicked has an index.
   * `changed()` is told when the view or the marked words change.
   */
  constructor(parent, { describe, changed = () => {}, status = "", signal }) {
    Object.assign(this, { describe, changed });
    const canvas = make("canvas", { tabIndex: 0, role: "application", ariaLabel: `Map of words. ${HELP}` });
    this.picture = new MapCanvas(canvas, { picked: (word, index) => this.choose(word, { index, go: false }), moved: changed }, signal);
    const { camera } = this.picture;
    this.input = make("input", { type: "search", ariaLabel: "Word", placeholder: "Type a word", autocomplete: "off", autocapitalize: "off", spellcheck: false });
    this.input.setAttribute("list", "map-suggestions");
    this.input.oninput = () => this.#suggest();
    this.suggestions = make("datalist", { id: "map-suggestions" });
    this.details = make("div", { className: "map-details", ariaLive: "polite" });
    this.marked = make("div", { className: "map-marked" });
    this.key = make("div", { className: "map-key" });
    const form = make("form", { role: "search" }, this.input, this.suggestions, make("button", {}, "Find"));
    form.onsubmit = (event) => {
      event.preventDefault();
      if (this.input.value.trim()) this.choose(this.input.value, { mark: true });
    };
    const zoom = [button("+", () => camera.zoom(2), "Zoom in"), button("−", () => camera.zoom(0.5), "Zoom out"), button("Show all", () => camera.fly(camera.whole))];
    this.element = make(
      "div",
      { className: "map" },
      make("div", { className: "map-tools" }, form, make("span", {}, ...zoom)),
      canvas,
      make("aside", {}, status, this.marked, this.details),
      this.key,
    );
    this.element.addEventListener("keydown", ({ key }) => key === "Escape" && this.#present(null));
    this.element.explorer = this;
    parent.append(this.element);
    this.#present(null, false);
  }

  show(packed) {
    const map = { ...packed, points: unpack(packed.points, Float32Array), kept: unpack(packed.kept, Uint8Array) };
    this.picture.show(map);
    const steps = map.colours.map((colour) => Object.assign(make("i"), { style: `background: ${colour}` }));
    const scale = make("p", {}, "True neighbours that a word keeps next to it: ", make("span", { className: "map-scale" }, "0", make("span", {}, ...steps), `${steps.length - 1}`));
    this.key.replaceChildren(...(steps.length > 1 ? [scale] : []), make("p", {}, `${map.heading} ${map.caveat}`));
  }

  /** The map's words in the form that `folded` gives. */
  get foldedWords() {
    const { words } = this.picture.map;
    if (this.#folded.length !== words.length) this.#folded = words.map(folded);
    return this.#folded;
  }

  /** Link a word to its neighbours. `go` moves the view there, and `mark` keeps it marked afterwards. */
  async choose(word, { index, go = true, mark = false } = {}) {
    const turn = ++this.#asked;
    try {
      const placement = await this.describe(word, index);
      if (placement && mark) this.mark(placement);
      if (turn !== this.#asked) return;
      this.#present(placement);
      if (placement && go) this.picture.approach(placement);
    } catch (error) {
      if (turn !== this.#asked) return;
      this.#present(null);
      this.details.replaceChildren(make("p", { className: "map-problem" }, error.message));
    }
  }

  mark(placement) {
    const marks = new Map([...this.picture.marks, placement].map((mark) => [mark.word, mark]));
    this.#setMarks([...marks.values()]);
  }

  #setMarks(marks) {
    this.picture.marks = marks;
    const clear = button("Clear", () => (this.#setMarks([]), this.#present(null), this.input.focus()));
    this.marked.replaceChildren(...marks.map(({ word }) => this.#wordButton(word)), ...(marks.length ? [clear] : []));
    this.picture.redraw();
    this.changed();
  }

  #wordButton(word) {
    const choose = async () => {
      const index = this.picture.map.words.indexOf(word);
      await this.choose(word, { index: index < 0 ? undefined : index });
      if (document.activeElement === document.body) this.details.querySelector("h3")?.focus({ preventScroll: true });
    };
    return make("button", { type: "button", className: "map-word", onclick: choose }, make("bdi", {}, shown(word)));
  }

  #present(placement, tell = true) {
    this.picture.chosen = placement;
    this.picture.redraw();
    const hint = [make("p", {}, "Type a word or click one, and lines join it to its true neighbours."), make("p", {}, HELP)];
    this.details.replaceChildren(...(placement ? this.#about(placement) : hint));
    if (tell) this.changed();
  }

  #about({ word, fitted, neighbours, remark }) {
    const row = ({ word, score, kept }) => {
      const line = make("i", { className: kept ? "map-kept" : "map-lost" });
      return make("tr", {}, make("td", {}, this.#wordButton(word)), make("td", {}, score.toFixed(3)), make("td", {}, line, kept ? "kept" : "lost"));
    };
    const header = make("tr", {}, ...["true neighbour", "cosine", "on the map"].map((text) => make("th", { scope: "col" }, text)));
    const kept = neighbours.filter((link) => link.kept).length;
    const count = `Of the map's words, these are nearest by cosine. ${kept} ${kept === 1 ? "is" : "are"} also among the ${neighbours.length} nearest dots.`;
    return [
      make("h3", { tabIndex: -1 }, make("bdi", {}, shown(word, 200))),
      ...(fitted ? [] : [make("p", {}, remark)]),
      ...(neighbours.length ? [make("p", {}, count), make("table", {}, header, ...neighbours.map(row))] : []),
    ];
  }

  #suggest() {
    const typed = folded(this.input.value), { words } = this.picture.map, found = [];
    const candidates = typed ? this.foldedWords : [];
    for (let index = 0; index < candidates.length && found.length < MOST_SUGGESTED; index++) {
      if (candidates[index].startsWith(typed)) found.push(make("option", { value: words[index] }));
    }
    this.suggestions.replaceChildren(...found);
  }
}
