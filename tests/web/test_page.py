"""The page in a real browser."""

import io
import json
import re
import time
from itertools import groupby
from pathlib import Path

import clips
import numpy as np
import pytest
import turning
from PIL import Image
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)> & é"


def press(page, name, within=None):
    (within or page).get_by_role("button", name=name, exact=True).click()


def cards(page):
    return page.locator("#moments .card")


def on_screen(page):
    return np.asarray(Image.open(io.BytesIO(page.locator("#picture").screenshot())).convert("RGB"))


def scenes_played(page):
    """Each scene that the picture shows until playing stops."""
    seen, deadline = [], time.monotonic() + 90
    expect(page.locator("#play")).to_have_text("Pause")
    while page.inner_text("#play") == "Pause" and time.monotonic() < deadline:
        if not page.inner_text("#stage-note") and page.locator("#stage video:visible").count():
            seen.append(clips.scene_of(on_screen(page)))
    return [scene for scene, _ in groupby(seen)]


def exported(page, suffix):
    press(page, "Export…")
    page.get_by_label("Format").select_option(suffix)
    with page.expect_download() as download:
        press(page, "Export")
    press(page, "Close", page.locator("#export"))
    return Path(download.value.path())


def test_add_a_folder_query_and_play(serve, page, show, tmp_path):
    show.rename(show.with_stem(HOSTILE))
    page.goto(serve().url)
    expect(page.get_by_text("No footage yet")).to_be_visible()
    page.get_by_label("Folder or video to add").fill(str(tmp_path / "nowhere"))
    press(page, "Add folder")
    expect(page.get_by_text("no such file or folder")).to_be_visible()
    page.get_by_label("Folder or video to add").fill(str(tmp_path))
    press(page, "Add folder")
    expect(page.locator("#videos .card.indexed b")).to_have_text(f"{HOSTILE}.mp4")

    page.keyboard.press("/")
    page.keyboard.type("a cat\n")
    expect(cards(page)).to_have_count(1)
    page.reload()
    expect(page.locator("#query")).to_have_value("a cat")
    expect(page.locator("#timeline svg")).to_be_visible()
    cards(page).hover()
    expect(cards(page).locator("video")).to_have_js_property("paused", False)
    press(page, "Make a reel")
    assert "cat" in scenes_played(page)
    [moment] = json.loads(exported(page, "json").read_text())["moments"]
    assert (moment["start"], moment["end"]) == (4.3, 9.1)

    page.fill("#query", "an elephant")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    show.with_stem(HOSTILE).unlink()
    page.reload()
    expect(page.get_by_text("This footage is missing or unplugged")).to_be_visible()


def test_corrections_refill_undo_and_survive_a_restart(serve, page, library, show):
    library.index(show)
    server, summary = serve(), "?view=summary&q=a+cat&q=a+rocket&length=14"
    page.goto(server.url + summary)
    expect(page.locator("#moments .card.match")).to_have_count(2)
    context = page.locator("#moments .card.context small").first
    offered = context.inner_text()
    press(page, "Drop", page.locator("#moments .card.context").first)
    expect(context).not_to_have_text(offered)
    page.keyboard.press("z")
    expect(context).to_have_text(offered)
    page.keyboard.press("Shift+Z")
    expect(page.get_by_text("0 kept, 1 dropped")).to_be_visible()

    cat = cards(page).filter(has_text="a cat")
    press(page, "Trim", cat)
    cat.get_by_label("End").fill("7")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 kept, 1 dropped")).to_be_visible()
    server.stop()
    expect(page.get_by_role("alert")).to_contain_text("not answering")

    page.goto(serve().url + summary)
    expect(page.get_by_text("1 kept, 1 dropped")).to_be_visible()
    saved = json.loads(exported(page, "json").read_text())
    assert 7 in [each["end"] for each in saved["moments"]]
    assert "FROM CLIP NAME: show.mp4" in exported(page, "edl").read_text()
    [made] = library.corrections()
    assert (made.queries, made.kept[0].end, made.dropped[0].start) == (
        ["a cat", "a rocket"],
        7,
        saved["dropped"][0]["start"],
    )
    page.get_by_label("Length").fill("0")
    expect(page).to_have_url(re.compile("length=4$"))
    expect(cards(page)).not_to_have_count(len(saved["moments"]))
    library.forget(show)
    assert library.corrections() == []


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.avi", "mpeg4")])
def test_a_reel_plays_from_its_sources(serve, page, library, tmp_path, name, codec):
    scenes = clips.slides(("coffee", 4), ("cat", 8), ("coins", 12), ("rocket", 16), ("stars", 20))
    library.index(clips.write(tmp_path / name, scenes, 20, codec=codec))
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(serve().url + "?view=summary&q=a+cat&q=a+rocket&only=1&length=20")
    expect(cards(page)).to_have_count(2)
    exported(page, "csv")  # which waits for the true cuts
    press(page, "Play")
    assert scenes_played(page) == ["cat", "rocket"]
    assert any("/piece" in url for url in asked) == (name == "a.avi")


