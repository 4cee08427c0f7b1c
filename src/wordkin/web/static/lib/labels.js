// Places labels near their points so that none covers another, or a point.

const OFFSETS = [];
for (let row = -14; row <= 14; row += 1) for (let column = -24; column <= 24; column += 1) OFFSETS.push([column / 2, row]);
OFFSETS.sort((a, b) => Math.hypot(...a) - Math.hypot(...b)); // near ones first, so that most need no test

/**
 * The centre of each label, as [x, y], for points given as {x, y, width} in a box of `size`. Labels are `height` tall.
 * A label has a `lean` towards where it stood `before`, relative to its point, so that moving points do not flicker.
 */
export function placeLabels(points, size, height, before = [], lean = 0.3) {
  const taken = points.map(({ x, y }) => [x, y, height * 0.25, height * 0.25]);
  return points.map(({ x, y, width }, index) => {
    const isFree = ([cx, cy]) =>
      cx >= width / 2 && cx <= size[0] - width / 2 && cy >= height / 2 && cy <= size[1] - height / 2 &&
      taken.every(([tx, ty, halfWidth, halfHeight]) => Math.abs(cx - tx) >= halfWidth + width / 2 || Math.abs(cy - ty) >= halfHeight + height / 2 - 0.01);
    const [oldX, oldY] = before[index] ?? [width, 0];
    let [best, least] = [[x, y], Infinity];
    for (const [across, down] of OFFSETS) {
      const [dx, dy] = [across * height, down * height];
      const cost = Math.hypot(Math.max(Math.abs(dx) - width / 2, 0), dy) + lean * Math.hypot(dx - oldX, dy - oldY);
      if (cost < least && isFree([x + dx, y + dy])) [best, least] = [[x + dx, y + dy], cost];
    }
    taken.push([...best, width / 2, height / 2]);
    return best;
  });
}

/** Where a line from a point meets the edge of its label. */
export function nearestEdge([x, y], [labelX, labelY], width, height) {
  const clamp = (value, centre, reach) => Math.max(centre - reach, Math.min(value, centre + reach));
  return [clamp(x, labelX, width / 2 - 2), clamp(y, labelY, height / 2 - 2)];
}

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** The width of a label in an element's font, with a little room. */
export function labelWidth(text, element) {
  const { fontWeight, fontSize, fontFamily } = getComputedStyle(element);
  ruler.font = `${fontWeight} ${fontSize} ${fontFamily}`;
  return ruler.measureText(text).width + 0.45 * parseFloat(fontSize);
}
