// Dots written straight into pixels. A canvas path for each of 100,000 would take many frames.

const OPACITY = 0.72;

/** A colour as ImageData holds it, from CSS's "rgb(1, 2, 3)" or "#010203". */
function pixelOf(colour) {
  const parts = colour.startsWith("#") ? colour.match(/\w\w/g).map((pair) => parseInt(pair, 16)) : colour.match(/[\d.]+/g);
  return (255 << 24) | (parts[2] << 16) | (parts[1] << 8) | parts[0];
}

/** The pixels that a dot covers, as offsets from its centre, and how fully, out of 256. */
function stampOf(radius, stride, opacity) {
  const reach = Math.ceil(radius), offsets = [], weights = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(x, y));
      if (cover > 0.25) {
        offsets.push(y * stride + x);
        weights.push(Math.round(256 * cover * opacity));
      }
    }
  }
  return [Int32Array.from(offsets), Int32Array.from(weights), reach];
}

export class Dots {
  #image;

  /** `view` turns a point into device pixels: x × scale + left, top − y × scale. */
  paint(context, { points, kept, colours }, { scale, left, top }, radius, paper, strength = 1) {
    const { width, height } = context.canvas;
    if (this.#image?.width !== width || this.#image.height !== height) this.#image = new ImageData(width, height);
    const pixels = new Int32Array(this.#image.data.buffer).fill(pixelOf(paper));
    const inks = Int32Array.from(colours, pixelOf);
    const [offsets, weights, reach] = stampOf(radius, width, OPACITY * strength);
    for (let index = kept.length - 1; index >= 0; index--) {
      const x = points[2 * index] * scale + left, y = top - points[2 * index + 1] * scale;
      if (x < reach || y < reach || x >= width - reach || y >= height - reach) continue;
      const centre = (y | 0) * width + (x | 0), ink = inks[kept[index]];
      const redBlue = ink & 0xff00ff, green = ink & 0xff00;
      for (let part = 0; part < offsets.length; part++) {
        const at = centre + offsets[part], old = pixels[at], weight = weights[part], rest = 256 - weight;
        pixels[at] =
          (255 << 24) |
          (((Math.imul(redBlue, weight) + Math.imul(old & 0xff00ff, rest)) >>> 8) & 0xff00ff) |
          (((green * weight + (old & 0xff00) * rest) >>> 8) & 0xff00);
      }
    }
    context.putImageData(this.#image, 0, 0);
  }
}
