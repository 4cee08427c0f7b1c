// A part of a view that shows one answer, and above it whatever stands in the way: progress, a question, an error.
import { fill, h } from "./dom.js";
import { jobMessage, post, request } from "./server.js";

export class Output {
  #latest = new AbortController();

  /** Made by `page.output()`. Put `.element` in the view. */
  constructor(page) {
    this.page = page;
    this.status = h(".status", { role: "status" });
    this.body = h(".body");
    this.element = h(".output", this.status, this.body);
    this.recipe = null;
    /** Set this to (wrong word, suggestion) => ..., and an unknown word's suggestions become buttons. */
    this.onSuggestion = null;
  }

  /** Replace the body. */
  show(...children) {
    fill(this.body, children);
    return this;
  }

  /** Drop the answer, and any that is on its way. */
  clear() {
    this.#latest.abort();
    this.#settle(null);
    this.show();
  }

  /** Drop the answer, and say what would bring one. */
  hint(text) {
    this.clear();
    this.body.hidden = false;
    this.show(text && h(".hint.aside", h("p", text)));
  }

  /**
   * An endpoint's result, after any jobs and questions. It is null if the answer was an error, which is then shown
   * while the body is hidden, or if a later `ask` or another view has taken over: so just return on null.
   * `endpoint` is one of this view's, or "view/endpoint".
   */
  async ask(endpoint, parameters = {}) {
    this.#latest.abort();
    this.#latest = new AbortController();
    const signal = AbortSignal.any([this.#latest.signal, this.page.signal]);
    const address = `/api/${endpoint.includes("/") ? endpoint : `${this.page.name}/${endpoint}`}`;
    try {
      for (;;) {
        this.element.ariaBusy = true;
        const reply = await post(address, parameters, signal);
        signal.throwIfAborted();
        if (reply.job) await this.#waitFor(reply.job, signal);
        else if (reply.download) await this.#askToDownload(reply.download, signal);
        else if (reply.install) return this.#settle(null, installMessage(reply.install));
        else if (reply.error) throw reply.error;
        else return this.#settle(reply, this.#newNotes(reply.notes ?? []));
      }
    } catch (error) {
      return signal.aborted ? null : this.fail(error);
    }
  }

  /** Show {message}, as for an error from the server. */
  fail({ message, word, suggestions = [] }) {
    const buttons = this.onSuggestion && suggestions.map((each) => h("button", { onclick: () => this.onSuggestion(word, each) }, each));
    return this.#settle(null, h(".message.error", h("span", message), buttons));
  }

  /** A note about a model comes with every answer from it, and once on a page is enough. */
  #newNotes(notes) {
    const elsewhere = [...document.querySelectorAll(".status .note")].filter((note) => !this.status.contains(note));
    return notes.filter((text) => !elsewhere.some((note) => note.textContent === text)).map((text) => h("p.message.note", text));
  }

  #settle(reply, ...messages) {
    fill(this.status, messages);
    this.element.ariaBusy = false;
    this.body.hidden = !reply;
    this.recipe = reply?.recipe;
    this.page.showRecipe();
    return reply ? reply.result : null;
  }

  async #waitFor(job, signal) {
    const message = jobMessage(job);
    fill(this.status, message);
    this.page.onJob();
    while (job.state === "running") {
      message.update(job);
      job = await request(`/api/jobs/${job.id}`, { signal });
    }
    if (job.state === "failed") throw job.error;
    if (job.state === "cancelled") await this.#question("Cancelled.", "Start again", signal);
  }

  async #askToDownload({ model, file, label, size }, signal) {
    const text = `This needs ${label} (${size}) from huggingface.co. It is downloaded once and kept; your text is never sent.`;
    await this.#question(text, "Download", signal);
    await post("/api/allow", { model, file }, signal);
  }

  #question(text, answer, signal) {
    return new Promise((resolve, reject) => {
      this.#settle(null, h(".message.question", h("span.grow", text), h("button.primary", { onclick: resolve }, answer)));
      signal.addEventListener("abort", reject);
    });
  }
}

const installMessage = (command) =>
  h(".message.question", h("p", "This runs a transformer, which needs torch and transformers. Install them with ", h("code", command), ", then start the workbench again."));
