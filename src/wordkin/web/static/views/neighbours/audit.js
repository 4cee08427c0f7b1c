// The audit's own report, in a frame that runs no scripts and takes the page's colours.
import { themeColour } from "../../lib/charts.js";
import { card, h } from "../../lib/dom.js";

const COLOURS = { paper: "card", ink: "ink", soft: "soft", rule: "rule", panel: "well", blue: "series-0", "on-blue": "on-accent" };

export function auditCard(page, model) {
  const state = page.state({ audit: false });
  const output = page.output();
  const button = h("button", { onclick: () => (state.audit ? reset() : run()) }, "Run the audit");
  let frame;

  function restyle() {
    const root = frame?.contentDocument?.documentElement;
    if (!root) return;
    for (const [theirs, ours] of Object.entries(COLOURS)) root.style.setProperty(`--${theirs}`, themeColour(`--${ours}`));
    root.style.colorScheme = document.documentElement.dataset.theme;
  }

  function fit() {
    const report = frame.contentDocument.querySelector("main");
    Object.assign(report.style, { padding: 0, maxWidth: "none", display: "flow-root" });
    restyle();
    page.onResize(report, () => (frame.style.height = `${report.offsetHeight + 4}px`));
  }

  async function run() {
    state.audit = true;
    button.textContent = "Close the audit";
    const address = await output.ask("audit", { model: model.value });
    if (!address) return;
    frame = h("iframe", { src: address, sandbox: "allow-same-origin", title: "The audit's charts", onload: fit });
    output.show(frame, h("p", h("a", { href: address, download: "audit.html" }, "Download this report")));
  }

  function reset() {
    state.audit = false;
    button.textContent = "Run the audit";
    output.clear();
  }

  page.onTheme(restyle);
  if (state.audit) run();
  const element = card(["How often does arithmetic work?", button],
    h("p.aside", "One good example proves little. The audit asks 19,544 English analogies, and compares the answers with baselines that do no arithmetic at all."), output.element);
  return { element, reset };
}
