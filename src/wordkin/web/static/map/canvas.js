// The picture: dots, labels, and lines from the chosen word to its true neighbours.

import { Camera } from "./camera.js";
import { Dots } from "./dots.js";
import { Labeller, LINE, Room, shown } from "./labels.js";

const FONT = "13px system-ui, sans-serif";
const HIT = 12; // px

export class MapCanvas {
  map = { words: [], points: [], kept: [], colours: [] };
  /** Placements: those that stay marked, and the one whose neighbours are linked. */
  marks = [];
  chosen = null;
  /** What the last frame wrote, each with text, left, top and width. */
  labels = [];
  #dots = new Dots();
  #labeller = new Labeller();
  #hovered = -1;
  #frame = 0;

  /** `on` has picked(word, index), where a word that is not the map's own has no index, and moved(). */
  constructor(canvas, on, signal) {
    Object.assign(this, { canvas, on, context: canvas.getContext("2d", { alpha: false }) });
    const redraw = () => this.redraw();
    this.camera = new Camera(canvas, {
      moved: () => (this.#hover(-1), redraw(), on.moved()),
      clicked: (x, y, within) => this.#click(x, y, within),
      hovered: (x, y) => this.#hover(this.#indexAt(x, y, HIT)),
    });
    const resizes = new ResizeObserver(redraw), themes = new MutationObserver(redraw);
    resizes.observe(canvas);
    themes.observe(document.documentElement, { attributes: true });
    signal?.addEventListener("abort", () => (resizes.disconnect(), themes.disconnect()));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw, { signal });
    for (const change of ["focus", "blur"]) canvas.addEventListener(change, redraw);
  }

  /** Show a map, or the same one with more words. Only the first sets the view. */
  show(map) {
    const first = !this.map.words.length;
    this.map = map;
    let [left, right, low, high] = [Infinity, -Infinity, Infinity, -Infinity];
    for (let index = 0; index < map.words.length; index++) {
      const x = map.points[2 * index], y = map.points[2 * index + 1];
      [left, right, low, high] = [Math.min(left, x), Math.max(right, x), Math.min(low, y), Math.max(high, y)];
    }
    const room = map.words.length < Math.max(300, map.total) ? 1.2 : 1.04;
    const radius = (room * Math.max(right - left, high - low)) / 2 || 1;
    this.camera.whole = { x: (left + right) / 2, y: (low + high) / 2, radius };
    if (first) this.camera.jump(this.camera.whole);
    this.redraw();
  }

