// What the views of words in their sentences share.
import { h } from "./dom.js";

/** A sentence with the characters of a span marked, and shortened to about `reach` of them on each side. */
export function marked(sentence, [start, end], reach = 90) {
  const characters = [...sentence]; // the server counts code points
  const part = (from, to) => characters.slice(Math.max(from, 0), to).join("");
  const before = start > reach ? part(start - reach, start).replace(/^(\S*\s)?/, "…") : part(0, start);
  const after = characters.length - end > reach ? part(end, end + reach).replace(/(\s\S*)?$/, "…") : part(end);
  return h("span", { dir: "auto" }, before, h("mark", part(start, end)), after);
}

export const place = ({ file, line }) => h("span.aside.place", { title: file }, `${file?.split(/[\\/]/).at(-1) ?? "line"}:${line}`);

/** Controls and a button. The button, or Enter in a field, starts work that is too slow to start by itself. */
export const form = (button, start, ...controls) =>
  h("form.row", { onsubmit: (event) => (event.preventDefault(), start()) }, controls, h("button.primary", button));
