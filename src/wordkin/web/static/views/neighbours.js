// View 5: neighbours and arithmetic.
import { choice, examples, numberField, queryField } from "../lib/controls.js";
import { card, fill, h, visible } from "../lib/dom.js";
import { auditCard } from "./neighbours/audit.js";
import { evidenceOf } from "./neighbours/evidence.js";
import { parallelogramChart } from "./neighbours/parallelogram.js";
import { floorOf, footnote, markChosen, ranking } from "./neighbours/ranking.js";

export default function neighbours(page) {
  const state = page.state({ word: "", sum: "", k: 10, corpus: "", neighbour: "", answer: "" });
  const [opening, near, nearWhy, sum, sumWhy] = Array.from({ length: 5 }, () => page.output());
  const [wordExamples, sumExamples] = [h("div"), h("div")];
  const picture = parallelogramChart(page);
  const about = {}; // the word that each list's answers are compared with

  async function open() {
    const offered = await opening.ask("examples", { model: model.value });
    if (!offered) return [near, nearWhy, sum, sumWhy].forEach((output) => output.clear());
    const buttons = (queries, field) => queries.length > 0 && examples(queries.map((query) => [query, () => field.ask(query)]));
    fill(wordExamples, buttons(offered.words, word));
    fill(sumExamples, buttons(offered.sums, expression));
    word.control.value = state.word || offered.words[0];
    expression.control.value = state.sum || (offered.sums[0] ?? "");
    askBoth();
  }

  const askBoth = () => (askNear(), expression.control.value ? askSum() : sum.clear());

  async function askNear() {
    const answer = await near.ask("near", { model: model.value, word: word.control.value, k: state.k });
    if (!answer) return nearWhy.clear();
    const { query, hits, composed } = answer.found;
    about.neighbour = answer.about;
    near.show(composition(composed), ranking(`Nearest to ${visible(query)}`, hits, { choose: explainNeighbour }), footnote(hits));
    explainNeighbour(state.neighbour);
  }

  async function askSum() {
    const answer = await sum.ask("analogy", { model: model.value, expression: expression.control.value, k: state.k });
    if (!answer) return sumWhy.clear();
    const { excluded, allowed, inputs, composed } = answer.found;
    const options = { inputs, floor: floorOf([...excluded, ...allowed]), choose: explainAnswer };
    about.answer = answer.about;
    sum.show(composition(composed), excluded[0] && verdict(excluded[0].word, allowed[0].word),
      h(".columns.arithmetic", ranking("Inputs excluded", excluded, options), ranking("Inputs allowed", allowed, options), answer.picture ? picture.element : h("p.aside", answer.unpictured)));
    picture.draw(answer.picture ?? null);
    explainAnswer(state.answer);
  }

  const corpusName = () => state.corpus || page.bench.models.find((each) => each.name === model.value)?.corpus || page.bench.corpora.find((each) => each.named)?.name;

  const explainer = (key, list, output, hint) => async (other) => {
    state[key] = other;
    markChosen(list.element, other);
    if (!other) return output.hint(hint);
    if (!corpusName()) return output.hint(["To quote lines, the workbench needs the text too. Choose one under “Lines from”, or start it with: ", h("code", "wordkin serve MODEL --corpus FILES")]);
    const answer = await output.ask("evidence", { model: model.value, corpus: corpusName(), word: about[key], other });
    if (!answer) return;
    output.show(h(".evidence", { tabindex: 0, role: "region", "aria-label": "Evidence" }, evidenceOf(answer),
      key === "neighbour" && h("p", h("button", { onclick: () => (word.ask(other), word.control.focus()) }, `Go on to the neighbours of ${visible(other)}`))));
  };
  const explainNeighbour = explainer("neighbour", near, nearWhy, "Click a neighbour to see the company it shares with your word, in real lines of the text.");
  const explainAnswer = explainer("answer", sum, sumWhy, null);

  const word = queryField("A word", state, "word", () => ((state.neighbour = ""), askNear()));
  const expression = queryField("Words added and taken away", state, "sum", () => ((state.answer = ""), askSum()), "Work out");
  const model = page.modelPicker(["table", "transformer"], () => (Object.assign(state, { neighbour: "", answer: "" }), audit.reset(), open()));
  const corpora = [["", "automatic"], ...page.bench.corpora.map(({ name, label }) => [name, label])];
  const audit = auditCard(page, model);
  for (const [output, field] of [[near, word], [sum, expression]]) output.onSuggestion = (wrong, right) => field.ask(replaceWord(field.control.value, wrong, right));

  opening.body.hidden = true;
  opening.show(
    card(null, h(".row", word, wordExamples), h(".columns.near", near.element, nearWhy.element)),
    card(null, h(".row", expression, sumExamples), sum.element, sumWhy.element),
    audit.element);
  open();
  return [h(".row.settings", model, choice("Lines from", state, "corpus", askBoth, corpora), numberField("Words listed", state, "k", askBoth, { min: 1, max: 100 })), opening.element];
}

function verdict(excluded, allowed) {
  const bold = (word) => h("b", h("bdi", visible(word)));
  return h("p.verdict", excluded === allowed
    ? [bold(excluded), " comes first under both rules."]
    : [bold(excluded), " comes first only when the inputs are excluded. The word nearest to the sum is ", bold(allowed), " itself."]);
}

const composition = (composed) =>
  composed.map(({ word, pieces, ngrams }) => h("p.message.note", `“${visible(word)}” has no row of its own. It is composed as the mean of ${pieces.join(" ") || `${ngrams} character n-grams`}.`));

/** Whole words first, so that "man" is not found inside "woman". */
function replaceWord(text, wrong, right) {
  const words = text.split(" ");
  return words.includes(wrong) ? words.map((each) => (each === wrong ? right : each)).join(" ") : text.replace(wrong, () => right);
}
