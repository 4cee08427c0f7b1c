// View 6: one word in two sentences, its senses, and the probe.
import { heatStrip } from "../lib/charts.js";
import { choice, examples, textField } from "../lib/controls.js";
import { card, chip, counted, fixed, h, whole } from "../lib/dom.js";
import { form, marked, place } from "../lib/sentences.js";
import { probeCard } from "./context/probe.js";

// The first has two senses in the bundled plays as well.
const EXAMPLES = {
  grave: { word: "grave", first: "They laid flowers on his grave.", second: "The judge was a grave and silent man." },
  play: { word: "play", first: "The shortstop made a fine play to end the inning.", second: "Her new play opens on Broadway next week." },
  bank: { word: "bank", first: "We fished from the bank of the river.", second: "The bank refused to lend him money." },
  light: { word: "light", first: "The light of the moon filled the room.", second: "This bag is light enough to carry." },
  "the same sense twice": { word: "crown", first: "The king wore a golden crown.", second: "They set the crown upon her head." },
};
const COUNTS = [[0, "as many as it finds"], ...[2, 3, 4, 5, 6].map((count) => [count, `${count}`])];
const ORDINALS = ["first", "second"];

export default function context(page) {
  const state = page.state({ ...EXAMPLES.grave, sought: EXAMPLES.grave.word, count: 0 });
  const [layers, senses] = [page.output(), page.output()];
  const question = () => ({ model: model.value, word: state.word, first: state.first, second: state.second });
  let latest;

  async function read() {
    if (state.sought !== state.word) offerSenses();
    const answer = await layers.ask("layers", question());
    if (!answer) return void (layers.body.hidden && senses.clear());
    latest = answer;
    draw();
    if (state.sought === state.word) findSenses();
  }

  const draw = () => latest && layers.show(layerTable(latest), layerNotes(latest));

  const offerSenses = () => senses.hint("Press “Find its senses” to have the model read up to 500 of the word's uses.");

  async function findSenses() {
    state.sought = state.word;
    const answer = await senses.ask("senses", { ...question(), corpus: corpus.value, count: state.count || null });
    if (answer) senses.show(senseList(answer), h(".columns", answer.given.map((given, side) => nearestUses(given, side, answer.senses.length > 1))));
  }

  const labels = { word: "Word", first: "First sentence", second: "Second sentence" };
  const fields = Object.entries(labels).map(([key, label]) => textField(label, state, key, read, { delay: 400 }));
  const use = (example) => () => {
    Object.assign(state, example, { sought: example.word });
    Object.keys(labels).forEach((key, index) => (fields[index].control.value = example[key]));
    read();
  };
  const model = page.modelPicker(["transformer", "characters"], read, { preferred: "hf:distilbert/distilbert-base-uncased" });
  const corpus = page.corpusPicker(offerSenses);
  page.onTheme(draw);
  read();
  return [
    card(null, h(".row.inputs", fields, model), examples(Object.entries(EXAMPLES).map(([name, example]) => [name, use(example)]))),
    card("Layer by layer", layers.element),
    card(["Its senses in a corpus", form("Find its senses", findSenses, corpus, choice("Senses", state, "count", findSenses, COUNTS))], senses.element),
    probeCard(page),
  ];
}

function layerTable({ given, layers, strips }) {
  const pair = ({ vectors, limit }, name) => vectors.map((vector, side) => h("td", heatStrip(vector, limit, `${name}, ${ORDINALS[side]} sentence`)));
  const heading = ({ sentence, span, pieces }) =>
    h("th.use", { scope: "col" }, marked(sentence, span), pieces.length > 1 && h(".chips", pieces.map((piece) => chip(piece))));
  const samePieces = `${given[0].pieces}` === `${given[1].pieces}`;
  return h("table.layers",
    h("thead", h("tr", h("td"), given.map(heading), h("th", { scope: "col" }, "Cosine of the two ", h("span.key", h("i.tick"), "unrelated words")))),
    h("tbody",
      h("tr.static", h("th", { scope: "row" }, "Static row"), pair(strips[0], "The static row"),
        h("td.aside", samePieces ? "The same row, whatever the sentence" : "Spelled differently, so other rows")),
      layers.map((row) => h("tr", h("th", { scope: "row" }, `Layer ${row.layer}`), pair(strips[row.layer + 1], `Layer ${row.layer}`), h("td", gauge(row))))));
}

const gauge = ({ cosine, baseline }) =>
  h(".gauge", h("b", fixed(cosine)),
    h(".track", h("i.level", { style: { width: `${100 * Math.max(cosine, 0)}%` } }), h("i.tick", { style: { left: `${100 * Math.max(baseline, 0)}%` } })),
    h("span.aside", { title: "Unrelated words" }, fixed(baseline)));

function layerNotes({ static_neighbours: neighbours, strips, dim, causal }) {
  const shown = strips[0].vectors[0].length;
  return [
    h("p.aside", `Each strip shows ${shown} of the vector's ${whole(dim)} numbers, blue below zero and orange above, on its layer's own scale. `,
      "Layer 0 has seen no other word yet. ", causal && "This model sees only what comes before the word."),
    neighbours.length > 0 && h(".row.tight", h("span.aside", "The static row's neighbours, for all senses at once"), neighbours.map((hit) => chip(hit.word, fixed(hit.score, 2)))),
  ];
}

function senseList({ word, senses, uses, found, layer, baseline, given }) {
  const sample = found > uses ? `, drawn from ${whole(found)}` : "";
  const one = ({ number, share, uses: count, within, keywords, typical }) =>
    h(`section.sense.series-${(number - 1) % 6}`,
      h("h3", `Sense ${number} `, h("span.aside", `${Math.round(100 * share)}% · ${counted(count, "use")} · cosine ${fixed(within, 2)} within`)),
      keywords.length > 0 && h("p.aside", `Often with: ${keywords.join(", ")}`),
      typical.map((use) => h("p", marked(use.sentence, use.span), " ", place(use))));
  return [
    h("p", h("b", `${counted(senses.length, "sense")} of “${word}”`), ` in ${counted(uses, "use")}${sample}. `,
      h("span.aside", `Grouped at layer ${layer}, where unrelated words have a cosine of ${fixed(baseline)}.`, uses < 20 && " So few uses give only a rough grouping.")),
    h(".shares", { "aria-hidden": true }, senses.map(({ number, share }) => h(`i.series-${(number - 1) % 6}`, { style: { flex: share } }))),
    h(".senses", senses.map(one)),
  ];
}

const nearestUses = ({ nearest, sense }, side, several) =>
  h("section.nearest", h("h3", `Nearest to your ${ORDINALS[side]} sentence `, several && h("span.aside", `which is closest to sense ${sense}`)),
    nearest.map((use) => h(`p.series-${(use.sense - 1) % 6}`, h("b", fixed(use.cosine)), h("span", marked(use.sentence, use.span, 60), " ", several && h("span.aside", `sense ${use.sense} · `), place(use)))));
