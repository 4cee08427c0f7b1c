// The last part of view 6: where an expected word ranks, at every layer of every model.
import { heat } from "../../lib/charts.js";
import { choice, textField, toggle } from "../../lib/controls.js";
import { card, counted, fill, fixed, grid, h, whole } from "../../lib/dom.js";
import { form } from "../../lib/sentences.js";

const SEEDS = [[0, "none"], [1, "one seed"], [2, "two seeds"], [3, "three seeds"]];

export function probeCard(page) {
  const offered = page.bench.models.filter((model) => model.kind !== "tokenizer");
  const named = offered.filter((model) => model.named);
  const usual = named.length ? named : offered.filter((model) => model.kind === "table");
  const seeds = page.bench.hasContext && !named.length ? 3 : 0;
  const state = page.state({ sum: "king - man + woman", expect: "queen", seeds, probed: false, allowed: false, cell: "0,0" });
  const chosen = page.state(Object.fromEntries(offered.map((model) => [`with:${model.name}`, usual.includes(model)])));
  const output = page.output();
  const [ranks, detail] = [h(".scrolls"), h(".cell-detail", { "aria-live": "polite" })];
  let result;

  async function run() {
    state.probed = true;
    const models = offered.map((model) => model.name).filter((name) => chosen[`with:${name}`]);
    const answer = await output.ask("probe", { models, seeds: state.seeds, corpus: corpus.value, expression: state.sum, expect: state.expect });
    if (!answer) return;
    result = answer;
    drawRanks();
    const uses = result.words.map((word) => [word.word, word.occurrences, word.contexts || "", word.too_rare ? "too rare to judge" : ""]);
    output.show(
      result.cautions.map((caution) => h("p.message.note", caution)),
      h(".columns",
        h(".stack", h(".row.middle.spread", h("h3", `The rank of “${result.expected}”`), toggle("Let the input words answer", state, "allowed", drawRanks)),
          ranks, h("p.aside", chance(result)), grid(["Word", "Occurrences", "Averaged", ""], uses)),
        detail));
  }

  function drawRanks() {
    const { models, chance: { mean_rank: byChance } } = result;
    const depth = Math.max(...models.map((model) => model.cells.length));
    const buttons = new Map();
    const choose = (key) => {
      const [row, column] = key.split(",").map(Number);
      for (const [each, button] of buttons) button.ariaPressed = each === key;
      fill(detail, cellDetail(result, row, models[row].cells[column]));
    };
    const cell = (row) => (each, column) => {
      const [rank, key] = [state.allowed ? each.rank_allowed : each.rank, `${row},${column}`];
      const style = heat(Math.max(1 - Math.log(rank) / Math.log(byChance + 1), 0));
      const label = `${cellName(result, row, each)}: rank ${rank}`;
      buttons.set(key, h("button", { style, "aria-label": label, onclick: () => choose((state.cell = key)) }, whole(rank), each.layer == null && h("small", " (no layers)")));
      return h("td", { colspan: each.layer == null && depth }, buttons.get(key));
    };
    const isLayered = models.some((model) => model.kind !== "static");
    fill(ranks, h("table.ranks",
      isLayered && h("thead", h("tr", h("th", { scope: "col" }, "Layer"), Array.from({ length: depth }, (_, layer) => h("th", { scope: "col" }, `${layer}`)))),
      h("tbody", models.map((model, row) => h("tr", h("th", { scope: "row" }, modelName(result, row)), model.cells.map(cell(row)))))));
    choose(buttons.has(state.cell) ? state.cell : "0,0");
  }

  const changed = () => ((state.probed = false), output.clear());
  const corpus = page.corpusPicker(changed, { label: "Contexts from", key: "contexts" });
  const fields = [textField("Arithmetic", state, "sum", changed, { delay: 0 }), textField("Expected word", state, "expect", changed, { delay: 0 })];
  if (state.probed) run();
  return card("Does the arithmetic work inside a model?",
    h("p.aside", "Each word is averaged over its contexts, at every layer, and the expected word is ranked among the text's frequent words. ",
      "A character model is trained on Shakespeare when first asked for, in about a minute for each seed, and lines that it has seen are left out."),
    h(".row.middle", { role: "group", "aria-label": "Models to probe" }, offered.map((model) => toggle(model.label, chosen, `with:${model.name}`, changed))),
    form("Run the probe", run, fields, choice("Character models", state, "seeds", changed, SEEDS), corpus),
    output.element);
}

function modelName({ labels, models }, row) {
  const { seed, run } = models[row];
  return labels[row] + (run ? `, run ${run}` : seed == null ? "" : `, seed ${seed}`);
}

const cellName = (result, row, { layer }) => modelName(result, row) + (layer == null ? "" : `, layer ${layer}`);

function chance({ chance: { candidates, mean_rank: rank, top_ten: topTen }, held_out_words: words, lines_left_out: seen }) {
  return `Chance is rank ${whole(rank)} of ${counted(candidates, "candidate")}, and the top ten ${fixed(100 * topTen, 1)}% of the time. `
    + `Stronger colour is further above chance. From ${counted(words, "word")} of text${seen ? `, after leaving out ${counted(seen, "line")} seen in training` : ""}.`;
}

function cellDetail(result, row, cell) {
  const rare = new Set(result.models[row].kind === "static" ? [] : result.too_rare);
  const hit = (each) => (each ? [h(each.word === result.expected ? "mark" : "span", each.word, rare.has(each.word) && " ?"), h("span.aside", fixed(each.score))] : ["", ""]);
  return [
    h("h3", cellName(result, row, cell)),
    grid(["", "Inputs excluded", "Cosine", "Inputs allowed", "Cosine"], cell.allowed.map((each, index) => [index + 1, ...hit(cell.excluded[index]), ...hit(each)])),
    h("p.aside", `“${result.expected}” has a cosine of ${fixed(cell.cosine)}, and the average candidate ${fixed(cell.baseline)}. `,
      `Among the neighbours of “${result.base}”, with no arithmetic, its rank is ${whole(cell.rank_without_arithmetic)}. `,
      rare.size > 0 && "? marks a word with under 20 occurrences."),
  ];
}
