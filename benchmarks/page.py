"""How fast the page is in Chromium with 100 simulated hours, beside the same questions asked of the library."""

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import inputs
from common import SKIMREEL, arguments
from hours import add_video, real_units
from playwright.sync_api import Page, sync_playwright

from skimreel import Library
from skimreel.web.desk import place_of

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Milliseconds from an action until the list has been drawn anew and painted.
UNTIL_DRAWN = """([id, value]) => new Promise((done) => {
  const [control, began] = [document.getElementById(id), performance.now()];
  let answered = false;
  window.plainFetch ??= fetch;
  window.fetch = (path, how) => plainFetch(path, how).finally(() => (answered ||= /(search|summary)$/.test(path)));
  new MutationObserver((_, observer) => {
    if (!answered) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
  }).observe(document.getElementById("moments"), { childList: true });
  control.value = value;
  id === "query" ? control.form.requestSubmit() : control.dispatchEvent(new Event("input"));
})"""
PICTURES_SHOWN = """() => {
  const all = [...document.querySelectorAll("#videos img")];
  const seen = all.filter((each) => each.getBoundingClientRect().top < innerHeight);
  return seen.length && seen.every((each) => each.complete) && performance.now();
}"""


def hundred_hours(joined: Path, folder: Path) -> Path:
    """One video of 5 hours, which has the id 1, and 95 of an hour. Their files play, but don't fit their indexes."""
    if not (folder / "whole").exists():
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "videos").mkdir(parents=True)
        long = inputs.ffmpeg(["-stream_loop", 3, "-i", joined, "-c", "copy"], folder / "videos/long.mp4")
        hours = [folder / f"videos/{number}.mp4" for number in range(95)]
        for path in hours:
            path.hardlink_to(joined)
        units = real_units(joined)
        for path in [long, *hours]:
            add_video(folder / "library", path.resolve(), 5 if path == long else 1, *units)
        (folder / "whole").touch()
    return folder / "library"


def seconds_of(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def tell(label: str, seconds: Iterable[float], yardstick: float | None = None) -> float:
    times = list(seconds)
    middle = statistics.median(times)
    ratio = f", {middle / yardstick:.1f}x the library's" if yardstick else ""
    print(f"{label}: {middle * 1000:.0f} ms (slowest of {len(times)}: {max(times) * 1000:.0f}){ratio}", flush=True)
    return middle


def drawn(page: Page, control: str, value: Any) -> float:
    page.wait_for_timeout(700)
    return page.evaluate(UNTIL_DRAWN, [control, value]) / 1000


def first_view(page: Page, url: str) -> float:
    page.goto(url)
    return page.wait_for_function(PICTURES_SHOWN).json_value() / 1000


options = arguments(__doc__)
joined, clips = inputs.joined_clips(options.data, options.work)
with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    folder = shutil.copytree(hundred_hours(joined, options.work / "hundred-hours"), Path(scratch, "library"))
    library = Library(folder, indexing=False)
    texts = [clip.text for clip in clips[:70] if library.search(clip.text, limit=1)]
    long = library.videos(1)[0].video
    searching = tell("library, search", (seconds_of(partial(library.search, f"{text}.")) for text in texts[:15]))
    choose = partial(library.summarize, long, "a car", refine=False)
    choosing = tell("library, summary", (seconds_of(partial(choose, length)) for length in (60, 120, 300, 600, 900)))

    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
    page, began = browser.new_page(viewport={"width": 1440, "height": 900}), time.perf_counter()
    command = [*SKIMREEL, "serve", "--port", "0", "--library", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            print(f"start-up: {time.perf_counter() - began:.2f} s")
            tell("first view, with its thumbnails, as the server starts", [first_view(page, url)])
            page.wait_for_timeout(3000)
            tell("first view, later", (first_view(page, url) for _ in range(5)))
            page.goto(f"{url}?q=a+car")
            page.wait_for_selector("#moments .card")
            tell("results after Enter", (drawn(page, "query", text) for text in texts[:15]), searching)

            page.goto(f"{url}?view=summary&q=a+car&in={place_of(long)}")
            page.wait_for_selector("#moments .card")
            # From 1 to 15 minutes. True cuts are looked for between the moves.
            tell("summary after the slider", (drawn(page, "length", n) for n in range(40, 81, 4)), choosing)

            page.goto(f"{url}?q=a+car")
            page.request.post(f"{url}api/index", data={"path": str(options.data.resolve() / "footage")})
            page.wait_for_selector("#jobs progress[max]")
            tell("results while indexing", (drawn(page, "query", text) for text in texts[15:27]), searching)
            assert page.locator("#jobs progress").count(), "indexing ended too soon"
        finally:
            server.terminate()
