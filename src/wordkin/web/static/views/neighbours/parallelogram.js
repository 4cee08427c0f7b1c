// The plane through an analogy's three words, with the shadows of its answers.
import { rem } from "../../lib/charts.js";
import { fill, fixed, h, svg, visible } from "../../lib/dom.js";
import { labelWidth, nearestEdge, placeLabels } from "../../lib/labels.js";

export function parallelogramChart(page) {
  const [plot, caption] = [h(".plot"), h("figcaption.aside")];
  let latest;

  function draw(picture = latest) {
    latest = picture;
    if (!picture || !plot.clientWidth) return;
    const { corners, answers } = picture;
    const [size, unit, all] = [[plot.clientWidth, plot.clientHeight], rem(), [...corners, ...answers]];
    const [[left, right], [bottom, top]] = ["x", "y"].map((axis) => all.map((point) => point[axis])).map((values) => [Math.min(...values), Math.max(...values)]);
    const zoom = Math.min((size[0] - 4 * unit) / (right - left), (size[1] - 4.6 * unit) / (top - bottom));
    const places = all.map(({ x, y }) => [size[0] / 2 + (x - (left + right) / 2) * zoom, size[1] / 2 - (y - (bottom + top) / 2) * zoom]);
    const [taken, start, sum, added] = places;
    const names = all.map((point, index) => (index === 2 ? point.word : index < 4 ? visible(point.word) : `${index - 3}. ${visible(point.word)}`));
    const widths = names.map((name) => labelWidth(name, plot));
    const outside = places.map((_, index) => (index < 4 ? [0, [1, 1, -1, -1][index] * 1.3 * unit] : [-widths[index] / 2, 0]));
    const labels = placeLabels(places.map(([x, y], index) => ({ x, y, width: widths[index] })), size, 1.3 * unit, outside, 1);
    const line = (kind, [x1, y1], [x2, y2]) => svg(`line.${kind}`, { x1, y1, x2, y2 });
    const angle = (Math.atan2(added[1] - taken[1], added[0] - taken[0]) * 180) / Math.PI;
    const arrow = (from, to) => [line("offset", from, to), svg("path.head", { d: "M-4 0l-14-6v12z", transform: `translate(${to}) rotate(${angle})` })];
    const kind = (index) => (index === 2 ? "sum" : index < 4 ? "corner" : "answer");
    fill(plot, svg("svg", { role: "img", "aria-label": `The parallelogram of ${names.slice(0, 4).join(", ")}` },
      svg("polygon", { points: places.slice(0, 4).join(" ") }),
      arrow(taken, added), arrow(start, sum),
      places[4] && line("miss", sum, places[4]),
      places.map(([cx, cy], index) => svg(`g.${kind(index)}`,
        line("leader", [cx, cy], nearestEdge([cx, cy], labels[index], widths[index], 1.3 * unit)),
        svg("circle", { cx, cy, r: 0.33 * unit }),
        svg("text", { x: labels[index][0], y: labels[index][1], dy: "0.33em" }, names[index])))));
    fill(caption, "The corners are exact. Hollow points are the answers' shadows on this plane",
      answers[0] ? `: “${visible(answers[0].word)}” is really ${fixed(answers[0].off_plane, 2)} off it, and ${fixed(answers[0].from_sum, 2)} from the sum. The arrow is ${fixed(corners[1].from_sum, 2)} long.` : ".");
  }

  page.onResize(plot, draw);
  return { element: h("figure.parallelogram", plot, caption), draw };
}
