// View 3: a real run on a toy corpus, epoch by epoch.
import { lineChart } from "../lib/charts.js";
import { choice, numberField } from "../lib/controls.js";
import { card, figures, fill, fixed, h, whole } from "../lib/dom.js";
import { Player } from "../lib/player.js";
import { ownTraining } from "./training/own.js";
import { legendKey, Plane } from "./training/plane.js";

const pause = (epoch) => Math.max(650 * 0.87 ** epoch, 60); // most happens in the first few epochs

export default function training(page) {
  const state = page.state({ seed: 1, epoch: 0, word: "fox" });
  const watched = page.output();
  const [legend, loss, company, wordMenu] = [h(".legend"), h("div"), h(".company"), h("div")];
  const chart = lineChart(page, { label: "The loss in each epoch", xTitle: "epoch", height: 10, fromZero: false, ahead: false });
  const plane = new Plane(page, (word) => ((state.word = word), offerWords(), follow()));
  const player = new Player({ noun: "epoch", show, pause, signal: page.signal });
  let run, sentences;

  async function train(epoch) {
    player.stop();
    state.seed = Math.min(Math.abs(Math.round(state.seed)), 1e15); // an error would hide the field with the rest
    const answer = await watched.ask("watch", { seed: state.seed });
    if (!answer) return false;
    ({ run, sentences } = answer);
    const topics = Object.values(answer.topics);
    plane.load(run.words, run.words.map((word) => topics.findIndex((words) => words.includes(word))));
    fill(legend, Object.keys(answer.topics).map((name, topic) => legendKey(topic, name)), legendKey(-1, "other words"));
    offerWords();
    player.load(run.losses.length, epoch);
    return true;
  }

  function show(epoch) {
    state.epoch = epoch;
    plane.show(run.vectors[epoch], player.playing ? pause(epoch) : 250);
    chart.draw({ first: 1, now: epoch, lines: [{ values: run.losses, series: 0 }] });
    fill(loss, figures([fixed(run.losses[epoch - 1]), epoch ? "loss: how badly words predict their company" : "no loss yet: the rows are still random", 0]));
    follow();
  }

  const offerWords = () => fill(wordMenu, choice("Follow a word", state, "word", follow, run.words.toSorted().map((word) => [word, word])));

  function follow() {
    const row = run.vectors[player.step][run.words.indexOf(state.word)];
    const lines = sentences.map((line) => line.split(" ")).filter((words) => words.includes(state.word));
    plane.mark(state.word);
    fill(company, row && [
      h("p", "Its row is ", h("code", `[${row.map((value) => fixed(value)).join(", ")}]`)),
      h("ul", lines.slice(0, 6).map((words) => h("li", words.map((word) => [word === state.word ? h("mark", word) : word, " "])))),
      h("p.aside", `It is in ${whole(lines.length)} of the ${whole(sentences.length)} sentences, which have ${run.words.length} different words.`),
    ]);
  }

  const again = async () => (await train(0)) && player.play();
  const seed = numberField("Seed", state, "seed", again, { min: 0 });
  const newSeed = h("button", { onclick: () => ((seed.control.value = state.seed += 1), again()) }, "New seed");
  watched.body.hidden = true;
  watched.show(h(".columns.watch",
    card(null, player.element, plane.element, h(".row.middle.beneath", legend, h(".row.tight", seed, newSeed))),
    h(".stack", card(null, loss, chart.element), card(null, wordMenu, company))));
  train(state.epoch);
  return [watched.element, ownTraining(page)];
}
