// Which words get a label, and where, so that no two labels touch.

export const LINE = 16;
const CELL = 4;
const MARGIN = 120; // labels are settled before they come into view
const MOST_TRIED = 2500;
const LONGEST = 32;
const SIDES = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, 1], [1, 1], [-1, -1]];

/** A word as it is shown: control characters spelled out, and a very long one cut with an ellipsis. */
export function shown(word, longest = LONGEST) {
  const spell = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;
  const characters = [...word.replace(/[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]|^\s+$/gu, spell)];
  return characters.length > longest ? characters.slice(0, longest - 1).join("") + "…" : characters.join("");
}

/** The room on one frame, as a grid of cells that are taken or free. */
export class Room {
  constructor(width, height) {
    Object.assign(this, { width, height });
    this.columns = Math.ceil((width + 2 * MARGIN) / CELL);
    this.rows = Math.ceil((height + 2 * MARGIN) / CELL);
    this.taken = new Uint8Array(this.columns * this.rows);
  }

  holds(x, y) {
    return x > -MARGIN && y > -MARGIN && x < this.width + MARGIN && y < this.height + MARGIN;
  }

  /** Whether a label is in view whole. One that the edge cuts could be read as another word. */
  shows(left, top, width) {
    return left >= 0 && top >= 0 && left + width <= this.width && top + LINE <= this.height;
  }

  /** Take a box if it is free with `gap` to spare all round. */
  claim(x, y, width, height, gap = 0) {
    const [left, right, top, bottom] = this.#cells(x - gap, y - gap, width + 2 * gap, height + 2 * gap);
    for (let row = top; row < bottom; row++) {
      for (let column = left; column < right; column++) if (this.taken[row * this.columns + column]) return false;
    }
    this.take(x, y, width, height);
    return true;
  }

  take(x, y, width, height) {
    const [left, right, top, bottom] = this.#cells(x, y, width, height);
    for (let row = top; row < bottom; row++) this.taken.fill(1, row * this.columns + left, row * this.columns + right);
  }

  /** The nearest free box in view beside a point, for a label that must be shown. */
  beside(x, y, width) {
    for (let distance = 8; distance < 120; distance += 12) {
      for (const [across, down] of SIDES) {
        const left = x + across * distance + ((across - 1) * width) / 2;
        const top = y + down * distance + ((down - 1) * LINE) / 2;
        if (this.shows(left, top, width) && this.claim(left, top, width, LINE)) return { left, top, far: distance > 8 };
      }
    }
    return null;
  }

  #cells(x, y, width, height) {
    const within = (cell, most) => Math.max(0, Math.min(most, cell));
    return [
      within(Math.floor((x + MARGIN) / CELL), this.columns),
      within(Math.ceil((x + width + MARGIN) / CELL), this.columns),
      within(Math.floor((y + MARGIN) / CELL), this.rows),
      within(Math.ceil((y + height + MARGIN) / CELL), this.rows),
    ];
  }
}

/** The labels of ordinary words, the most frequent first. While panning, those on show keep their place. */
export class Labeller {
  #texts = new Map();
  #last = [];
  #lastScale;

  choose(context, room, { words, points }, { scale, left, top }, leftOut, gap) {
    const labels = [], settled = new Set(leftOut);
    const attempt = (index, x, y, lastSide) => {
      if (settled.has(words[index])) return;
      const { text, width } = this.#measure(context, words[index]);
      for (const side of lastSide ? [lastSide] : x + width + 6 > room.width ? [-1, 1] : [1, -1]) {
        const corner = side > 0 ? x - 3 : x - width - 6;
        if (room.claim(corner, y - LINE / 2, width + 9, LINE, gap)) {
          labels.push({ index, side, text, width, x, y, left: corner + (side > 0 ? 9 : 0), top: y - LINE / 2 });
          settled.add(words[index]);
          return;
        }
      }
    };
    for (const { index, side } of scale === this.#lastScale ? this.#last : []) {
      const x = points[2 * index] * scale + left, y = top - points[2 * index + 1] * scale;
      if (room.holds(x, y)) attempt(index, x, y, side);
    }
    for (let index = 0, tried = 0; index < words.length && tried < MOST_TRIED; index++) {
      const x = points[2 * index] * scale + left, y = top - points[2 * index + 1] * scale;
      if (!room.holds(x, y)) continue;
      attempt(index, x, y);
      tried++;
    }
    [this.#last, this.#lastScale] = [labels, scale];
    return labels.filter(({ left, top, width }) => room.shows(left, top, width));
  }

  #measure(context, word) {
    if (!this.#texts.has(word)) {
      const text = shown(word);
      this.#texts.set(word, { text, width: context.measureText(text).width });
    }
    return this.#texts.get(word);
  }
}
