// The library's videos, the places to look in, and indexing.

import { current, go } from "./address.js";
import { call, cancelJob } from "./api.js";
import { $, button, clock, count, make, progressBar, progressText, sum } from "./dom.js";

const PAGE = 120;
const MOST_LISTED = 500; // videos in the list of places
const BUSY_MS = 700;
const IDLE_MS = 5000;
const STATES = { partial: "Partly indexed", changed: "Changed since indexing", missing: "Missing", offline: "Offline" };

export const videos = new Map(); // by id, which copies share
export const nameOf = (id) => videos.get(id)?.parts.at(-1) ?? "";
export const isThere = (video) => ["indexed", "partial"].includes(video.state);

let [files, shown, timer, drawnJobs, drawnPlaces, indexing] = [[], PAGE, 0, "", "", false];
const [cards, rechecked] = [new Map(), new Set()];

const filesIn = (place) => files.filter((file) => !place || file.places.includes(place));

// Each once: of its copies, the first that is there.
export function videosIn(place) {
  const own = new Map();
  for (const file of filesIn(place))
    if (!own.has(file.id) || (isThere(file) && !isThere(own.get(file.id)))) own.set(file.id, file);
  return [...own.values()];
}

export async function refresh() {
  clearTimeout(timer);
  try {
    const library = await call("api/library");
    files = library.videos.map((file, order) => ({ ...file, order }));
    const changed = files.filter((file) => file.state === "changed" && !rechecked.has(file.places.at(-1)));
    if (changed.length) {
      for (const file of changed) rechecked.add(file.places.at(-1));
      library.jobs.push(await call("api/index/changed", {}));
    }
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
  videos.clear();
  for (const video of [...videosIn(""), ...videosIn(current().place).filter(isThere)]) videos.set(video.id, video);
  drawPlaces();
  if (current().view !== "library") return;
  const within = filesIn(current().place);
  const seconds = sum(within.map((video) => video.seconds));
  if (!$("library-status").classList.contains("error")) {
    $("library-status").textContent = within.length ? `${count(within.length, "video")}, ${clock(seconds)}` : "";
  }
  $("library-empty").hidden = videos.size > 0 || indexing;
  $("more-videos").hidden = within.length <= shown;
  const wanted = within.slice(0, shown).map(cardOf);
  [...$("videos").children].filter((card) => !wanted.includes(card)).forEach((card) => card.remove());
  wanted.forEach(
    (card, n) => $("videos").children[n] === card || $("videos").insertBefore(card, $("videos").children[n] ?? null),
  );
}

function cardOf(video) {
  const key = JSON.stringify([
    video.id,
    video.parts,
    video.state,
    video.state === "partial" && indexing,
    video.indexed_seconds > 0,
  ]);
  if (cards.has(key)) return cards.get(key);
  const [name, place] = [video.parts.at(-1), video.places.at(-1)];
  const src = `videos/${video.id}/thumbnail?at=${video.indexed_seconds / 3}`;
  const picture = video.indexed_seconds > 0 && make("img", { src, alt: "", loading: "lazy" });
  const still = make("span", { className: "still" }, picture, make("time", {}, clock(video.seconds)));
  const open = button(still, () => go({ view: "search", place, queries: [] }), { className: "open" });
  const detail = STATES[video.state] ?? `${video.parts.at(-2)} · ${video.width}×${video.height}`;
  open.append(make("b", { title: name }, name), make("small", {}, detail));
  const wanting = video.state === "changed" || (video.state === "partial" && !indexing);
  const resume =
    wanting &&
    make(
      "div",
      { className: "actions" },
      button("Index", () => index({ place })),
    );
  return cards.set(key, make("li", { className: `card ${video.state}` }, open, resume)).get(key);
}

function drawPlaces() {
  const folders = new Map();
  for (const { parts, places } of files) {
    places.slice(0, -1).forEach((place, n) => {
      if (!folders.has(place))
        folders.set(place, { place, name: parts.slice(Math.max(0, n - 1), n + 1).join(" / "), files: 0 });
      folders.get(place).files++;
    });
  }
  const { place } = current();
  const useful = [...folders.values()].filter((folder) => folder.files < files.length || folder.place === place);
  const listed = files.filter((file, n) => n < MOST_LISTED || file.places.at(-1) === place);
  const groups = {
    Folders: useful.map((folder) => [folder.name, folder.place]),
    Videos: listed.map((file) => [file.parts.at(-1), file.places.at(-1)]),
  };
  if (drawnPlaces !== (drawnPlaces = JSON.stringify(groups))) {
    const filled = Object.entries(groups).filter(([, options]) => options.length);
    const made = filled.map(([label, options]) =>
      make("optgroup", { label }, ...options.map((each) => new Option(...each))),
    );
    $("place").replaceChildren(new Option("The whole library", ""), ...made);
  }
  if ($("place").value !== current().place) $("place").value = current().place;
}

function drawJobs(jobs) {
  // Rows are made anew only when a job's state changes, so that their buttons keep the focus.
  const listed = jobs.filter((job) => job.state !== "done" || job.result.length || job.notices.length);
  if (drawnJobs !== (drawnJobs = listed.map((job) => job.id + job.state).join()))
    $("jobs").replaceChildren(...listed.map(jobRow));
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
    row.append(job.state === "done" ? "Finished." : "Stopped. What was indexed is kept.");
    if (job.state !== "done") row.append(button("Resume", () => index({}, `api/jobs/${job.id}/resume`)));
    row.append(button("Dismiss", stop), make("small", { className: "error" }, faults.join("\n")));
  }
  return row;
}

async function index(what, path = "api/index") {
  $("library-status").classList.remove("error");
  try {
    await call(path, what);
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
