// A list of hits as bars, with error bars where the model has runs.
import { linear } from "../../lib/charts.js";
import { fixed, h, visible } from "../../lib/dom.js";

/** `choose(word)` is called on a click. Words among `inputs` are tagged. Give lists that are compared one `floor`. */
export function ranking(title, hits, { choose, inputs = [], floor = floorOf(hits) }) {
  const place = linear([floor, 1], [0, 100]);
  const span = (from, to) => ({ left: `${place(Math.min(from, to))}%`, width: `${Math.abs(place(to) - place(from))}%` });
  const hasRuns = hits.some((hit) => hit.spread);
  const row = ({ word, score, spread, in_top_ten }, index) => {
    const interval = spread?.low != null && `90% interval ${fixed(spread.low)} to ${fixed(spread.high)}`;
    return h("tr", { "data-word": word, class: inputs.includes(word) && "input" },
      h("td.rank", `${index + 1}`),
      h("th", { scope: "row" }, h("button.hit", { onclick: () => choose(word) }, h("bdi", visible(word)), inputs.includes(word) && h("small", "input"))),
      h("td.bars", { onclick: () => choose(word) },
        h(".track", h("i.span", { style: span(0, 1) }), h("i.bar", { style: span(0, score) }), interval && h("i.whisker", { style: span(spread.low, spread.high), role: "img", title: interval }))),
      h("td.number.score", fixed(score)),
      spread && h("td.number.votes", { title: `${spread.lacking} of the runs lack a word` }, `${in_top_ten}/${spread.runs}`));
  };
  return h("table.ranking",
    h("thead", h("tr", h("th", { colspan: 3 }, h("h3", title)), h("th.number", "cosine"), hasRuns && h("th.number", "runs"))),
    h("tbody", hits.map(row)));
}

export const floorOf = (hits) => Math.min(0, ...hits.flatMap(({ score, spread }) => [score, spread?.low ?? 0]));

export function footnote(hits) {
  const runs = hits[0]?.spread?.runs;
  return h("p.aside", runs
    ? `Whiskers are 90% intervals over ${runs} more runs on resampled text; “runs” counts those with the word in their top ten.`
    : "There are no error bars, because this model was not trained with --runs.",
    hits.some(({ word }) => /^[Ġ▁]./.test(word)) && " Ġ or ▁ is how a tokenizer writes the space before a word.");
}

export function markChosen(parent, word) {
  for (const row of parent.querySelectorAll("[data-word]")) {
    row.classList.toggle("chosen", row.dataset.word === word);
    row.querySelector("button").ariaPressed = row.dataset.word === word;
  }
}
