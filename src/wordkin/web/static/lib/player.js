// Play, pause, step and scrub through numbered steps.
import { h, whole } from "./dom.js";

export class Player {
  #run = 0;

  /** `show(step)` draws a step, and may be async. `pause(step)` says how many milliseconds it stays while playing. */
  constructor({ noun, show, pause, signal }) {
    Object.assign(this, { noun, show, pause, step: 0, last: 0, playing: false });
    const move = (step) => (this.stop(), this.go(step));
    this.button = h("button.primary", { onclick: () => (this.playing ? this.stop() : this.play()) }, "Play");
    this.back = h("button", { onclick: () => move(this.step - 1) }, "Back");
    this.on = h("button", { onclick: () => move(this.step + 1) }, "Step");
    this.slider = h("input", { type: "range", min: 0, max: 0, "aria-label": noun, oninput: () => move(this.slider.valueAsNumber) });
    this.count = h("output", { "aria-live": "off" });
    this.element = h(".player", this.button, this.back, this.on, this.slider, this.count);
    signal.addEventListener("abort", () => this.stop());
  }

  load(last, step) {
    this.stop();
    this.slider.max = this.last = last;
    return this.go(step);
  }

  go(step) {
    this.slider.value = this.step = Math.max(0, Math.min(Math.round(step), this.last));
    this.count.textContent = `${this.noun} ${whole(this.step)} of ${whole(this.last)}`;
    this.back.ariaDisabled = this.step === 0; // a disabled button would lose the keyboard's focus
    this.on.ariaDisabled = this.step === this.last;
    return this.show(this.step);
  }

  async play() {
    const run = ++this.#run;
    this.playing = true;
    this.button.textContent = "Pause";
    for (let next = this.step === this.last ? 0 : this.step + 1; run === this.#run; next = this.step + 1) {
      if (next > this.last) return this.stop();
      await Promise.all([this.go(next), new Promise((done) => setTimeout(done, this.pause(next)))]);
    }
  }

  stop() {
    this.#run += 1;
    this.playing = false;
    this.button.textContent = "Play";
  }
}
