// Talking to the server, and what it has on offer.
import { h, whole } from "./dom.js";

// Not a cookie: the browser would send that to every port, where another account may be listening.
const key = new URLSearchParams(location.search).get("key");
if (key !== null) {
  localStorage.setItem("key", encodeURIComponent(key));
  history.replaceState(null, "", `/${location.hash}`);
}

/** {views, models, corpora, jobs, hasContext, uploadRoom, version}, as of the last `refreshBench`. */
export const bench = {};
export const refreshBench = async () => Object.assign(bench, await request("/api/bench"));

/** The reply's JSON, or {result: ArrayBuffer}. Throws an error whose message is fit to show. */
export async function request(address, options = {}) {
  const headers = { ...options.headers, "wordkin-key": localStorage.getItem("key") ?? "" };
  const response = await fetch(address, { ...options, headers }).catch((error) => {
    throw options.signal?.aborted ? error : new Error("The workbench has stopped. Start it again with: wordkin serve");
  });
  if (!response.ok) throw new Error(await response.text());
  const isJson = response.headers.get("content-type") === "application/json";
  return isJson ? response.json() : { result: await response.arrayBuffer() };
}

export const post = (address, parameters, signal) =>
  request(address, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(parameters), signal });

/** A job's title, progress and Cancel button. `update(job)` changes it in place, so the button keeps the focus. */
export function jobMessage(job, cancel = () => request(`/api/jobs/${job.id}`, { method: "DELETE" })) {
  const detail = h("span.aside");
  const bar = h("progress", { "aria-label": job.title });
  const button = h("button.quiet", { onclick: cancel }, "Cancel");
  const element = h(".message.job", { "data-job": job.id, "aria-live": "off" }, h(".grow", h("b", job.title), detail), bar, button);
  element.update = ({ stage, done, total, unit, detail: milestone }) => {
    const amount = total ? `${Math.floor((100 * done) / total)}%` : done ? `${whole(done)} ${unit}` : "";
    const compiling = "Compiling for this processor. That takes some seconds, once; later starts skip it.";
    detail.textContent = stage === "compiling" ? compiling : [stage, amount, milestone].filter(Boolean).join(" · ");
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
  };
  element.update(job);
  return element;
}
