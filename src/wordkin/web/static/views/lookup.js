// View 2: token, ID, row.
import { heat, heatScale, heatStrip } from "../lib/charts.js";
import { field, textField, toggle } from "../lib/controls.js";
import { card, chip, fill, fixed, h, whole } from "../lib/dom.js";

const TOY = [[0, 0, 0, 0.9], [0.9, 0.2, -0.5, -0.3], [0.1, -0.7, 0, -0.2], [0, -0.1, 0, 0.8], [-0.8, -0.6, -0.2, -0.3], [0.9, 0.4, 0.3, -0.3], [0.2, 0.9, 0, -0.2]];
const AXES = ["alive", "moving", "big", "grammar"];
const SHOWN_NUMBERS = 6;
const bounded = (value) => Math.max(-1e6, Math.min(value, 1e6)); // an error would hide the cell that caused it

export default function lookup(page) {
  const state = page.state({ text: "the cat sat on the mat", token: 1, id: "", positions: false, toy: TOY.join() });
  const output = page.output();
  const [chips, tableTitle, tableBody, size, readout, sequence] = [h(".chips.tokens"), h("span"), h(".scrolls"), h("p.size"), h(".readout"), h(".sequence")];
  const isToy = () => model.value === "toy";
  const toyRows = () => TOY.map((row, at) => row.map((_, column) => bounded(Number(state.toy.split(",")[at * row.length + column]) || 0)));
  let answer, toyTable;

  async function look() {
    const row = state.id === "" ? null : Number(state.id);
    const found = await output.ask("look", { model: model.value, text: state.text, toy: toyRows(), token: state.token, row, positions: state.positions });
    if (!found) return;
    answer = found;
    if (document.activeElement !== idInput) idInput.value = answer.id ?? "";
    draw();
  }

  function choose(choice) {
    Object.assign(state, { id: "" }, choice);
    look();
  }

  function draw() {
    if (!answer) return;
    const { tokens, token, id, rows, size: { words, dim, parameters } } = answer;
    const focused = document.activeElement.dataset.focus;
    fill(chips, tokens.map((each, index) =>
      chip(each.token, each.id ?? (each.row ? "composed" : "unknown"), {
        onclick: () => choose({ token: index }), "aria-pressed": index === token, "data-focus": `token ${index}`,
        class: id !== null && each.id === id ? "twin" : !each.row && "plain",
      })));
    fill(tableTitle, isToy() ? "The table: edit any number" : "The table, around that row");
    if (isToy()) drawToy();
    else fill(tableBody, h("table.rows.real", h("tbody", gap(rows[0].id), rows.map((each) => tableRow(each, h("td", strip(each.row, each.token)))), gap(words - 1 - rows.at(-1).id))));
    for (const row of tableBody.querySelectorAll("[data-id]")) row.classList.toggle("lit", Number(row.dataset.id) === id);
    fill(size, h("span", h("b", whole(words)), " tokens × ", h("b", whole(dim)), " dimensions = ", h("b", whole(parameters)), " numbers"), !isToy() && heatScale(answer.usual));
    drawReadout(tokens[token] ?? rows.find((each) => each.id === id));
    drawSequence();
    if (focused) output.element.querySelector(`[data-focus="${focused}"]`)?.focus();
  }

  const share = (value) => value / (isToy() ? 1.2 : answer.usual);
  const strip = (values, name) => heatStrip(values, answer.usual, `The ${values.length} numbers of ${name}`);
  const gap = (count) => count > 0 && h("tr.gap", h("td.number", "⋮"), h("td", { colspan: 2 }, `${whole(count)} more`));
  const tableRow = ({ id, token }, cells) =>
    h("tr", { "data-id": id }, h("td.number", `${id}`), h("th", { scope: "row" }, chip(token, null, { class: "plain", onclick: () => choose({ id: `${id}` }), "data-focus": `row ${id}` })), cells);

  /** The inputs are made once, so that typing in one is never interrupted. */
  function drawToy() {
    const edit = () => ((state.toy = [...toyTable.querySelectorAll("input")].map((input) => Number(input.value)).join()), look());
    const cell = ({ token }, value, column) =>
      h("td", h("input", { type: "number", step: 0.1, min: -1e6, max: 1e6, value: Number(value.toPrecision(6)), "aria-label": `${token}, ${AXES[column]}`, oninput: edit }));
    toyTable ??= h("table.rows.toy",
      h("caption.aside", "The axis names are pretend. Real dimensions have none, and mean nothing one by one."),
      h("thead", h("tr", h("th.number", "ID"), h("th", "token"), AXES.map((name) => h("th.axis", `“${name}”`, h("small", "pretend"))))),
      h("tbody", answer.rows.map((each) => tableRow(each, each.row.map((value, column) => cell(each, value, column))))));
    const values = answer.rows.flatMap((each) => each.row);
    toyTable.querySelectorAll("input").forEach((input, index) => Object.assign(input.style, heat(share(values[index]))));
    if (!tableBody.contains(toyTable)) fill(tableBody, toyTable);
  }

  const cells = (values) =>
    h(".cells", values.slice(0, SHOWN_NUMBERS).map((value) => h("span", { style: heat(share(value)) }, fixed(value, isToy() ? 2 : 3))), values.length > SHOWN_NUMBERS && h("i", "…"));

  function drawReadout({ token, id, row, position, added, sum }) {
    const line = (kind, sign, title, values) =>
      h(`.line.${kind}`, h("b.sign", sign), h(".stack", h("span.aside", title), cells(values), values.length > SHOWN_NUMBERS && strip(values, title)));
    const place = id === null ? (row ? "no ID" : "not in the table") : `ID ${id}`;
    fill(readout,
      h(".way", chip(token, null, { class: "marked" }), "→", h("b", place), row && ["→", h("span", id === null ? "a composed row" : `row ${id}`)]),
      row ? line("own", "", `its ${row.length} numbers`, row) : h("p.aside", "This table has no row for it. A subword tokenizer would have split it into pieces that do have rows."),
      added && [line("added", "+", `the ${isToy() ? "sinusoidal" : "model's own"} vector for position ${position}`, added), line("total", "=", "what the model works with", sum)],
      row && !added && h("p.aside", answer.token < 0 && state.positions ? "This token is not in the text, so it has no position." : "Nothing was worked out: these numbers are a copy of the row."));
  }

  function drawSequence() {
    const { tokens, id } = answer;
    const remark = (each, index) => {
      const earlier = tokens.findIndex((other) => other.token === each.token);
      if (!each.row) return "unknown";
      return earlier === index ? "" : each.sum ? `no longer like position\u00a0${tokens[earlier].position}` : `the same as position ${earlier}`;
    };
    const numbers = (values, name) => (!values ? h("span") : values.length > SHOWN_NUMBERS ? strip(values, name) : cells(values));
    fill(sequence, tokens.map((each, index) =>
      h(".entry", { class: id !== null && each.id === id && "lit" },
        h("span.aside.number", `${each.position ?? index}`), h("span", chip(each.token, null, { class: "plain" })), numbers(each.sum ?? each.row, each.token), h("span.aside.remark", remark(each, index)))));
  }

  const model = page.modelPicker(["table", "transformer"], () => choose({}), { label: "Table", before: [["toy", "A toy: 7 tokens × 4"]] });
  const idInput = h("input", { type: "number", min: 0, value: state.id, oninput: () => idInput.value && choose({ id: idInput.value }) });
  const reset = () => ((state.toy = TOY.join()), (toyTable = null), look());
  const resetButton = h("button.quiet.reset", { onclick: reset }, "Reset");
  page.onTheme(draw);
  output.body.hidden = true;
  output.show(chips, h(".columns", card([tableTitle, resetButton], tableBody, size), h(".stack", card("The readout", readout), card("The whole text, as rows", sequence))));
  look();
  return [
    card(null, h(".row", model, textField("Text", state, "text", () => choose({})), field("or an ID", idInput), toggle("Add the position vector", state, "positions", look))),
    output.element,
  ];
}
