// The real lines behind a pair of words.
import { chip, counted, fixed, h, visible, whole } from "../../lib/dom.js";

export function evidenceOf({ found, together, verdicts, places }) {
  const quotations = (lines) => h("ul.lines", lines.map((line) => quotation(line, places)));
  const named = together.words.map((word) => `“${visible(word)}”`).join(" and ");
  const lines = h("div", h("p.aside", `${counted(together.total, "line")} with ${named}`), quotations(together.lines));
  if (!found) return [h("h3", `Where ${named} occurs`), lines];
  const { first, second, shared } = found;
  const rate = (usage, met) => `${fixed(met.ratio, 1)}× chance near ${visible(usage.word)}`;
  const context = (each) =>
    h("div", h("p", chip(each.word), " ", h("span.aside", `${rate(first, each.first)}, ${rate(second, each.second)}`)), quotations([...each.first.lines, ...each.second.lines]));
  const apart = ({ word, count, apart: contexts }) =>
    h("p.row.tight", h("span.aside", `More with ${visible(word)}, seen ${whole(count)} times:`), contexts.length ? contexts.map((each) => chip(each.word, null, { class: "plain" })) : "nothing");
  return [
    h("h3", `The company that ${named} share`),
    shared.length ? shared.map(context) : h("p", "No shared context word stands out from chance."),
    lines, apart(first), apart(second),
    verdicts.map((verdict) => h("p.aside", verdict)),
  ];
}

function quotation({ file, line, text, marks }, places) {
  const letters = [...text]; // the marks count characters, where JavaScript would count halves of some
  const edges = [0, ...marks.flat(), letters.length];
  const runs = edges.slice(1).map((end, index) => h(index % 2 ? "mark" : "span", letters.slice(edges[index], end).join("")));
  return h("li", h("q", { dir: "auto" }, runs), " ", h("small", `${places[file] ?? file}:${line}`));
}
