// Plays moments one after another, straight from their sources. While one element plays, the other gets ready.

import { $, clamp } from "./dom.js";
import { load, release } from "./legs.js";
import { videos } from "./library.js";

const EARLY = 0.035; // seconds: a frame of the next shot would flash
const SLOW_MS = 300;

function showNote(note, src = null) {
  $("stage-note").textContent = note;
  Object.assign($("poster"), { hidden: !src }, src && { src });
}

class Player extends EventTarget {
  #elements = [...document.querySelectorAll("#stage video")];
  #leg = null;
  #coming = null;
  #turn = 0;
  #busy = false;
  list = [];
  index = 0;
  video = null; // an id
  playing = false;
  #time = 0;

  constructor() {
    super();
    // Frames are not drawn in a hidden tab, where the second keeps the reel going.
    const tick = () => (this.#check(), requestAnimationFrame(tick));
    tick();
    for (const element of this.#elements) element.ontimeupdate = element.onended = () => this.#check();
  }

  get time() {
    return this.#leg && !this.#busy ? this.#elements[0].currentTime + this.#leg.offset : this.#time;
  }

  get moment() {
    return this.list[this.index];
  }

  get moments() {
    return this.list.filter((each) => !each.whole);
  }

  play(list, index = 0, { playing = true, from = list[index].start } = {}) {
    Object.assign(this, { list, playing });
    this.#coming = null;
    return this.#enter(index, from);
  }

  // Plays on through the whole video.
  open(video, from = 0, playing = this.playing) {
    const end = videos.get(video).seconds;
    return this.play([{ video, start: 0, end, whole: true }], 0, {
      playing,
      from: clamp(from, 0, Math.max(0, end - 0.1)),
    });
  }

  seek(time, video = this.video, list = this.moments) {
    const index = list.findIndex((each) => each.video === video && each.start <= time && time < each.end - 0.1);
    return index < 0 ? this.open(video, time) : this.play(list, index, { playing: this.playing, from: time });
  }

  // Goes on with another list, in which the moment in hand is at `index`.
  replace(list, index) {
    if (this.#busy || !this.#leg) return this.play(list, index, { playing: this.playing });
    if (this.#leg.direct) this.#leg.end = list[index].end;
    Object.assign(this, { list, index });
    this.#prepare();
  }

  toggle(playing = !this.playing) {
    if (!this.moment) return;
    if (playing && this.#leg && !this.#busy && this.#atEnd() && !this.#coming) {
      return this.list.length > 1 || this.moment.whole ? this.play(this.list) : this.open(this.video, this.time, true);
    }
    this.playing = playing;
    if (!this.#busy) this.#run();
    this.#tell();
  }

  mute(muted) {
    for (const element of this.#elements) element.muted = muted;
  }

  close(note = "") {
    this.#turn++;
    Object.assign(this, { list: [], video: null, playing: false });
    this.#leg = this.#coming = null;
    for (const element of this.#elements) (release(element), (element.hidden = true));
    showNote(note);
    this.#tell();
  }

  async #enter(index, from) {
    const turn = ++this.#turn;
    Object.assign(this, { index, video: this.list[index].video });
    [this.#busy, this.#time] = [true, from];
    this.#elements[0].pause();
    this.#tell();
    const poster = `videos/${this.video}/thumbnail?at=${from}`;
    const slow = setTimeout(() => turn === this.#turn && showNote("Preparing a preview…", poster), SLOW_MS);
    try {
      const leg = await (this.#coming?.leg ?? load(this.#elements[1], this.moment, from));
      if (turn !== this.#turn) return;
      [this.#leg, this.#busy] = [leg, false];
      this.#elements.reverse().forEach((element, n) => (element.hidden = n > 0));
      showNote("");
      this.#run();
      this.#prepare();
      this.#tell();
    } catch (error) {
      if (turn === this.#turn) this.close(error.message);
    } finally {
      clearTimeout(slow);
    }
  }

  #run() {
    if (!this.playing) return this.#elements[0].pause();
    this.#elements[0].play().catch((error) => error.name === "NotAllowedError" && this.toggle(false));
  }

  #prepare() {
    const more = this.#leg.end < this.moment.end - 0.1;
    const index = this.index + (more ? 0 : 1);
    const from = more ? this.#leg.end : this.list[index]?.start;
    this.#coming = this.list[index] && { index, from, leg: load(this.#elements[1], this.list[index], from) };
    this.#coming?.leg.catch(() => {}); // told when it is reached
  }

  #atEnd() {
    return this.#elements[0].ended || this.time >= this.#leg.end - EARLY;
  }

  #check() {
    if (!this.playing || this.#busy || !this.#leg) return;
    if (!this.#atEnd()) this.#tell();
    else if (this.#coming) this.#enter(this.#coming.index, this.#coming.from);
    else this.toggle(false);
  }

  #tell() {
    this.dispatchEvent(new Event("change"));
  }
}

export const player = new Player();
