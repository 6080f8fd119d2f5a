// The summary's controls: its wishes and its length.

import { current, go } from "./address.js";
import { $, button, clamp, clock, make, sum } from "./dom.js";
import { isThere, videosIn } from "./library.js";

const SHORTEST = 4;
const LONGEST = 3600;

// The slider is logarithmic, so that seconds and minutes both have room.
function range() {
  const footage = sum(
    videosIn(current().place)
      .filter(isThere)
      .map((video) => video.indexed_seconds),
  );
  return Math.log(clamp(footage, SHORTEST + 1, LONGEST) / SHORTEST);
}

export function showLength(seconds) {
  if (document.activeElement !== $("length")) $("length").value = (100 * Math.log(seconds / SHORTEST)) / range();
  $("length").ariaValueText = $("length-text").value = clock(Math.round(seconds));
}

export function showWishes({ queries, seconds, only }) {
  const remove = (query) => go({ queries: queries.filter((each) => each !== query), only: only && queries.length > 1 });
  const chip = (query) =>
    make(
      "li",
      {},
      button(query, () => remove(query), { ariaLabel: `Remove the wish ${query}` }),
    );
  $("wishes").replaceChildren(...queries.map(chip));
  Object.assign($("only-matches"), { checked: only, disabled: !queries.length });
  if (seconds) showLength(seconds);
}

$("wish").onsubmit = (event) => {
  event.preventDefault();
  const added = [$("wish-text").value.trim()].filter(Boolean);
  $("wish-text").value = "";
  go({ queries: [...new Set([...current().queries, ...added])] });
};
$("length").oninput = () =>
  go({ seconds: Math.round(SHORTEST * Math.exp(($("length").value / 100) * range())) }, { replace: true });
$("only-matches").onchange = () => go({ only: $("only-matches").checked });
