// Scales, colours and small charts. They place numbers that the server worked out, and work out none themselves.
import { fill, fixed, h, svg, whole } from "./dom.js";

export const linear = ([from, to], [start, end]) => (value) => start + ((value - from) / (to - from || 1)) * (end - start);
export const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
export const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

/** About `count` round numbers between two bounds. */
export function ticks(low, high, count = 4) {
  const rough = (high - low || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((each) => each * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

/** A token of theme.css, such as "--ink", as a colour that a canvas takes. Slow: call it once for each drawing. */
export function themeColour(name) {
  const probe = document.body.appendChild(h("i", { hidden: true, style: { color: `var(${name})` } }));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** The style of a cell for a share from −1 (blue) to 1 (orange), pale enough for text. It follows the theme. */
export const heat = (share) => ({
  background: `color-mix(in srgb, var(${share < 0 ? "--negative" : "--positive"}) ${Math.min(Math.abs(share), 1) * 55}%, var(--zero))`,
});

export const heatScale = (limit) => h("span.scale", fixed(-limit, 2), h("i"), `+${fixed(limit, 2)}`);

/** A vector as a strip of colours, which are full at ±limit. Draw it again on `page.onTheme`. */
export function heatStrip(values, limit, label) {
  const canvas = h("canvas.strip", { width: values.length, height: 1, role: "img", "aria-label": label });
  const pen = canvas.getContext("2d");
  const [negative, zero, positive] = ["--negative", "--zero", "--positive"].map(themeColour);
  pen.fillStyle = zero;
  pen.fillRect(0, 0, values.length, 1);
  values.forEach((value, index) => {
    pen.fillStyle = value < 0 ? negative : positive;
    pen.globalAlpha = Math.min(Math.abs(value) / (limit || 1), 1);
    pen.fillRect(index, 0, 1, 1);
  });
  canvas.addEventListener("pointermove", ({ offsetX }) => {
    const index = Math.max(0, Math.min(Math.floor((offsetX / canvas.clientWidth) * values.length), values.length - 1));
    canvas.title = `dimension ${index}: ${fixed(values[index])}`;
  });
  return canvas;
}

/**
 * Lines over numbered steps. `draw({lines, now, first})` takes lines as {values, series, label}; what lies beyond
 * step `now` is faint, or not drawn with `ahead: false`. `height` is in rem.
 */
export function lineChart(page, { label, xTitle, height = 12, fromZero = true, ahead = true }) {
  const element = h(".chart", { style: { height: `${height}rem` } });
  let latest;
  const draw = (data = latest) => {
    latest = data;
    if (!data || !element.clientWidth) return;
    const { lines, now = Infinity, first = 0 } = data;
    const [width, tall, unit] = [element.clientWidth, element.clientHeight, rem()];
    const all = lines.flatMap((line) => line.values);
    const [low, high] = [fromZero ? 0 : Math.min(...all), Math.max(...all)];
    const last = first + lines[0].values.length - 1;
    const levels = ticks(low, high);
    const x = linear([first, last], [(0.8 + 0.45 * largest(levels.map((level) => whole(level).length))) * unit, width - 0.6 * unit]);
    const y = linear([low, high], [tall - 2.3 * unit, 0.5 * unit]);
    const points = (values) => values.map((value, index) => `${x(first + index)},${y(value)}`).join(" ");
    const drawn = lines.map(({ values, series }) => {
      const past = values.slice(0, Math.max(now - first + 1, 0));
      return svg(`g.series-${series}`,
        ahead && svg("polyline.line.ahead", { points: points(values) }),
        svg("polyline.line", { points: points(past) }),
        now <= last && past.length > 0 && svg("circle.now", { cx: x(now), cy: y(past.at(-1)), r: 0.36 * unit }));
    });
    fill(element, svg("svg", { width, height: tall, role: "img", "aria-label": label },
      levels.map((level) => [
        svg("line.rule", { x1: x(first), x2: x(last), y1: y(level), y2: y(level) }),
        svg("text", { x: x(first) - 0.5 * unit, y: y(level), dy: "0.32em", "text-anchor": "end" }, whole(level)),
      ]),
      ticks(first, last, 5).filter(Number.isInteger).map((step) => svg("text", { x: x(step), y: tall - 1.2 * unit, "text-anchor": "middle" }, whole(step))),
      svg("text", { x: (x(first) + width) / 2, y: tall - 0.15 * unit, "text-anchor": "middle" }, xTitle),
      drawn));
  };
  page.onResize(element, draw);
  return { element, draw };
}
