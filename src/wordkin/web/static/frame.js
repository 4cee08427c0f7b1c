// The page around the views: navigation, the URL (#view?key=value), the theme, and jobs that run in the background.
import { fill, h } from "./lib/dom.js";
import { Page } from "./lib/page.js";
import { bench, jobMessage, refreshBench } from "./lib/server.js";

const [main, nav, tray, themeButton] = ["main", "nav", ".tray", ".theme"].map((name) => document.querySelector(name));
const links = new Map();
const styles = new Map();
let leaving = new AbortController();

function firstView() {
  const hasTable = bench.models.some((model) => model.named && ["table", "transformer"].includes(model.kind));
  return bench.views.find((view) => hasTable && view.name === "neighbours") ?? bench.views[0];
}

function loadStyle(name) {
  const link = () => new Promise((done) => document.head.append(h("link", { rel: "stylesheet", href: `/static/views/${name}.css`, onload: done, onerror: done })));
  if (!styles.has(name)) styles.set(name, link());
  return styles.get(name);
}

async function openView() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [name, ...query] = location.hash.slice(1).split("?");
  const view = bench.views.find((each) => each.name === name) ?? firstView();
  for (const [each, link] of links) link.ariaCurrent = each === view.name ? "page" : null;
  document.title = `${view.title} · wordkin`;
  const [module] = await Promise.all([import(`./views/${view.name}.js`), loadStyle(view.name)]);
  if (signal.aborted) return;
  const page = new Page(view.name, new URLSearchParams(query.join("?")), signal, { onState: keepState, onJob: watchJobs });
  const body = h(`.stack.view-${view.name}`);
  fill(main, h("header.introduction", h("h1", view.headline), h("p", view.about)), body, page.recipe);
  keepState(page);
  fill(body, await module.default(page));
}

let urlTimer = 0;
let urlWrittenAt = -Infinity;

/** Browsers refuse to change the URL more than a few times a second, and a slider would. */
function keepState(page) {
  if (page.signal.aborted) return;
  const address = `#${page.name}${page.query.size ? "?" : ""}${page.query}`;
  const before = location.hash;
  const write = () => {
    if (page.signal.aborted || location.hash !== before) return;
    history.replaceState(null, "", address);
    urlWrittenAt = performance.now();
  };
  links.get(page.name).href = address;
  clearTimeout(urlTimer);
  urlTimer = setTimeout(write, urlWrittenAt + 320 - performance.now());
}

let watching = false;

/** Show the jobs that the open view does not, for as long as there are any. */
async function watchJobs() {
  if (watching) return;
  watching = true;
  do {
    await new Promise((done) => setTimeout(done, 700));
    await refreshBench().catch(() => (bench.jobs = []));
    const shown = (parent, job) => parent.querySelector(`[data-job="${job.id}"]`);
    const others = bench.jobs.filter((job) => !shown(main, job)).slice(0, 4);
    for (const message of [...tray.children]) if (!others.some((job) => job.id === message.dataset.job)) message.remove();
    for (const job of others) (shown(tray, job) ?? tray.appendChild(jobMessage(job))).update(job);
  } while (bench.jobs.length);
  watching = false;
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  const theme = localStorage.getItem("theme") ?? (systemIsDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  themeButton.textContent = theme === "dark" ? "Light theme" : "Dark theme";
  dispatchEvent(new Event("themechange"));
}

themeButton.addEventListener("click", () => {
  const dark = document.documentElement.dataset.theme !== "dark";
  if (dark === systemIsDark.matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", dark ? "dark" : "light");
  applyTheme();
});
systemIsDark.addEventListener("change", applyTheme);
applyTheme();

await refreshBench().catch((error) => {
  fill(main, h(".message.error", error.message));
  throw error;
});
for (const { name, number, title } of bench.views) links.set(name, h("a", { href: `#${name}` }, h("b", `${number}`), h("span", title)));
fill(nav, [...links.values()]);
addEventListener("hashchange", openView);
watchJobs();
await openView();
