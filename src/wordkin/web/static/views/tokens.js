// View 1: byte-pair merges, one at a time.
import { lineChart } from "../lib/charts.js";
import { choice, examples, textField } from "../lib/controls.js";
import { card, chip, counted, figures, fill, fixed, h, whole } from "../lib/dom.js";
import { Player } from "../lib/player.js";

const EXAMPLES = {
  weather: "The rain in the north is colder than the rain in the south. When it is raining there, the northern farmers are staying in; when it is snowing, they are waiting for the warmer weather.",
  "word endings": "low low low low low lower lower newest newest newest newest newest newest widest widest widest",
  "other scripts": "слово, слова, словарь · 言葉と言語と言い方 · λόγος, λόγοι · 🌧️🌧️🌧️",
  code: "for row in rows:\n    for cell in row:\n        total = total + cell\nreturn total",
};
const LISTED_TOKENS = 120;

export default function tokens(page) {
  const state = page.state({ text: EXAMPLES.weather, level: "character", merges: 0 });
  const [learned, pieces, real] = [page.output(), page.output(), page.output()];
  const [winner, sizes, vocabulary] = [h(".winner"), h("div"), h(".chips.vocabulary")];
  const chart = lineChart(page, { label: "The text's length and the vocabulary's size after each merge", xTitle: "merges", height: 13 });
  let course; // the text, and every merge that was learned from it

  const player = new Player({ noun: "merge", show, signal: page.signal, pause: (step) => Math.max(900 * 0.9 ** step, Math.min(12000 / player.last, 220)) });

  async function learn() {
    player.stop();
    const asked = { text: state.text, level: state.level };
    const answer = await learned.ask("learn", asked);
    if (!answer) return pieces.clear();
    const { steps, corpus_symbols } = answer.history;
    const lengths = [corpus_symbols, ...steps.map((step) => step.corpus_tokens)];
    course = { asked, steps, lengths, cut: answer.cut, vocabulary: [answer.alphabet, ...steps.map((step) => step.vocab_size)] };
    await player.load(steps.length, state.merges);
  }

  async function show(merges) {
    state.merges = merges;
    const { asked, steps, lengths, vocabulary: size } = course;
    const answer = await pieces.ask("split", { ...asked, merges });
    if (!answer) return;
    const step = steps[merges - 1];
    const kind = (piece) => (piece === step?.token ? "marked" : /^(.|<[0-9A-F]{2}>)$/su.test(piece) ? "plain" : null);
    pieces.show(chips(answer, (piece, id) => chip(piece, null, { class: kind(piece), title: `ID ${id}` })));
    fill(winner, describe(step, merges === steps.length));
    fill(sizes, figures([whole(lengths[merges]), "tokens in the text", 0], [whole(size[merges]), "tokens in the vocabulary", 1]));
    chart.draw({ now: merges, lines: [{ values: lengths, series: 0 }, { values: size, series: 1 }] });
    const made = steps.slice(Math.max(merges - LISTED_TOKENS, 0), merges).reverse();
    fill(vocabulary,
      made.map((each) => chip(each.token, `×${whole(each.count)}`, { class: each === step && "marked", title: `Merge ${each.merge}` })),
      h("span.aside", merges > made.length ? `and ${whole(size[merges] - made.length)} earlier ones` : `${merges ? "and the" : "Only the"} ${size[0]} it started with`));
  }

  function describe(step, isLast) {
    const ending = course.cut ? "This view stops here." : "Every word is now one token.";
    if (!step) return h("p", `No merges yet: every ${course.asked.level} is a token. `, isLast ? ending : "Press Play or Step.");
    return [
      h(".sum", chip(step.left), "+", chip(step.right), "→", chip(step.token, null, { class: "marked" })),
      h("p", "The commonest pair stood together ", h("b", step.count === 1 ? "once" : `${whole(step.count)} times`), ". ", isLast && ending),
    ];
  }

  async function compare() {
    if (!state.text) return real.clear();
    const characters = [...state.text].length;
    const answer = await real.ask("compare", { text: state.text, model: model.value });
    if (!answer) return;
    real.show(
      figures([whole(answer.tokens), "tokens in the text", 0], [whole(answer.vocabulary), "tokens in the vocabulary", 1], [fixed(answer.tokens ? characters / answer.tokens : null, 1), "characters per token"]),
      chips(answer, chip));
  }

  const changed = () => (learn(), compare());
  const text = textField("Your text", state, "text", changed, { rows: 2 });
  const use = (example) => () => {
    Object.assign(state, { text: (text.control.value = example), merges: 0 });
    changed();
  };
  const level = choice("Start from", state, "level", learn, [["character", "characters"], ["byte", "bytes, as GPT does"]]);
  const model = page.modelPicker(["tokenizer", "transformer"], compare, { label: "Tokenizer", preferred: "hf:openai-community/gpt2" });

  learned.body.hidden = true;
  learned.show(h(".columns",
    h("section.card", player.element, winner, pieces.element, h("p.aside", "␣ is a space. It joins the word after it, and no merge crosses from one word to the next.")),
    h(".stack", card(null, sizes, chart.element), card("The vocabulary, newest first", vocabulary))));
  changed();
  return [
    card(null, text, h(".row.inputs", examples(Object.entries(EXAMPLES).map(([name, example]) => [name, use(example)])), level)),
    learned.element,
    card(["The same text through a real model's tokenizer", model], h("p.aside", "It learned its tokens from billions of words, so common words are whole and rare ones come in pieces. The small numbers are IDs."), real.element),
  ];
}

/** Pieces in running order, with a new row after each line end. */
function chips({ pieces, ids, hidden }, draw) {
  const drawn = pieces.map((piece, index) => [draw(piece, ids[index]), piece.endsWith("\n") && h("i.break")]);
  return [h(".chips.pieces", drawn), hidden > 0 && h("p.aside", `Another ${counted(hidden, "character")} count too, but are not drawn.`)];
}
