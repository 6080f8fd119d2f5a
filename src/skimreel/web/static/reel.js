// A reel and its corrections. A summary refills around them and saves them; a reel of results only applies them.

import { call, Slot } from "./api.js";
import { card, highlight, showCards, showError, showState } from "./cards.js";
import { $, button, clock, count, exactClock, make, rounded, secondsIn, sum } from "./dom.js";
import { videos } from "./library.js";
import { player } from "./player.js";
import { mark } from "./viewer.js";
import { showLength, showWishes } from "./wishes.js";

const SETTLE_MS = 350; // before true cuts are looked for, in case the slider moves on
const ADDED = 4; // seconds

const overlap = (a, b) => a.video === b.video && a.start < b.end && b.start < a.end;
const without = (moments, others) => moments.filter((each) => !others.some((other) => overlap(each, other)));
const inOrder = (a, b) => videos.get(a.video)?.order - videos.get(b.video)?.order || a.start - b.start;

const refining = new Slot();
let [asked, subject, results, choices, past, undone] = [null, null, null, null, [], []];
let [moments, notices, selected, trimming, estimated] = [[], [], 0, false, null];
let [version, queue, exact] = [0, Promise.resolve(), null];

export const reel = {
  // With `found`, of those results.
  enter(address, found = null) {
    const same = subject === (subject = found ? {} : JSON.stringify([address.queries, address.place]));
    if (!same) [choices, past, undone, selected, moments] = [null, [], [], 0, []];
    if (!same || !asked) (showCards([], "Choosing…"), ($("undo").disabled = true), player.close());
    [asked, results, trimming] = [address, found, false];
    showWishes(address);
    if (!found) return summarize();
    [choices, notices, estimated, version] = [{ kept: [], dropped: [] }, [], null, version + 1];
    show(corrected(), true);
    player.toggle(true);
    exact = refine(`api/results/${found.id}/reel`, {}, (answer) => ((results = answer), corrected()));
  },

  leave() {
    version++;
    asked = null;
    refining.cancel();
  },

  step: (by) => moments[selected + by] && player.play(moments, selected + by),
  keep: (moment = moments[selected]) =>
    moment && change({ kept: isKept(moment) ? without(choices.kept, [moment]) : [...choices.kept, moment] }),

  drop(moment = moments[selected]) {
    if (!moment) return;
    change({ kept: without(choices.kept, [moment]), dropped: [...choices.dropped, moment] });
    show(without(moments, [moment])); // at once, so that the next press drops the next moment
  },

  trim(edges, moment = moments[selected]) {
    if (!moment) return;
    const { start, end } = { ...moment, ...edges };
    const fitted = {
      ...moment,
      start: rounded(Math.max(0, start)),
      end: rounded(Math.min(end, videos.get(moment.video).seconds)),
    };
    if (fitted.end - fitted.start >= 0.1) insist(fitted, moment);
    else
      $("notices").replaceChildren(
        make("li", { className: "error" }, "A moment must end after it starts. Write times like 1:15.5."),
      );
  },

  trimHere(edge) {
    if (player.video === moments[selected]?.video) this.trim({ [edge]: player.time });
  },

  add() {
    const { video, time } = player;
    if (!video || !choices) return;
    const [start, end] = [Math.max(0, time - 1), Math.min(time - 1 + ADDED, videos.get(video).seconds)].map(rounded);
    insist({ video, start, end, at: rounded(time), score: 1, reason: "context" });
  },

  undo: () => travel(past, undone),
  redo: () => travel(undone, past),

  // Once its true cuts are found.
  async toExport() {
    await queue;
    await exact;
    return { estimated, moments, dropped: choices.dropped, queries: asked.queries, place: asked.place };
  },
};

const isKept = (moment) => choices.kept.some((each) => overlap(each, moment));
const corrected = () =>
  [...without(results.moments, [...choices.kept, ...choices.dropped]), ...choices.kept].sort(inOrder);

function outside(moment, other) {
  if (!overlap(moment, other)) return [moment];
  const parts = [
    { ...moment, end: other.start },
    { ...moment, start: other.end },
  ];
  return parts.filter(({ start, end }) => end - start >= 1);
}

// It joins the other kept moments that it overlaps.
function insist(moment, former = null) {
  const others = without(choices.kept, former ? [former] : []);
  const joined = [moment, ...others.filter((each) => overlap(each, moment))];
  const whole = {
    ...moment,
    start: Math.min(...joined.map((each) => each.start)),
    end: Math.max(...joined.map((each) => each.end)),
  };
  change({ kept: [...without(others, [whole]), whole], dropped: choices.dropped.flatMap((each) => outside(each, whole)) }, whole);
}

function change(changes, focus) {
  [past, undone] = [[...past, choices], []];
  apply({ ...choices, ...changes }, focus);
}

function travel(from, to) {
  if (!from.length) return;
  to.push(choices);
  apply(from.pop());
}

