// Training on dropped files, or on a corpus that was named at the start.
import { lineChart } from "../../lib/charts.js";
import { choice, numberField, textField } from "../../lib/controls.js";
import { card, counted, figures, fill, h, whole } from "../../lib/dom.js";
import { jobMessage, refreshBench, request } from "../../lib/server.js";

const METHODS = [["skipgram", "skip-gram"], ["cbow", "CBOW"], ["subword", "subword"], ["blend", "blend"], ["glove", "GloVe"]];

export function ownTraining(page) {
  const settings = page.state({ corpus: page.bench.corpora[0].name, method: "skipgram", dim: 100, min_count: 5, epochs: 0, runs: 0, field: "", encoding: "utf-8" });
  const state = page.state({ started: false, files: "dropped files" }); // a reload finds the same job, running or done
  const [result, corpusMenu] = [page.output(), h("div")];
  const losses = lineChart(page, { label: "The loss in each epoch", xTitle: "epoch", height: 8, fromZero: false });
  const changed = () => (state.started = false);
  let sending = new AbortController();

  function offerCorpora() {
    const options = new Map(page.bench.corpora.map(({ name, label }) => [name, label]));
    if (!options.has(settings.corpus)) options.set(settings.corpus, state.files);
    fill(corpusMenu, choice("Corpus", settings, "corpus", () => (changed(), offerReading()), [...options]));
    offerReading();
  }
  const offerReading = () => (reading.hidden = !settings.corpus.startsWith("dropped:"));

  async function train() {
    state.started = true;
    result.show();
    const answer = await result.ask("train", { ...settings });
    if (!answer) return;
    await refreshBench();
    const { words, dim, training } = answer.info;
    const link = (view, text) => page.bench.views.some((each) => each.name === view) && h("a.button", { href: `#${view}?${new URLSearchParams({ model: answer.model })}` }, text);
    result.show(h(".columns",
      h(".stack",
        figures([whole(training.corpus.tokens_read), "words of text read"], [whole(words), "words with a row"], [whole(dim), "dimensions"]),
        h(".row.tight", h("a.button.primary", { href: answer.address, download: answer.file }, `Download ${answer.file}`), link("neighbours", "See its neighbours"), link("map", "See its map")),
        h("p.aside", "It is now in every view's list of models, until the workbench stops. Download it to keep it.")),
      h("div", h("p.aside", "Loss"), losses.element)));
    losses.draw({ first: 1, lines: [{ values: training.losses, series: 0 }] });
  }

  async function send(files) {
    sending.abort();
    const { signal } = (sending = new AbortController());
    result.clear();
    if (!files.length) return result.fail({ message: "There were no files in that. Drop text files, or a folder of them." });
    const total = files.reduce((sum, file) => sum + file.size, 0);
    const message = jobMessage({ title: `Reading ${counted(files.length, "file")}` }, () => (sending.abort(), result.clear()));
    let [batch, done] = ["", 0];
    try {
      const { uploadRoom } = await refreshBench();
      if (total > uploadRoom) throw new Error(`The page has room for ${whole(Math.floor(uploadRoom / 1e6))} MB more. Start wordkin serve with --corpus instead, which has no limit.`);
      fill(result.status, message);
      for (const file of files) {
        ({ batch } = await request(`/api/upload?${new URLSearchParams({ batch, name: file.name })}`, { method: "POST", body: file, signal }));
        message.update({ done: (done += file.size), total });
      }
    } catch (error) {
      return signal.aborted || result.fail(error);
    }
    settings.corpus = `dropped:${batch}`;
    state.files = files.length > 1 ? counted(files.length, "dropped file") : files[0].name;
    offerCorpora();
    train();
  }

  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: () => (send([...picker.files]), (picker.value = "")) });
  const zone = h(".drop", h("p", "Drop text files or a folder here, or ", h("button", { onclick: () => picker.click() }, "Choose files")),
    h("p.aside", "Plain text, CSV or JSON Lines, compressed or not. They never leave this computer."), picker);
  const reading = h(".row", textField("Column or field with the text", settings, "field", changed, { placeholder: "for CSV or JSON Lines" }), textField("Encoding", settings, "encoding", changed, { size: 8 }));

  // A file dropped beside the zone would otherwise replace the page.
  const listen = (name, act) => addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", name === "dragover");
    act?.(event.dataTransfer);
  }, { signal: page.signal });
  listen("dragover");
  listen("dragleave");
  listen("drop", async ({ items }) => {
    zone.scrollIntoView({ block: "center" });
    const entries = [...items].filter((item) => item.kind === "file").map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    send(await filesIn(entries));
  });

  offerCorpora();
  if (state.started) train();
  return card("Train on your own text", zone,
    h(".row", corpusMenu, choice("Method", settings, "method", changed, METHODS),
      numberField("Dimensions", settings, "dim", changed, { min: 1, max: 1000 }),
      numberField("Minimum count", settings, "min_count", changed, { min: 1 }),
      numberField("Epochs", settings, "epochs", changed, { min: 1, max: 1000, value: settings.epochs || "", placeholder: "auto" }),
      numberField("Runs, for error bars", settings, "runs", changed, { min: 0, max: 50 }),
      reading, h("button.primary", { onclick: train }, "Train")),
    result.element);
}

/** In name order and without hidden files, as `wordkin train` reads a folder. */
async function filesIn(entries) {
  const files = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.isDirectory) {
      const [reader, inside] = [entry.createReader(), []];
      for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) inside.push(...some);
      files.push(...(await filesIn(inside.filter(({ name }) => !name.startsWith(".")))));
    } else files.push(entry.isFile ? await new Promise((done, fail) => entry.file(done, fail)) : entry);
  }
  return files;
}
