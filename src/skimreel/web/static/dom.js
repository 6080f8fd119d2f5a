// Building elements and words. Strings only ever become text nodes.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (label, onclick, properties) => make("button", { type: "button", onclick, ...properties }, label);
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${100 * share}%`;
export const rounded = (seconds) => Math.round(seconds * 1000) / 1000;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

export function clock(seconds) {
  const whole = Math.floor(seconds + 0.01);
  const two = (number) => String(number % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(whole)}`;
}

export const exactClock = (seconds) => `${clock(Math.floor(seconds))}.${seconds.toFixed(3).split(".")[1]}`;
export const secondsIn = (text) =>
  text
    .replace(",", ".")
    .split(":")
    .reduce((total, part) => 60 * total + (part.trim() ? Number(part) : NaN), 0);

export function progressText(progress) {
  if (!progress) return "Starting";
  const { task, done, total, unit } = progress;
  return `${task}: ${unit === "seconds" ? `${clock(done)} of ${clock(total)}` : `${done} of ${total}`}`;
}

export const progressBar = (progress) =>
  make("progress", {
    ariaLabel: "Progress",
    ...(progress?.total ? { max: progress.total, value: progress.done } : {}),
  });

export function placeBox(element, [x, y, width, height], video) {
  const [left, top] = [percent(x / video.width), percent(y / video.height)];
  Object.assign(element.style, {
    left,
    top,
    width: percent(width / video.width),
    height: percent(height / video.height),
  });
  return element;
}