  /** Go close enough to read a placement's nearer neighbours. A small map stays whole. */
  approach({ x, y, neighbours }) {
    const { whole } = this.camera, holding = (words) => whole.radius * Math.sqrt(words / this.map.words.length);
    const distances = neighbours.map((link) => Math.hypot(link.x - x, link.y - y)).sort((a, b) => a - b);
    const radius = Math.max(holding(16), Math.min(holding(600), 1.6 * (distances[distances.length >> 1] ?? 0)));
    this.camera.fly(this.map.words.length <= 150 ? whole : { x, y, radius });
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.canvas.clientWidth && this.canvas.clientHeight) this.draw();
    });
  }

  draw() {
    const { canvas, context, map } = this, { clientWidth: width, clientHeight: height } = canvas;
    const ratio = Math.min(2, devicePixelRatio), size = [Math.round(width * ratio), Math.round(height * ratio)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const { backgroundColor: paper, color: ink, caretColor: accent } = getComputedStyle(canvas);
    const view = this.camera.view(), room = new Room(width, height);
    const apart = (2 * view.scale * this.camera.whole.radius) / Math.sqrt(map.words.length || 1);
    const radius = Math.max(0.8, Math.min(4.5, 0.36 * apart ** 0.66));
    this.#dots.paint(context, map, this.camera.view(ratio), radius * ratio, paper, this.chosen ? 0.8 : 1);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.textBaseline = "middle";

    const onScreen = ({ x, y }) => [x * view.scale + view.left, view.top - y * view.scale];
    const stressed = this.#stressed().map((point) => ({ ...point, at: onScreen(point) }));
    for (const { at: [x, y] } of stressed) room.take(x - 3, y - 3, 6, 6);
    context.font = `600 ${FONT}`;
    const firm = stressed.flatMap(({ word, at: [x, y], marked }) => {
      const text = shown(word), span = context.measureText(text).width;
      const box = x >= 0 && y >= 0 && x <= width && y <= height && room.beside(x, y, span + 4);
      return box ? [{ ...box, left: box.left + 2, word, text, width: span, x, y, marked }] : [];
    });
    context.font = FONT;
    const plain = this.#labeller.choose(context, room, map, view, stressed.map(({ word }) => word), apart < 30 ? 9 : 0);
    this.labels = [...firm, ...plain];

    this.#write(plain, paper, ink, this.chosen ? 0.7 : 1);
    if (radius < 2.5) for (const { x, y } of plain) context.fillRect(x - 1.25, y - 1.25, 2.5, 2.5);
    for (const link of this.chosen?.neighbours ?? []) this.#line(onScreen(this.chosen), onScreen(link), accent, link.kept ? [] : [5, 4]);
    for (const { x, y, left, top, width, far } of firm) {
      if (far) this.#line([x, y], [Math.max(left, Math.min(left + width, x)), top + LINE / 2], ink, [1, 2]);
    }
    for (const { at, marked, fitted } of stressed.toReversed()) this.#ring(at, marked ? 5.5 : 3.5, fitted === false ? paper : accent, marked ? ink : paper);
    context.font = `600 ${FONT}`;
    this.#write(firm, paper, ink, 1);
    this.#write(firm.filter(({ marked }) => marked), ink, paper, 1, 1);
    if (this.#hovered >= 0) this.#showHovered(onScreen, paper, ink);
    if (canvas.matches(":focus-visible")) this.#ring([width / 2, height / 2], 10, "transparent", ink);
  }

  /** The points that are always labelled, the most important first. */
  #stressed() {
    const marked = (placement) => ({ ...placement, marked: true });
    const all = [...(this.chosen ? [marked(this.chosen), ...this.chosen.neighbours] : []), ...this.marks.map(marked)];
    const seen = new Set();
    return all.filter(({ word }) => !seen.has(word) && seen.add(word));
  }

  #write(labels, paper, ink, strength, backing = 0.78) {
    const { context } = this;
    Object.assign(context, { fillStyle: paper, globalAlpha: backing });
    for (const { left, top, width } of labels) context.fillRect(Math.round(left) - 2, Math.round(top), Math.round(width) + 4, LINE);
    Object.assign(context, { fillStyle: ink, globalAlpha: strength });
    for (const { text, left, top } of labels) context.fillText(text, Math.round(left), Math.round(top) + LINE / 2 + 1);
    context.globalAlpha = 1;
  }

  #line([x, y], [toX, toY], colour, dashes) {
    const { context } = this;
    Object.assign(context, { strokeStyle: colour, lineWidth: dashes.length ? 1 : 1.75 });
    context.setLineDash(dashes);
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(toX, toY);
    context.stroke();
    context.setLineDash([]);
  }

  #ring([x, y], radius, fill, edge) {
    const { context } = this;
    Object.assign(context, { fillStyle: fill, strokeStyle: edge, lineWidth: 1.5 });
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }

  #showHovered(onScreen, paper, ink) {
    const { words, points, kept, colours } = this.map, index = this.#hovered;
    const [x, y] = onScreen({ x: points[2 * index], y: points[2 * index + 1] });
    const text = `${shown(words[index])} · keeps ${kept[index]} of ${colours.length - 1}`;
    const { width } = this.context.measureText(text);
    this.#ring([x, y], 5, colours[kept[index]], ink);
    const left = Math.max(4, Math.min(this.canvas.clientWidth - width - 4, x - width / 2));
    this.#write([{ text, width, left, top: y > 30 ? y - 26 : y + 10 }], ink, paper, 1, 1);
  }

  #hover(index) {
    if (index === this.#hovered) return;
    this.#hovered = index;
    this.canvas.style.cursor = index < 0 ? "" : "pointer";
    this.redraw();
  }

  #click(x, y, within = HIT) {
    const word = this.#labelAt(x, y)?.word, index = this.#indexAt(x, y, within);
    if (word !== undefined && !this.map.words.includes(word)) this.on.picked(word);
    else if (index >= 0) this.on.picked(this.map.words[index], index);
  }

  #labelAt(x, y) {
    return this.labels.find(({ left, top, width }) => x >= left && x <= left + width && y >= top && y <= top + LINE);
  }

  /** The word whose label is at this pixel, or else the nearest dot. */
  #indexAt(x, y, within) {
    const label = this.#labelAt(x, y), { points, words } = this.map, { scale, left, top } = this.camera.view();
    if (label) return label.index ?? words.indexOf(label.word);
    let [best, least] = [-1, within ** 2];
    for (let index = 0; index < words.length; index++) {
      const distance = (points[2 * index] * scale + left - x) ** 2 + (top - points[2 * index + 1] * scale - y) ** 2;
      if (distance < least) [best, least] = [index, distance];
    }
    return best;
  }
}
