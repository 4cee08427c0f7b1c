// Starts the map in a saved page, where every answer was worked out beforehand.

import { folded, MapExplorer, unpack } from "./explorer.js";

const saved = JSON.parse(document.getElementById("map-data").textContent);
const explorer = new MapExplorer(document.getElementById("map"), { describe: savedPlacement });
let links;

function savedPlacement(typed, index) {
  const { words, points, colours } = explorer.picture.map, k = colours.length - 1;
  const further = (matches) => saved.placed.find(({ word, fitted }) => !fitted && matches(word));
  index ??= words.indexOf(typed);
  const placed = index < 0 && (further((word) => word === typed) ?? further((word) => folded(word) === folded(typed)));
  if (placed) return placed;
  if (index < 0) index = explorer.foldedWords.indexOf(folded(typed));
  if (index < 0) throw new Error(`“${typed}” is not on this map. To place it, use wordkin map with --place, or wordkin serve.`);
  links ??= { rows: unpack(saved.neighbours, Int32Array), cosines: unpack(saved.thousandths, Int16Array), kept: unpack(saved.links_kept, Uint8Array) };
  const point = (row) => ({ word: words[row], x: points[2 * row], y: points[2 * row + 1] });
  const link = (at) => ({ ...point(links.rows[at]), score: links.cosines[at] / 1000, kept: links.kept[at] > 0 });
  return { ...point(index), fitted: true, neighbours: Array.from({ length: k }, (_, rank) => link(index * k + rank)) };
}

explorer.show(saved.map);
for (const placement of saved.placed) explorer.mark(placement);
if (saved.placed.length === 1) explorer.choose(saved.placed[0].word);
