// View 7: two sentences word by word, and search by meaning.
import { heat, largest } from "../lib/charts.js";
import { textField } from "../lib/controls.js";
import { card, counted, figures, fill, fixed, h, visible } from "../lib/dom.js";
import { form, place } from "../lib/sentences.js";

const PAIRS = {
  a: ["Shared words, different meanings", "He sat on the river bank", "She put money in the bank"],
  b: ["One meaning, no shared words", "The doctor came quickly", "A physician arrived in haste"],
};
const BUNDLED = "bundled:shakespeare";
const SENTENCE_MODEL = "hf:sentence-transformers/all-MiniLM-L6-v2";

export default function sentences(page) {
  const advice = h("p.aside.grow");
  const isStatic = () => page.bench.models.find((each) => each.name === model.value)?.kind === "table";
  const model = page.modelPicker(["table", "transformer", "characters"], changed, { preferred: BUNDLED });
  const [first, second] = Object.keys(PAIRS).map((key) => pairCard(page, key, model));
  const search = searchCard(page, model, isStatic);

  function switchModel() {
    model.control.selectedIndex = page.bench.models.filter((each) => each.kind !== "tokenizer").findIndex((each) => each.name === SENTENCE_MODEL);
    model.control.dispatchEvent(new Event("input"));
    model.control.focus();
  }

  async function changed() {
    fill(advice, isStatic()
      ? ["A static table gives “bank” the same row in every sentence. ", model.value === BUNDLED && "This one keeps even Shakespeare's rarest words, whose rows are rough. ", h("button.quiet", { onclick: switchModel }, "Try a sentence model")]
      : "A transformer gives each word a vector for this very sentence, so the same word twice need not score 1.");
    search.reset();
    second.output.clear();
    await first.compare(); // which may ask about a download, and once is enough
    second.compare();
  }

  changed();
  return [card(null, h(".row.middle.chooser", model, advice)), first.element, second.element, search.element];
}

function pairCard(page, key, model) {
  const [title, ...texts] = PAIRS[key];
  const keys = [`${key}1`, `${key}2`];
  const state = page.state(Object.fromEntries(keys.map((each, side) => [each, texts[side]])));
  const [output, heading] = [page.output(), h("span")];

  async function compare() {
    fill(heading, keys.every((each, side) => state[each] === texts[side]) ? title : "Your own pair");
    const answer = await output.ask("compare", { model: model.value, first: state[keys[0]], second: state[keys[1]] });
    if (!answer) return;
    const unknown = unknownNote(answer.unknown);
    if (answer.cosine == null) return output.show(h("p.message", "The similarity is undefined: a text has no words that the model can read."), unknown);
    output.show(unknown, h(".comparison", scores(answer), cosines(answer), contributions(answer)));
  }

  fill(heading, title);
  const fields = ["First sentence", "Second sentence"].map((label, side) => textField(label, state, keys[side], compare));
  return { compare, output, element: card([heading], h(".row", fields), output.element) };
}

const unknownNote = (words) => words.length > 0 && h("p.message.note", `The model does not know ${words.map((word) => `“${word}”`).join(", ")}.`);

function scores({ cosine, bertscore, shared, method: { baseline } }) {
  const beside = (figure) => (baseline ? ` (unrelated: ${fixed(baseline[figure])})` : "");
  return figures(
    [fixed(cosine), `cosine of the sentences${beside("cosine")}`, 0],
    ...(shared == null ? [] : [[fixed(shared), "of that cosine comes from shared words"]]),
    [fixed(bertscore.f1), `BERTScore F1, the mean of the best matches${beside("f1")}`]);
}

function cosines(answer) {
  const { method: { baseline, word_layer: layer }, first_matches: matches } = answer;
  const best = new Set(matches.map(({ word, match }) => `${word},${match}`));
  const note = `Each row's best match is outlined.${baseline ? ` At layer ${layer}, where unrelated words have ${fixed(baseline.words, 2)}.` : ""}`;
  return matrix("Cosine of each word pair", note, answer, answer.similarities, { limit: 1, digits: 2, kinds: ["word", "mark"], outlined: best });
}

function contributions(answer) {
  if (!answer.contributions) return h("p.aside", `This model's pooling is ${answer.method.pooling}, so its cosine cannot be split among word pairs.`);
  const options = { limit: largest(answer.contributions.flat()), digits: 3, kinds: ["word", "mark", "special"] };
  return matrix("Each pair's contribution", `Together they make ${fixed(answer.cosine)}.`, answer, answer.contributions, options);
}

function matrix(title, note, answer, values, { limit, digits, kinds, outlined }) {
  const [rows, columns] = [answer.first_words, answer.second_words].map((words) => [...words.entries()].filter(([, word]) => kinds.includes(word.kind)));
  const name = (scope) => ([, word]) => h("th", { scope, class: word.kind, title: word.pieces.join(" ") }, visible(word.text));
  const cell = (row, column) =>
    h("td", { style: heat(values[row][column] / (limit || 1)), class: outlined?.has(`${row},${column}`) && "best" }, fixed(values[row][column], digits).replace(/\b0\./, "."));
  const table = h("table.matrix", { "aria-label": title, style: { "--share": `${100 / columns.length}%` } },
    h("thead", h("tr", h("td"), columns.map(name("col")))),
    h("tbody", rows.map((row) => h("tr", name("row")(row), columns.map(([column]) => cell(row[0], column))))));
  return h("section", h("h3", title), h(".scrolls", { tabindex: 0 }, table), h("p.aside", note));
}

function searchCard(page, model, isStatic) {
  const state = page.state({ query: "sorrow for a dead child", indexed: "" });
  const output = page.output();
  const pairing = () => `${model.value} ${corpus.value}`;

  async function search() {
    if (!isStatic()) state.indexed = pairing();
    const answer = await output.ask("search", { model: model.value, corpus: corpus.value, query: state.query });
    if (!answer) return;
    const { hits, passages, mean_score: mean, unknown } = answer;
    output.show(
      unknownNote(unknown),
      h("ol.hits", hits.map((hit) => h("li", h("b", fixed(hit.score)), h("span", { dir: "auto" }, hit.text), place(hit)))),
      h("p.aside", `Searched ${counted(passages, "passage")}. The average one has a cosine of ${fixed(mean)}.`));
  }

  function reset() {
    if (isStatic() || state.indexed === pairing()) return search();
    output.hint("A transformer reads the whole corpus before the first search, which can take minutes. Press Search to start: the work is kept, even if you cancel.");
  }

  const corpus = page.corpusPicker(reset);
  const query = textField("What to look for", state, "query", reset, { delay: 300 });
  return { reset, element: card("Search by meaning", form("Search", search, query, corpus), output.element) };
}