function apply(chosen, focus) {
  const replacing = [...choices.kept, ...choices.dropped];
  choices = chosen;
  results ? show(corrected(), false, focus) : summarize(focus, replacing);
}

// Requests go one at a time, so that corrections are saved in order. One that is overtaken is skipped, unless it saves.
function summarize(focus, replacing = null) {
  const [own, { queries, place, seconds, only }] = [++version, asked];
  const wish = { queries, place, seconds, only_matches: only, ...choices, replacing };
  estimated = null;
  refining.cancel();
  queue = queue.then(async () => {
    if (own !== version && !replacing) return;
    try {
      const answer = await call("api/summary", wish);
      if (own !== version) return;
      const first = !choices;
      [choices, notices] = [{ kept: answer.kept, dropped: answer.dropped }, answer.notices];
      if (!seconds) showLength(sum(answer.moments.map((each) => each.end - each.start)));
      show(answer.moments, first, focus);
      const settled = new Promise((wake) => setTimeout(wake, SETTLE_MS));
      exact = settled.then(
        () =>
          own === version &&
          refine("api/summary/exact", { ...wish, ...choices, replacing: null }, (done) => done.moments),
      );
    } catch (error) {
      if (own === version) ((moments = []), mark({}), showError(error));
    }
  });
}

async function refine(path, body, momentsOf) {
  const own = version;
  try {
    const job = await refining.run(path, body);
    if (job && own === version) show(momentsOf(job.result));
  } catch (error) {
    if (own !== version) return;
    estimated = `The cuts are only estimated. ${error.message}`;
    notices = [...notices, estimated];
    show(moments);
  }
}

function show(chosen, restart = false, focus = moments[selected]) {
  const [inReel, focused] = [player.list === moments, focusedControl()];
  const still = focus ? chosen.findIndex((each) => overlap(each, focus)) : -1;
  [moments, selected] = [chosen, still >= 0 ? still : Math.max(0, Math.min(selected, chosen.length - 1))];
  const seconds = sum(moments.map((each) => each.end - each.start));
  const changed = choices.kept.length + choices.dropped.length > 0;
  const label = `Clear corrections (${choices.kept.length} kept, ${choices.dropped.length} dropped)`;
  const clear = changed && button(label, () => change({ kept: [], dropped: [] }), { className: "quiet" });
  const saved =
    changed &&
    make(
      "p",
      { className: "status" },
      results ? "Changes to this reel are not saved." : "They are saved for these wishes.",
    );
  showCards(
    moments.map(cardOf),
    `${count(moments.length, "moment")}, ${clock(Math.round(seconds))}`,
    notices,
    clear,
    saved,
  );
  if (!moments.length) showState("Nothing to show", "No moment matches, or all were dropped.", notices, clear);
  $("undo").disabled = !past.length;
  mark({ moments, dropped: choices.dropped, reel: true });
  highlight(selected);
  focused?.();
  if (!moments.length) return inReel && player.close();
  const [moment, { playing, time }] = [moments[selected], player];
  if (inReel && !restart && playing && moment.video === player.video && moment.start <= time && time < moment.end)
    player.replace(moments, selected);
  else if (inReel || restart || !player.video) player.play(moments, selected, { playing: inReel && playing });
}

// Gives what puts the focus back on the same control once the list is drawn anew, with what was typed in it.
function focusedControl() {
  const { activeElement: old } = document;
  const own = old.closest("#moments li");
  if (!own) return null;
  const controls = (item) => [...(item?.querySelectorAll("button, input") ?? [])];
  const [row, column] = [[...$("moments").children].indexOf(own), controls(own).indexOf(old)];
  return () => {
    const control = controls($("moments").children[row])[column];
    if (control && old.typed) Object.assign(control, { value: old.value, typed: true });
    control?.focus({ preventScroll: true });
  };
}

function cardOf(moment, index) {
  const open = trimming && index === selected;
  const toggleTrim = () => (([trimming, selected] = [!open, index]), show(moments));
  const actions = make("div", { className: "actions" });
  actions.append(
    button(isKept(moment) ? "Kept" : "Keep", () => reel.keep(moment), { ariaPressed: isKept(moment) }),
    button("Trim", toggleTrim, { ariaExpanded: open }),
    button("Drop", () => reel.drop(moment)),
  );
  const edge = (name, label) => {
    const input = make("input", { value: exactClock(moment[name]) });
    input.oninput = () => (input.typed = true);
    input.onchange = () => ((input.typed = false), reel.trim({ [name]: secondsIn(input.value) }, moment));
    return make("label", {}, label, input);
  };
  const edges = open && make("div", { className: "trim" }, edge("start", "Start"), edge("end", "End"));
  return card(moment, moment.query ? `: ${moment.query}` : "", () => player.play(moments, index), actions, edges);
}

player.addEventListener("change", () => {
  if (asked && player.list === moments && player.index !== selected) highlight((selected = player.index));
});
$("undo").onclick = reel.undo;
$("add-moment").onclick = () => reel.add();
