// A leg is what one <video> element plays: a stretch of the file itself, or a short piece that the server converts.

import { call } from "./api.js";
import { rounded } from "./dom.js";

const PIECE = 6; // seconds, and up to 2 more rather than leave a sliver
const PAST_CUT = 0.003; // times are rounded, and may lie just before their frame

const direct = new Map();

async function legFrom(moment, start) {
  const { video } = moment;
  if (!direct.has(video)) direct.set(video, await call(`videos/${video}/direct`));
  if (direct.get(video)) return { video, start, end: moment.end, offset: 0, direct: true, src: `videos/${video}/file` };
  const end = moment.end - start < PIECE + 2 ? moment.end : rounded(start + PIECE);
  return { video, start, end, offset: start, src: `videos/${video}/piece?start=${start}&end=${end}` };
}

function until(element, name) {
  return new Promise((resolve) => {
    const done = new AbortController();
    for (const each of [name, "error", "superseded"]) {
      element.addEventListener(each, () => (done.abort(), resolve(each)), { signal: done.signal });
    }
  });
}

// Makes the element ready to play the moment from `start`. Gives the leg, or null if the element got other work.
export async function load(element, moment, start) {
  release(element, false);
  const turn = element.turn;
  const leg = await legFrom(moment, rounded(start));
  if (turn !== element.turn) return null;
  let outcome;
  if (element.getAttribute("src") !== leg.src || !element.readyState || element.error) {
    Object.assign(element, { preload: "auto", src: leg.src });
    outcome = await until(element, "loadedmetadata");
  }
  if (turn === element.turn && element.videoWidth && outcome !== "error") {
    element.currentTime = leg.start - leg.offset + PAST_CUT;
    outcome = await until(element, "seeked");
  }
  if (turn !== element.turn) return null;
  if (outcome === "seeked") return leg;
  await call(`videos/${leg.video}/direct`); // names the cause, if the file has gone
  if (turn !== element.turn) return null;
  if (!leg.direct) throw new Error("This part of the video can't be played.");
  direct.set(leg.video, false);
  return load(element, moment, start);
}

export function release(element, empty = true) {
  element.turn = (element.turn ?? 0) + 1;
  element.dispatchEvent(new Event("superseded"));
  element.pause();
  if (empty) (element.removeAttribute("src"), element.load());
}
