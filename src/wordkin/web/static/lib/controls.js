// Labelled controls. Each shows `state[key]`, writes it back, which also changes the URL, and then calls `changed`.
import { h } from "./dom.js";

export const field = (label, control) => h("label.field", h("span", label), control);

function bind(control, state, key, changed, read, delay = 0) {
  let timer;
  control.addEventListener("input", () => {
    state[key] = read();
    clearTimeout(timer);
    if (delay) timer = setTimeout(() => changed?.(), delay);
    else changed?.();
  });
  return control;
}

/** One line, or several with `rows`. `changed` is called when typing pauses. The field's `.control` is the input. */
export function textField(label, state, key, changed, { rows, delay = 180, ...attributes } = {}) {
  const common = { value: state[key], spellcheck: "false", autocomplete: "off", autocapitalize: "off", dir: "auto" };
  const control = h(rows ? "textarea" : "input", { ...common, rows, ...attributes });
  const element = field(label, bind(control, state, key, changed, () => control.value, delay));
  element.classList.toggle("grow", !rows);
  return element;
}

/** For a word, which is wrong until it is typed to the end: `submitted` is called on Enter or the button. */
export function queryField(label, state, key, submitted, action = "Find") {
  const typed = textField(label, { [key]: state[key] }, key, null);
  const submit = (text) => ((state[key] = typed.control.value = text), submitted());
  const form = h("form.row.grow", { onsubmit: (event) => (event.preventDefault(), submit(typed.control.value)) }, typed, h("button.primary", action));
  return Object.assign(form, { control: typed.control, ask: submit });
}

export function numberField(label, state, key, changed, attributes = {}) {
  const control = h("input", { type: "number", value: state[key], ...attributes });
  return field(label, bind(control, state, key, changed, () => Number(control.value), 250));
}

/** `options` is a list of [value, label]. A value in the URL that is not among them is shown as missing. */
export function choice(label, state, key, changed, options) {
  const known = options.some(([value]) => value === state[key]);
  const all = known ? options : [...options, [state[key], `${state[key]} (not on offer)`]];
  const control = h("select", all.map(([value, text]) => h("option", { selected: value === state[key] }, text)));
  return field(label, bind(control, state, key, changed, () => all[control.selectedIndex][0]));
}

export function toggle(label, state, key, changed) {
  const control = h("input", { type: "checkbox", role: "switch", checked: state[key] });
  return h("label.toggle", bind(control, state, key, changed, () => control.checked), label);
}

/** A row of small buttons, from a list of [label, what to do]. */
export const examples = (entries, title = "Try") =>
  h(".row.tight", h("span.aside", title), entries.map(([label, onclick]) => h("button.quiet", { onclick }, label)));