def test_a_box_drawn_on_a_rotated_video_finds_its_object(serve, page, library, tmp_path):
    def scene(name, corners):
        shown = (
            clips.laid_over(clips.photo(name, (360, 640)), clips.poster(), corners)
            if corners
            else clips.photo(name, (360, 640))
        )
        return np.rot90(shown)

    first = scene("coffee", [(40, 320), (320, 320), (320, 600), (40, 600)])
    second = scene("rocket", [(100, 40), (300, 60), (280, 260), (80, 240)])
    scenes = clips.slides((first, 4), (scene("coins", None), 8), (second, 12))
    video = clips.write(
        tmp_path / "a.mp4", scenes, 12, rate=5, gop=10, prepare=lambda _, stream: stream.set_display_rotation(-90)
    )
    library.index(video)
    page.goto(serve().url)
    page.locator("#videos .open").click()
    expect(page.locator("#stage video:visible")).to_have_count(1)
    assert clips.unlike(on_screen(page), library.frame(video, 0)) < 8
    area = page.locator("#picture").bounding_box()
    for (x, y), act in [((50, 330), page.mouse.down), ((310, 590), page.mouse.up)]:
        page.mouse.move(area["x"] + x / 360 * area["width"], area["y"] + y / 640 * area["height"])
        act()
    expect(cards(page)).to_have_count(2)
    later = cards(page).filter(has_text=re.compile("0:0[78] ·"))
    box, frame = later.locator(".box").bounding_box(), later.locator(".fitted").bounding_box()
    middle = [
        (box[edge] + box[side] / 2 - frame[edge]) / frame[side] for edge, side in (("x", "width"), ("y", "height"))
    ]
    assert middle == pytest.approx([190 / 360, 150 / 640], abs=0.04)

    Image.fromarray(clips.poster()).save("poster.png")
    Path("broken.png").write_text("no picture")
    page.set_input_files("#photo", "broken.png")
    expect(page.get_by_text("The photo: not a picture")).to_be_visible()
    page.set_input_files("#photo", "poster.png")
    expect(cards(page)).to_have_count(2)
    press(page, "Make a reel")
    expect(page.locator("#count")).to_have_text("2 moments, 0:08")


def test_a_discovered_object_is_found_with_a_click(serve, page, library, tmp_path):
    def picture(time):
        return turning.with_box(turning.backdrop("rabbit"), 150 + 100 * time, 0)

    library.index(clips.write(tmp_path / "a.mp4", picture, 3, turning.RATE))
    page.goto(serve().url + "?view=search")
    page.get_by_text("Moving objects").click()
    press(page, "In the whole video")
    page.locator("#things button").first.click()
    expect(cards(page).locator(".box").first).to_be_visible()
    expect(page).to_have_url(re.compile("object="))


def test_quick_corrections_by_key_and_mouse(serve, page, library, show):
    library.index(show)
    show.chmod(0o600)  # which makes it look changed
    page.goto(serve().url + "?view=summary&length=24")
    expect(cards(page)).to_have_count(5)
    page.keyboard.type("xx")
    expect(page.get_by_text("0 kept, 2 dropped")).to_be_visible()
    expect(cards(page)).to_have_count(3)
    press(page, "Keep", cards(page).first)
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")
    page.keyboard.press("Space")
    page.keyboard.press("a")
    moments = json.loads(exported(page, "json").read_text())["moments"]
    [made] = library.corrections()
    assert (len(made.kept), len(made.dropped)) == (1, 2)
    assert (made.kept[0].start, made.kept[0].end) == (moments[0]["start"], moments[0]["end"])
    assert made.kept[0].end > 13
