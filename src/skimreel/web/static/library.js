// The library's videos, the places to look in, and indexing.

import { current, go } from "./address.js";
import { call, cancelJob } from "./api.js";
import { $, button, clock, count, make, progressBar, progressText, sum } from "./dom.js";

const PAGE = 120;
const MOST_LISTED = 500; // videos in the list of places
const BUSY_MS = 700;
const IDLE_MS = 5000;
const STATES = { partial: "Partly indexed", changed: "Changed since indexing", missing: "Missing or unplugged" };

export const videos = new Map();
export const nameOf = (id) => videos.get(id)?.parts.at(-1) ?? "";
export const isThere = (video) => ["indexed", "partial"].includes(video.state);

let [shown, timer, drawnJobs, drawnPlaces, indexing] = [PAGE, 0, "", "", false];
const cards = new Map();

export function videosIn(place) {
  const [id, up] = place.split(".").map(Number);
  const parts = place ? videos.get(id)?.parts.slice(0, -up || undefined) : [];
  const within = [...videos.values()].filter((video) => parts?.every((part, n) => video.parts[n] === part));
  return within.sort((a, b) => a.order - b.order);
}

export async function refresh() {
  clearTimeout(timer);
  try {
    const library = await call("api/library");
    videos.clear();
    library.videos.forEach((video, order) => videos.set(video.id, { ...video, order }));
    indexing = library.jobs.some((job) => ["running", "stopping"].includes(job.state));
    drawJobs(library.jobs);
    draw();
    dispatchEvent(new Event("refreshed"));
    $("trouble").hidden = true;
  } catch (error) {
    Object.assign($("trouble"), { hidden: false, textContent: error.message });
  }
  clearTimeout(timer);
  timer = setTimeout(refresh, indexing ? BUSY_MS : IDLE_MS);
}

export function draw() {
  drawPlaces();
  if (current().view !== "library") return;
  const within = videosIn(current().place);
  const seconds = sum(within.map((video) => video.seconds));
  if (!$("library-status").classList.contains("error")) {
    $("library-status").textContent = within.length ? `${count(within.length, "video")}, ${clock(seconds)}` : "";
  }
  $("library-empty").hidden = videos.size > 0 || indexing;
  $("more-videos").hidden = within.length <= shown;
  const wanted = within.slice(0, shown).map(cardOf);
  [...$("videos").children].filter((card) => !wanted.includes(card)).forEach((card) => card.remove());
  wanted.forEach((card, n) => $("videos").children[n] === card || $("videos").insertBefore(card, $("videos").children[n] ?? null));
}

function cardOf(video) {
  const key = JSON.stringify([video.id, video.parts, video.state, video.state === "partial" && indexing, video.indexed_seconds > 0]);
  if (cards.has(key)) return cards.get(key);
  const src = `videos/${video.id}/thumbnail?at=${video.indexed_seconds / 3}`;
  const picture = video.indexed_seconds > 0 && make("img", { src, alt: "", loading: "lazy" });
  const still = make("span", { className: "still" }, picture, make("time", {}, clock(video.seconds)));
  const open = button(still, () => go({ view: "search", place: `${video.id}.0`, queries: [] }), { className: "open" });
  const detail = STATES[video.state] ?? `${video.parts.at(-2)} · ${video.width}×${video.height}`;
  open.append(make("b", { title: nameOf(video.id) }, nameOf(video.id)), make("small", {}, detail));
  const wanting = video.state === "changed" || (video.state === "partial" && !indexing);
  const resume = wanting && make("div", { className: "actions" }, button("Index", () => index({ place: `${video.id}.0` })));
  return cards.set(key, make("li", { className: `card ${video.state}` }, open, resume)).get(key);
}

function drawPlaces() {
  const all = [...videos.values()];
  const folders = new Map();
  for (const { id, parts } of all) {
    for (let up = parts.length - 1; up > 0; up--) {
      const key = JSON.stringify(parts.slice(0, -up));
      if (!folders.has(key)) folders.set(key, { value: `${id}.${up}`, parts: parts.slice(0, -up), videos: 0 });
      folders.get(key).videos++;
    }
  }
  const useful = [...folders.values()].filter((folder) => folder.videos < all.length);
  const listed = all.filter((video, n) => n < MOST_LISTED || `${video.id}.0` === current().place);
  const groups = {
    Folders: useful.map(({ parts, value }) => [parts.slice(-2).join(" / "), value]),
    Videos: listed.map((video) => [nameOf(video.id), `${video.id}.0`]),
  };
  if (drawnPlaces !== (drawnPlaces = JSON.stringify(groups))) {
    const filled = Object.entries(groups).filter(([, options]) => options.length);
    const made = filled.map(([label, options]) => make("optgroup", { label }, ...options.map((each) => new Option(...each))));
    $("place").replaceChildren(new Option("The whole library", ""), ...made);
  }
  if ($("place").value !== current().place) $("place").value = current().place;
}

function drawJobs(jobs) {
  // Rows are made anew only when a job's state changes, so that their buttons keep the focus.
  const listed = jobs.filter((job) => job.state !== "done" || job.result.length || job.notices.length);
  if (drawnJobs !== (drawnJobs = listed.map((job) => job.id + job.state).join())) $("jobs").replaceChildren(...listed.map(jobRow));
  listed.forEach((job, n) => {
    const [bar, words] = $("jobs").children[n].querySelectorAll("progress, small");
    if (job.state !== "running") return;
    bar.replaceWith(progressBar(job.progress));
    words.textContent = job.progress ? progressText(job.progress) : (job.notices.at(-1) ?? "Starting");
  });
}

function jobRow(job) {
  const stop = () => cancelJob(job).finally(refresh);
  const row = make("li", {}, make("b", {}, job.folder));
  if (job.state === "running") row.append(progressBar(null), make("small"), button("Cancel", stop));
  else if (job.state === "stopping") row.append("Stopping…");
  else {
    const faults = job.error ? [job.error] : [...(job.result ?? []), ...job.notices];
    row.append(job.state === "done" ? "Done, but see below." : "Stopped. What was indexed is kept.");
    if (job.state !== "done") row.append(button("Resume", () => index({ path: job.folder })));
    row.append(button("Dismiss", stop), make("small", { className: "error" }, faults.join("\n")));
  }
  return row;
}

async function index(what) {
  $("library-status").classList.remove("error");
  try {
    await call("api/index", what);
    $("folder").value = "";
  } catch (error) {
    $("library-status").classList.add("error");
    $("library-status").textContent = error.message;
  }
  await refresh();
}

$("add").onsubmit = (event) => (event.preventDefault(), index({ path: $("folder").value }));
$("more-videos").onclick = () => ((shown += PAGE), draw());
$("place").onchange = () => go({ ...current(), place: $("place").value, seconds: null });
