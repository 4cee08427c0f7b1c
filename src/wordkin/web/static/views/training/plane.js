// Words as points on a plane, gliding from one epoch's table to the next.
import { linear, rem, ticks } from "../../lib/charts.js";
import { fill, fixed, h, svg } from "../../lib/dom.js";
import { labelWidth, nearestEdge, placeLabels } from "../../lib/labels.js";

// Topics differ in shape as well as in colour. The last is for words of no topic.
const SHAPES = ["M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0", "M-4.5-4.5h9v9h-9z", "M0-6 6 5H-6z", "M0-6.5 6.5 0 0 6.5-6.5 0z", "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0"];
const seriesOf = (topic) => `series-${topic < 0 ? 5 : topic}`;
const shape = (topic) => svg("path.point", { d: SHAPES.at(topic) });
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export const legendKey = (topic, name) => h(`span.key.${seriesOf(topic)}`, svg("svg", { viewBox: "-7 -7 14 14" }, shape(topic)), name);

export class Plane {
  #marks = [];
  #shown = null;
  #animation = 0;

  constructor(page, onWord) {
    this.onWord = onWord;
    [this.grid, this.leaders, this.points] = [svg("g"), svg("g"), svg("g")];
    this.element = h(".plane", svg("svg", { role: "img", "aria-label": "Each word at its two numbers" }, this.grid, this.leaders, this.points));
    page.onResize(this.element, () => this.rows && this.show(this.rows, 0));
    page.signal.addEventListener("abort", () => cancelAnimationFrame(this.#animation));
  }

  /** `topics` gives each word's topic, as a number, or −1. */
  load(words, topics) {
    this.#shown = null;
    this.#marks = words.map((word, index) => {
      const [point, label, leader] = [shape(topics[index]), svg("text", { dy: "0.33em" }, word), svg(`line.leader.${seriesOf(topics[index])}`)];
      const group = svg(`g.word.${seriesOf(topics[index])}`, { "data-word": word, onclick: () => this.onWord(word) }, point, label);
      return { word, index, point, label, leader, group, isMinor: topics[index] < 0 };
    });
    this.#marks.sort((a, b) => a.isMinor - b.isMinor); // topic words choose their labels' places first
    fill(this.leaders, this.#marks.map((mark) => mark.leader));
    fill(this.points, this.#marks.map((mark) => mark.group));
  }

  mark(word) {
    for (const mark of this.#marks) mark.group.classList.toggle("chosen", mark.word === word);
  }

  show(rows, milliseconds) {
    this.rows = rows;
    if (!this.element.clientWidth) return;
    const [from, to, started] = [this.#shown, this.#layOut(rows), performance.now()];
    const step = () => {
      const share = from && milliseconds && !stillness.matches ? Math.min((performance.now() - started) / milliseconds, 1) : 1;
      this.#draw(share === 1 ? to : to.map((part, index) => part.map((value, at) => from[index][at] + (value - from[index][at]) * share)));
      if (share < 1) this.#animation = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.#animation);
    step();
  }

  /** The camera as [centre x, centre y, pixels to a unit], then each word's [x, y, label x, label y] in pixels. */
  #layOut(rows) {
    const size = [this.element.clientWidth, this.element.clientHeight];
    const bounds = [0, 1].map((axis) => rows.map((row) => row[axis])).map((values) => [Math.min(...values), Math.max(...values)]);
    const zoom = Math.min(...bounds.map(([low, high], axis) => (0.78 * size[axis]) / Math.max(high - low, 0.5)));
    const camera = [...bounds.map(([low, high]) => (low + high) / 2), zoom];
    const [x, y] = this.#scales(camera);
    this.height = 1.15 * parseFloat(getComputedStyle(this.element).fontSize);
    for (const mark of this.#marks) mark.width = labelWidth(mark.word, mark.label);
    const points = this.#marks.map(({ index, width }) => ({ x: x(rows[index][0]), y: y(rows[index][1]), width }));
    const labels = placeLabels(points, size, this.height, this.#shown?.slice(1).map(([px, py, lx, ly]) => [lx - px, ly - py]));
    return [camera, ...points.map((point, index) => [point.x, point.y, ...labels[index]])];
  }

  #scales([centreX, centreY, zoom]) {
    const [middleX, middleY] = [this.element.clientWidth / 2, this.element.clientHeight / 2];
    return [linear([centreX, centreX + 1], [middleX, middleX + zoom]), linear([centreY, centreY + 1], [middleY, middleY - zoom])];
  }

  #draw(state) {
    const [[centreX, centreY, zoom], ...places] = (this.#shown = state);
    const [x, y] = this.#scales(state[0]);
    const [width, height, scale] = [this.element.clientWidth, this.element.clientHeight, this.height / 17];
    const levels = (centre, pixels) => ticks(centre - pixels / 2 / zoom, centre + pixels / 2 / zoom, pixels / (6 * rem()));
    const rule = (level, ends) => svg(level ? "line.rule" : "line.axis", ends);
    fill(this.grid,
      levels(centreX, width).map((level) => [rule(level, { x1: x(level), x2: x(level), y2: height }), x(level) > 40 && x(level) < width - 30 && svg("text", { x: x(level) + 4, y: height - 5 }, fixed(level, 1))]),
      levels(centreY, height).map((level) => [rule(level, { y1: y(level), y2: y(level), x2: width }), svg("text", { x: 4, y: y(level) - 4 }, fixed(level, 1))]));
    this.#marks.forEach(({ point, label, leader, width: wide }, index) => {
      const [px, py, lx, ly] = places[index];
      const [x2, y2] = nearestEdge([px, py], [lx, ly], wide, this.height);
      point.setAttribute("transform", `translate(${px} ${py}) scale(${scale})`);
      label.setAttribute("transform", `translate(${lx} ${ly})`);
      for (const pair of Object.entries({ x1: px, y1: py, x2, y2 })) leader.setAttribute(...pair);
    });
  }
}
