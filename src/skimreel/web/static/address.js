// What the page shows is in its address, so that it survives a reload and Back works.

export function current() {
  const parts = new URLSearchParams(location.search);
  const queries = parts.getAll("q").filter((each) => each.trim());
  const view = ["search", "summary"].includes(parts.get("view"))
    ? parts.get("view")
    : queries.length
      ? "search"
      : "library";
  const numbers = (name) => parts.get(name)?.split(",").map(Number);
  return {
    view,
    queries,
    place: parts.get("in") ?? "",
    seconds: numbers("length")?.[0] || null,
    only: parts.has("only"),
    object: numbers("object")?.[0] || null,
    box: numbers("box") ?? null, // a video, a time, then x, y, width and height
  };
}

export function go(changes, { replace = false } = {}) {
  const { view, queries, place, seconds, only, object, box } = { ...current(), object: null, box: null, ...changes };
  const parts = new URLSearchParams([["view", view], ...queries.map((each) => ["q", each])]);
  for (const [name, value] of Object.entries({ in: place, length: seconds, only: Number(only), object, box })) {
    if (value) parts.set(name, value);
  }
  history[replace || `?${parts}` === location.search ? "replaceState" : "pushState"](null, "", `?${parts}`);
  dispatchEvent(new PopStateEvent("popstate"));
}
