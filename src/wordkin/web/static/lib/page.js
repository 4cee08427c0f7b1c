// What a view's module is given. Its default export is `(page) => elements`, called each time the view is opened.
import { choice } from "./controls.js";
import { fill, h } from "./dom.js";
import { Output } from "./output.js";
import { bench } from "./server.js";

const lastChosen = {}; // a model or corpus stays chosen from one view to the next

export class Page {
  #outputs = [];
  #code = h(".columns");
  #shownRecipe = "";

  constructor(name, query, signal, { onState, onJob }) {
    /** `signal` is aborted when the view is left. `bench` says what is on offer: see server.js. */
    Object.assign(this, { name, query, signal, bench, onState, onJob });
    this.recipe = h("details.card.recipe", { open: true, hidden: true }, h("summary", "The same result, without this page"), this.#code);
  }

  /** An object whose fields live in the URL. Each keeps its default's type: string, number or boolean. */
  state(defaults) {
    const read = (key) => {
      const [text, usual] = [this.query.get(key), defaults[key]];
      if (text === null || typeof usual === "string") return text ?? usual;
      return typeof usual === "boolean" ? text === "1" : Number.isFinite(Number(text)) ? Number(text) : usual;
    };
    const write = (key, value) => {
      if (value === defaults[key]) this.query.delete(key);
      else this.query.set(key, typeof value === "boolean" ? Number(value) : value);
      this.onState(this);
    };
    const fields = Object.keys(defaults).map((key) => [key, { get: () => read(key), set: (value) => write(key, value), enumerable: true }]);
    return Object.defineProperties({}, Object.fromEntries(fields));
  }

  /** A place for one answer: see output.js. */
  output() {
    this.#outputs.push(new Output(this));
    return this.#outputs.at(-1);
  }

  /**
   * A menu of the offered models of these kinds: "table", "transformer", "characters", "tokenizer". Read `.value`.
   * It starts on the URL's, the last chosen, the first named at the start, `preferred`, or else the first.
   * `before` adds [value, label] entries of the view's own.
   */
  modelPicker(kinds, changed, { label = "Model", key = "model", preferred, before = [] } = {}) {
    const models = bench.models.filter((model) => kinds.includes(model.kind));
    const options = [...before, ...models.map((model) => [model.name, model.label])];
    const first = before[0]?.[0] ?? models.find((model) => model.named)?.name ?? preferred;
    return this.#picker(label, key, options, first, changed, before.length ? `${this.name} ${key}` : `${kinds} ${key}`);
  }

  /** The same for corpora. */
  corpusPicker(changed, { label = "Corpus", key = "corpus", preferred } = {}) {
    return this.#picker(label, key, bench.corpora.map((corpus) => [corpus.name, corpus.label]), preferred, changed, key);
  }

  #picker(label, key, options, preferred, changed, memory) {
    const state = this.state({ [key]: "" });
    const offered = (name) => options.some(([value]) => value === name);
    state[key] ||= [lastChosen[memory], preferred].find(offered) ?? options[0]?.[0] ?? "";
    const remember = () => (lastChosen[memory] = state[key]);
    remember();
    const element = choice(label, state, key, () => (remember(), changed?.()), options);
    return Object.defineProperty(element, "value", { get: () => state[key] });
  }

  /** Call `draw` after each change of theme, for a canvas. CSS and SVG follow by themselves. */
  onTheme(draw) {
    addEventListener("themechange", draw, { signal: this.signal });
  }

  /** Call `draw` once the element has a size, and whenever that changes. */
  onResize(element, draw) {
    const observer = new ResizeObserver(() => requestAnimationFrame(() => element.clientWidth && draw()));
    observer.observe(element);
    this.signal.addEventListener("abort", () => observer.disconnect());
  }

  /** The recipes of all the view's outputs, with each line once. */
  showRecipe() {
    const lines = (kind) => [...new Set(this.#outputs.flatMap((output) => output.recipe?.[kind] ?? []))];
    const [python, commands] = [lines("python"), lines("commands")];
    if (this.#shownRecipe === `${python}${commands}`) return;
    this.#shownRecipe = `${python}${commands}`;
    this.recipe.hidden = !python.length;
    const importsFirst = ["import wordkin", ...python].sort((a, b) => isImport(b) - isImport(a));
    fill(this.#code, listing("Python", importsFirst), commands.length > 0 && listing("Command", commands));
  }
}

const isImport = (line) => /^(from|import) /.test(line);

function listing(title, lines) {
  const copy = () => navigator.clipboard.writeText(lines.join("\n")).then(() => "Copied", () => "Select it, then copy");
  const button = h("button.quiet", { "aria-label": `Copy the ${title}`, onclick: async () => fill(button, await copy()) }, "Copy");
  return h("div", h("header", title, button), h("pre", { "data-language": title.toLowerCase() }, lines.map(codeLine)));
}

/** A line may wrap, but not between an option's dashes and its name. */
const codeLine = (line) => h("div", line.split(/(?<= )(--?[a-z-]{1,20})/).map((part, index) => (index % 2 ? h("span", part) : part)));
