// Shows the view that the address names, and takes the keys.

import { current, go } from "./address.js";
import { showState } from "./cards.js";
import { $, button } from "./dom.js";
import "./export.js";
import { draw, isThere, refresh, videos, videosIn } from "./library.js";
import "./objects.js";
import { player } from "./player.js";
import { reel } from "./reel.js";
import { findPhoto, results } from "./results.js";
import { findBox, mark } from "./viewer.js";

let active = null; // results, reel, or in the library neither

function use(view) {
  if (active !== view) active?.leave();
  active = view;
  $("make-reel").hidden = view !== results;
  for (const id of ["undo", "export-open", "add-moment"]) $(id).hidden = view !== reel;
}

const isUsable = ({ place }) => videosIn(place).some((video) => isThere(video) && video.indexed_seconds);

function route() {
  const address = current();
  const { view, queries, place } = address;
  for (const tab of document.querySelectorAll("nav button"))
    tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
  for (const [id, shown] of Object.entries({ library: "library", search: "search", wish: "summary" }))
    $(id).hidden = view !== shown;
  $("work").hidden = view === "library";
  document.title = [view !== "library" && queries.join(", "), "skimreel"].filter(Boolean).join(" · ");
  draw();
  const within = videosIn(place);
  const usable = view !== "library" && isUsable(address);
  use(usable ? { search: results, summary: reel }[view] : null);
  if (usable) return active.enter(address);
  player.close();
  mark({});
  const back = button("Go to the library", () => go({ view: "library", place: "" }));
  if (within.length && within.every((video) => ["missing", "offline"].includes(video.state))) {
    showState(
      "This footage is missing or unplugged",
      "Plug its drive in, or add its new folder. Its index is kept.",
      [],
      back,
    );
  } else if (within.some((video) => video.state === "changed")) {
    showState("This footage has changed", "It can be searched again once it has been indexed anew.", [], back);
  } else
    showState("Nothing is indexed here yet", "Add a folder, and search as soon as its first minute is done.", [], back);
}

const typeQuery = () => (
  current().view === "library" && go({ view: "search" }),
  $(current().view === "search" ? "query" : "wish-text").focus()
);
const skip = (by) => (event) => player.video && player.seek(player.time + by * (event.shiftKey ? 10 : 1));
const inReel = (act) => (event) => active === reel && act(event);

function findMiddle() {
  const { width, height } = videos.get(player.video) ?? {};
  if (width) findBox([width / 4, height / 4, width / 2, height / 2]);
}

const KEYS = {
  "/": typeQuery,
  "?": () => $("help").showModal(),
  " ": () => player.toggle(),
  arrowup: () => active?.step(-1),
  arrowdown: () => active?.step(1),
  arrowleft: skip(-1),
  arrowright: skip(1),
  f: findMiddle,
  k: inReel(() => reel.keep()),
  x: inReel(() => reel.drop()),
  i: inReel(() => reel.trimHere("start")),
  o: inReel(() => reel.trimHere("end")),
  a: inReel(() => reel.add()),
  z: inReel((event) => (event.shiftKey ? reel.redo() : reel.undo())),
  e: inReel(() => $("export-open").click()),
};

addEventListener("keydown", (event) => {
  const [key, { target }] = [event.key?.toLowerCase(), event];
  if (key === "escape") target.blur?.();
  const taken = target.closest("input:not([type=range], [type=checkbox]), select, dialog");
  const native =
    key === " "
      ? target.closest("button:not(.open), summary, input")
      : key?.startsWith("arrow") && (target.closest("input") || !active);
  if (!Object.hasOwn(KEYS, key) || taken || native || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z"))
    return;
  if (key === " " && !active) return;
  event.preventDefault();
  KEYS[key](event);
});

// A control that the mouse has used gives up the focus, so that Space still plays and pauses.
addEventListener(
  "click",
  (event) =>
    event.detail &&
    !event.target.closest("dialog") &&
    event.target.closest("button, summary, [type=range], [type=checkbox]")?.blur(),
  true,
);

const dragging = (event, over) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", over);
};
addEventListener("dragover", (event) => dragging(event, true));
addEventListener("dragleave", (event) => dragging(event, false));
addEventListener("drop", (event) => (dragging(event, false), findPhoto(event.dataTransfer.files[0])));
addEventListener("popstate", route);

for (const tab of document.querySelectorAll("nav button")) tab.onclick = () => go({ view: tab.dataset.view });
$("previous").onclick = KEYS.arrowup;
$("next").onclick = KEYS.arrowdown;
$("help-open").onclick = KEYS["?"];
$("make-reel").onclick = () => {
  const { found } = results;
  history.pushState(null, "", location.href); // so that Back returns to the results
  use(reel);
  reel.enter(current(), found);
};

await refresh();
route();
// Footage that the view was waiting for may have been indexed or plugged in.
addEventListener("refreshed", () => !active && current().view !== "library" && isUsable(current()) && route());
