// The list of moments beside the picture, and what stands in its place.

import { $, button, clock, make, placeBox, progressBar, progressText } from "./dom.js";
import { load, release } from "./legs.js";
import { nameOf, videos } from "./library.js";

const HOVER_MS = 200;
const REASONS = { match: "Match", context: "Context", weak: "Near miss" };
const MATCHED = { said: "Said", both: "Seen and said" };

const preview = make("video", { muted: true, playsInline: true, ariaHidden: "true" });
let hovering = 0;

function startPreview(still, moment) {
  hovering = setTimeout(async () => {
    const leg = await load(preview, moment, moment.start).catch(() => null);
    if (!leg) return;
    preview.ontimeupdate = preview.onended = () => {
      if (preview.currentTime + leg.offset < leg.end - 0.3) return;
      preview.currentTime = leg.start - leg.offset + 0.003;
      preview.play().catch(() => {});
    };
    still.append(preview);
    preview.play().catch(() => {});
  }, HOVER_MS);
}

function stopPreview() {
  clearTimeout(hovering);
  release(preview);
  preview.remove();
}

export function card(moment, title, onOpen, ...extras) {
  const video = videos.get(moment.video);
  const src = `videos/${moment.video}/${moment.box ? "frame" : "thumbnail"}?at=${moment.at}`;
  const still = make("span", { className: "still" }, make("img", { src, alt: "", loading: "lazy" }));
  if (moment.box && video) {
    const fitted = make(
      "span",
      { className: "fitted" },
      placeBox(make("span", { className: "box" }), moment.box, video),
    );
    fitted.style.setProperty("--shape", video.width / video.height);
    still.append(fitted);
  }
  still.append(make("time", {}, `${(moment.end - moment.start).toFixed(1)} s`));
  const onpointerenter = (event) => event.pointerType === "mouse" && startPreview(still, moment);
  const open = button(still, () => (onOpen(), $("stage").scrollIntoView({ block: "nearest" })), {
    className: "open",
    onpointerenter,
    onpointerleave: stopPreview,
  });
  const words = `${MATCHED[moment.matched] ?? REASONS[moment.reason]}${title}`;
  const where = `${clock(moment.start)} · ${nameOf(moment.video)}`;
  open.append(make("b", { title: words }, words));
  if (moment.quote) open.append(make("q", { title: moment.quote }, moment.quote));
  open.append(make("small", { title: where }, where));
  if (moment.recorded) {
    const title = `Recorded then, by its ${moment.recorded_from}`;
    open.append(make("small", { title }, moment.recorded.slice(0, 19).replace("T", " ")));
  }
  return make("li", { className: `card ${moment.reason}` }, open, ...extras);
}

export function showCards(cards, heading, notices = [], ...foot) {
  stopPreview();
  $("count").textContent = heading;
  $("state").replaceChildren();
  $("moments").replaceChildren(...cards);
  $("notices").replaceChildren(...notices.map((text) => make("li", {}, text)));
  $("side-foot").replaceChildren(...foot.filter(Boolean));
  for (const id of ["make-reel", "export-open"]) $(id).disabled = !cards.length;
}

export function showState(heading, text, notices = [], ...more) {
  showCards([], "", notices);
  $("state").append(make("h2", {}, heading), make("p", {}, text), ...more.filter(Boolean));
}

export function showError(error) {
  showState("That didn't work", error.message);
  $("state").querySelector("p").className = "error";
}

export function showProgress(heading, progress, onCancel) {
  if (!$("state").querySelector("progress")) showState(heading, "", [], progressBar(null), button("Cancel", onCancel));
  $("state").querySelector("p").textContent = progressText(progress);
  $("state").querySelector("progress").replaceWith(progressBar(progress));
}

export function highlight(index) {
  [...$("moments").children].forEach((each, n) => {
    if (each.ariaCurrent === String(n === index)) return;
    each.ariaCurrent = n === index;
    // Only where the list scrolls by itself, or the picture would leave the screen.
    if (n === index && $("side").scrollHeight > $("side").clientHeight) each.scrollIntoView({ block: "nearest" });
  });
}
