// Building elements. A string is always text: nothing here parses HTML, and the page's policy forbids innerHTML.

/** h("button.primary", {onclick, "aria-label": "Go", style: {"--x": 1}}, "text", child, [more]). Attributes are optional. */
export const h = (name, ...rest) => build((tag) => document.createElement(tag), name, rest);
export const svg = (name, ...rest) => build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), name, rest);

function build(create, name, rest) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag || "div");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  fill(element, rest);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (key === "value") element.value = value;
    else if (key.startsWith("aria-") && value != null) element.setAttribute(key, value);
    else if (value != null && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return element;
}

/** Replace an element's children. Arrays are flattened; null, undefined and false are skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** A token with its spaces and control characters made visible. */
export function visible(token) {
  const marks = { " ": "␣", "\n": "↵", "\t": "⇥" };
  const unseen = /[\0- \x7f-\xa0\xad\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g;
  return token.replace(unseen, (each) => marks[each] ?? `‹${each.charCodeAt(0).toString(16).toUpperCase()}›`);
}

export const whole = (number) => number.toLocaleString("en-US");
export const fixed = (number, digits = 3) => (number == null ? "–" : number.toFixed(digits).replace("-", "−"));
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** `heading` is a title, or [title, ...what stands to its right], or null. */
export function card(heading, ...children) {
  const [title, ...beside] = [heading].flat();
  return h("section.card", title && h("header", h("h2", title), beside), children);
}

/** A token, with a detail such as its ID. With `onclick` among the attributes it is a button. */
export const chip = (token, detail, attributes = {}) =>
  h(attributes.onclick ? "button.chip" : "span.chip", attributes, visible(token), detail != null && h("small", `${detail}`));

/** Large numbers, each given as [figure, meaning] or [figure, meaning, series]. */
export const figures = (...entries) =>
  h(".figures", entries.map(([figure, meaning, series]) => h(series == null ? "div" : `.series-${series}`, h("b", figure), meaning)));

/** A table. Numbers line up on the right; a cell may also be text or an element. */
export function grid(header, rows) {
  const kind = (column) => (typeof rows[0]?.[column] === "number" ? ".number" : "");
  const text = (cell) => (typeof cell !== "number" ? cell : Number.isInteger(cell) ? whole(cell) : fixed(cell));
  const head = h("tr", header.map((title, column) => h(`th${kind(column)}`, { scope: "col" }, title)));
  const body = rows.map((row) => h("tr", row.map((cell, column) => h(`td${kind(column)}`, text(cell)))));
  return h("table.grid", h("thead", head), h("tbody", body));
}
