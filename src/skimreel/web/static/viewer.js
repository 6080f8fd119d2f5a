// Around the picture: the transport, the timelines, and the box that is dragged or found.

import { current, go } from "./address.js";
import { $, clamp, clock, make, percent, placeBox, rounded, sum } from "./dom.js";
import { isThere, nameOf, videos, videosIn } from "./library.js";
import { player } from "./player.js";

const SVG = "http://www.w3.org/2000/svg";
const SMALLEST_BOX = 8; // pixels on screen
const NEAR = 0.3; // seconds from its frame for which a found box shows

let marked = { moments: [], dropped: [] };
let [drawnVideo, corner] = [null, null];

// `curve` gives a video's relevance; `reel` says that the moments play as one.
export function mark({ moments = [], dropped = [], curve = null, reel = false }) {
  marked = { moments, dropped, curve, reel };
  $("legend").querySelector(".context").hidden = !reel;
  $("legend").querySelector(".curve").hidden = !curve;
  draw();
}

class Timeline {
  offsets = new Map(); // each video's start
  total = 0;

  constructor(element) {
    this.element = element;
    this.head = make("i", { className: "head" });
    element.onclick = (event) => {
      const { left, width } = element.getBoundingClientRect();
      const seconds = ((event.clientX - left) / width) * this.total;
      const [video, offset] = [...this.offsets].findLast(([, start]) => start <= seconds) ?? [];
      if (video) player.seek(seconds - offset, video, marked.reel ? marked.moments : []);
    };
  }

  draw(shown) {
    [this.total, this.offsets] = [0, new Map()];
    for (const video of shown) (this.offsets.set(video.id, this.total), (this.total += video.seconds));
    const bar = (className, { video, start, end }) => {
      const element = make("i", { className });
      Object.assign(element.style, { left: this.share(video, start), width: percent((end - start) / this.total) });
      return element;
    };
    const own = (moments) => moments.filter((each) => this.offsets.has(each.video));
    this.element.replaceChildren(
      ...(shown.length < 60 ? shown.slice(1) : []).map(({ id }) => bar("edge", { video: id, start: 0, end: 0 })),
      ...own(marked.dropped).map((each) => bar("dropped", each)),
      ...own(marked.moments).map((each) => bar(each.reason, each)),
      this.head,
    );
  }

  share(video, seconds) {
    return percent((this.offsets.get(video) + seconds) / this.total || 0);
  }
}

const [timeline, overview] = [new Timeline($("timeline")), new Timeline($("overview"))];

function draw() {
  const [video, footage, { curve }] = [
    videos.get((drawnVideo = player.video)),
    videosIn(current().place).filter(isThere),
    marked,
  ];
  timeline.draw(video ? [video] : []);
  overview.draw(footage);
  $("overview").parentNode.hidden = footage.length < 2 || !sum(footage.map((each) => each.seconds));
  $("timeline").ariaValueMax = video?.seconds ?? 0;
  $("picture").style.setProperty("--shape", video ? video.width / video.height : 1);
  $("objects").hidden = $("picture").hidden = $("hint").hidden = !video;
  if (video && curve)
    curve(video.id).then(
      (scores) => marked.curve === curve && drawnVideo === video.id && drawCurve(scores),
      () => {},
    );
  update();
}

function drawCurve(scores) {
  const [svg, area] = ["svg", "path"].map((name) => document.createElementNS(SVG, name));
  svg.setAttribute("viewBox", `0 0 ${scores.length} 1`);
  svg.setAttribute("preserveAspectRatio", "none");
  area.setAttribute("d", `M0 1${scores.map((score) => `V${1 - score}h1`).join("")}V1`);
  svg.append(area);
  $("timeline").querySelector("svg")?.remove();
  if (scores.length) $("timeline").prepend(svg);
}

function update() {
  if (player.video !== drawnVideo) return draw();
  const { video, time, playing } = player;
  for (const each of [timeline, overview]) each.head.style.left = each.share(video, time);
  const words = { play: playing ? "Pause" : "Play", now: video ? `${clock(time)} · ${nameOf(video)}` : "" };
  for (const [id, text] of Object.entries(words)) if ($(id).textContent !== text) $(id).textContent = text;
  Object.assign($("timeline"), { ariaValueNow: Math.floor(time), ariaValueText: clock(time) });
  $("play").disabled = $("add-moment").disabled = !video;
  if (corner) return;
  const boxed = marked.moments.find((each) => each.box && each.video === video && Math.abs(each.at - time) < NEAR);
  const asked = current().box?.[0] === video && Math.abs(current().box[1] - time) < 0.02 && current().box.slice(2);
  $("box").hidden = !(asked || boxed);
  if (asked || boxed) placeBox($("box"), asked || boxed.box, videos.get(video));
}

export function findBox(box) {
  player.toggle(false);
  go({ view: "search", queries: [], box: [player.video, rounded(player.time), ...box.map(Math.floor)] });
}

function dragged(event) {
  const [area, video] = [$("picture").getBoundingClientRect(), videos.get(player.video)];
  const pixel = ({ clientX, clientY }) => [
    clamp((clientX - area.left) / area.width, 0, 1) * video.width,
    clamp((clientY - area.top) / area.height, 0, 1) * video.height,
  ];
  const [[x, y], [u, v]] = [pixel(corner), pixel(event)];
  const large =
    Math.min(Math.abs(event.clientX - corner.clientX), Math.abs(event.clientY - corner.clientY)) >= SMALLEST_BOX;
  return large && [Math.min(x, u), Math.min(y, v), Math.abs(x - u), Math.abs(y - v)];
}

Object.assign($("picture"), {
  onpointerdown(event) {
    if (event.button) return;
    corner = { clientX: event.clientX, clientY: event.clientY, playing: player.playing };
    this.setPointerCapture(event.pointerId);
    player.toggle(false);
  },
  onpointermove(event) {
    const box = corner && dragged(event);
    if (box) placeBox($("box"), box, videos.get(player.video)).hidden = false;
  },
  onpointerup(event) {
    if (!corner) return;
    const [box, { playing }] = [dragged(event), corner];
    corner = null;
    box ? findBox(box) : player.toggle(!playing);
  },
  onpointercancel: () => (corner = null),
});

player.addEventListener("change", update);
$("play").onclick = () => player.toggle();
$("mute").onclick = () => player.mute(($("mute").ariaPressed = $("mute").ariaPressed !== "true"));
