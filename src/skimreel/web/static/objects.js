// Discovering the things that move in the video in hand.

import { go } from "./address.js";
import { Slot } from "./api.js";
import { $, button, make, progressText } from "./dom.js";
import { player } from "./player.js";

const NEAR = 15; // seconds each way

const tracking = new Slot();
const [words, stop] = [make("span"), button("Cancel", () => clear(), { hidden: true })];
let video = null;

function clear(text = "") {
  tracking.cancel();
  $("things").replaceChildren();
  [words.textContent, stop.hidden] = [text, true];
}

async function discover(span) {
  clear();
  player.toggle(false);
  stop.hidden = false;
  try {
    const job = await tracking.run(
      "api/objects",
      { video, ...span },
      (progress) => (words.textContent = progressText(progress)),
    );
    if (!job) return;
    clear(job.result.length ? "Click one to find it from all sides." : "Nothing moves against the background.");
    $("things").append(...job.result.map(thing));
  } catch (error) {
    clear(error.message);
  }
}

function thing({ id, name, thumbnail }) {
  const made = button(make("img", { src: `data:image/jpeg;base64,${thumbnail}`, alt: "" }), () =>
    go({ view: "search", queries: [], object: id }),
  );
  made.append(`${name}?`);
  return make("li", {}, made);
}

$("objects-status").append(words, " ", stop);
$("track-near").onclick = () =>
  discover({ start: Math.max(0, player.time - NEAR), end: Math.max(player.time, NEAR) + NEAR });
$("track-all").onclick = () => discover({});
player.addEventListener("change", () => {
  // What is being tracked is not given up because a reel moved on to another video.
  if (player.video !== video && stop.hidden) clear();
  video = player.video;
});
