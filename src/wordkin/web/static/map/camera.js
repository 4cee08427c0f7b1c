// What part of the map is in view, and the mouse, fingers and keys that change it.

const FLIGHT = 450; // ms
const KEY_STEP = 60; // px
const MOST_ZOOM = 3000;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Camera {
  /** The centre, and the distance from there to the nearer edge, in the map's units. */
  x = 0;
  y = 0;
  radius = 1;
  whole = { x: 0, y: 0, radius: 1 };
  #flight = 0;
  #pointers = new Map();

  /** `on` has moved(), clicked(x, y) and hovered(x, y), in the element's pixels. */
  constructor(element, on) {
    Object.assign(this, { element, on });
    element.addEventListener("pointerdown", (event) => this.#press(event));
    element.addEventListener("pointermove", (event) => this.#drag(event));
    element.addEventListener("pointerup", (event) => this.#release(event));
    element.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    element.addEventListener("pointerleave", () => on.hovered(NaN, NaN));
    element.addEventListener("dblclick", (event) => this.zoom(2, event.offsetX, event.offsetY));
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    element.addEventListener("keydown", (event) => this.#key(event));
  }

  /** A point is at x × scale + left, top − y × scale. */
  view(ratio = 1) {
    const { clientWidth: width, clientHeight: height } = this.element;
    const scale = (ratio * Math.min(width, height)) / (2 * this.radius);
    return { scale, left: (ratio * width) / 2 - this.x * scale, top: (ratio * height) / 2 + this.y * scale };
  }

  jump({ x, y, radius }) {
    cancelAnimationFrame(this.#flight);
    Object.assign(this, { x, y, radius });
    this.on.moved();
  }

  fly(to) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return this.jump(to);
    const { x, y, radius } = this, started = performance.now();
    const step = () => {
      const time = Math.min(1, (performance.now() - started) / FLIGHT), eased = time * time * (3 - 2 * time);
      const now = radius * (to.radius / radius) ** eased;
      // Crossing in step with the zoom keeps the goal in view.
      const way = Math.abs(to.radius / radius - 1) > 0.01 ? (now - radius) / (to.radius - radius) : eased;
      this.jump({ x: x + (to.x - x) * way, y: y + (to.y - y) * way, radius: now });
      if (time < 1) this.#flight = requestAnimationFrame(step);
    };
    step();
  }

  pan(across, down) {
    const { scale } = this.view();
    this.jump({ x: this.x - across / scale, y: this.y + down / scale, radius: this.radius });
  }

  /** The point under the given pixel stays there. */
  zoom(factor, atX = this.element.clientWidth / 2, atY = this.element.clientHeight / 2) {
    const { scale, left, top } = this.view(), x = (atX - left) / scale, y = (top - atY) / scale;
    const radius = Math.min(2 * this.whole.radius, Math.max(this.whole.radius / MOST_ZOOM, this.radius / factor));
    const shrink = radius / this.radius;
    this.jump({ x: x + (this.x - x) * shrink, y: y + (this.y - y) * shrink, radius });
  }

  #press(event) {
    if (event.button) return;
    this.element.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY, travel: 0 });
  }

  #drag({ pointerId, offsetX: x, offsetY: y }) {
    const was = this.#pointers.get(pointerId);
    if (!was) return this.on.hovered(x, y);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== was);
    this.pan((x - was.x) / this.#pointers.size, (y - was.y) / this.#pointers.size);
    if (other) {
      const spread = Math.hypot(x - other.x, y - other.y) / Math.hypot(was.x - other.x, was.y - other.y);
      if (spread > 0 && spread < Infinity) this.zoom(spread, (x + other.x) / 2, (y + other.y) / 2);
      other.travel = Infinity;
    }
    Object.assign(was, { x, y, travel: was.travel + Math.hypot(x - was.x, y - was.y) });
  }

  #release(event) {
    if (this.#pointers.get(event.pointerId)?.travel < 5) this.on.clicked(event.offsetX, event.offsetY);
    this.#pointers.delete(event.pointerId);
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1); // a trackpad's pinch sets ctrlKey
    this.zoom(2 ** (-Math.max(-200, Math.min(200, pixels)) / 300), event.offsetX, event.offsetY);
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) this.pan(...ARROWS[event.key].map((way) => way * KEY_STEP));
    else if (event.key === "+" || event.key === "=") this.zoom(1.5);
    else if (event.key === "-") this.zoom(1 / 1.5);
    else if (event.key === "0" || event.key === "Home") this.fly(this.whole);
    else if (event.key === "Enter") this.on.clicked(this.element.clientWidth / 2, this.element.clientHeight / 2, Infinity);
    else return;
    event.preventDefault();
  }
}
