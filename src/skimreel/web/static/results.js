// Searching by words, a box, a photo or an object.

import { current, go } from "./address.js";
import { call, Slot } from "./api.js";
import { card, highlight, showCards, showError, showProgress, showState } from "./cards.js";
import { $, button, count } from "./dom.js";
import { isThere, videosIn } from "./library.js";
import { player } from "./player.js";
import { mark } from "./viewer.js";

const FIRST = 24;
const MOST = 5000;

const finding = new Slot();
let [found, selected, turn, photo] = [null, -1, 0, null];

export const results = {
  enter({ queries, place, object, box }) {
    this.leave();
    $("query").value = queries[0] ?? "";
    if (queries.length || object || box) photo = null;
    if (queries.length) search({ text: queries[0], place, limit: FIRST });
    else if (object) find("api/find", { object, place });
    else if (box) find("api/find", { video: box[0], at: box[1], box: box.slice(2), place });
    else if (photo) find(`api/photo?${new URLSearchParams({ place })}`, photo);
    else browse(place);
  },

  leave() {
    turn++;
    finding.cancel();
    [found, selected] = [null, -1];
  },

  step(by) {
    if (found?.moments[selected + by]) open(selected + by);
  },

  get found() {
    return found;
  },
};

function browse(place) {
  mark({});
  showState("Find a moment", "Describe what the picture shows, drop a photo here, or drag a box on the video.");
  const there = videosIn(place).filter(isThere);
  if (there.length && !there.some((video) => video.id === player.video)) player.open(there[0].id, 0, false);
}

async function search(asked) {
  const own = ++turn;
  $("count").textContent = "Searching…";
  try {
    const answer = await call("api/search", asked);
    if (own !== turn) return;
    const curves = new Map();
    const curve = (id) => curves.get(id) ?? curves.set(id, call(`api/results/${answer.id}/curve/${id}`)).get(id);
    const more = () => search({ ...asked, limit: Math.min(asked.limit * 4, MOST) });
    const weak =
      !asked.weak && button("Show near misses", () => search({ ...asked, weak: true, limit: asked.limit + FIRST }));
    show(answer, curve, answer.total > asked.limit ? asked.limit < MOST && button("Show more", more) : weak);
    if (!answer.total)
      showState("Nothing matches", "Try other words, as a caption would put it.", answer.notices, weak);
  } catch (error) {
    if (own === turn) (mark({}), showError(error));
  }
}

async function find(path, asked) {
  mark({});
  showCards([], "");
  const stop = () => ((photo = null), go({ queries: [] }));
  try {
    const job = await finding.run(path, asked, (progress) => showProgress("Looking for the object", progress, stop));
    if (!job) return;
    show({ ...job.result, notices: job.notices }, null);
    if (!found.total)
      showState("The object was not found", "One that is small or has little detail is easily missed.", job.notices);
  } catch (error) {
    showError(error);
  }
}

function show(answer, curve, foot) {
  const { moments, total, notices, errors } = (found = answer);
  const cards = moments.map((moment, n) => card(moment, ` · fit ${moment.score.toFixed(2)}`, () => open(n)));
  const heading = `${moments.length < total ? `${moments.length} of ` : ""}${count(total, curve ? "moment" : "appearance")}`;
  showCards(cards, heading, [...errors, ...notices], foot);
  mark({ moments, curve });
  if (moments.length && selected < 0) open(0, false);
  else if (!player.video)
    videosIn(current().place)
      .filter(isThere)
      .slice(0, 1)
      .forEach(({ id }) => player.open(id, 0, false));
  highlight(selected);
}

function open(index, playing = true) {
  const moment = found.moments[(selected = index)];
  highlight(index);
  player.play([moment], 0, { playing, from: playing ? moment.start : Math.min(moment.at, moment.end - 0.1) });
}

export function findPhoto(file) {
  if (!file) return;
  photo = file;
  go({ view: "search", queries: [] });
}

$("search").onsubmit = (event) => {
  event.preventDefault();
  photo = null;
  go({ view: "search", queries: [$("query").value.trim()].filter(Boolean) });
  $("query").blur();
};
$("photo-open").onclick = () => $("photo").click();
$("photo").onchange = () => (findPhoto($("photo").files[0]), ($("photo").value = ""));
