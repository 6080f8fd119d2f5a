"""Folders as cameras fill them."""

import shutil
from datetime import timedelta
from pathlib import Path

import clips
import pytest

from skimreel.base.recordings import proxies_among


def clip(name, scene="cat", **tags):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    written = clips.write("made.mp4", lambda _: clips.photo(scene), 4, prepare=clips.tagged(title=name, **tags))
    return Path(shutil.move(written, name)).absolute()


@pytest.mark.parametrize("names", [("GX010042", "GX020042", "GX010043"), ("GOPR0042", "GP010042", "GOPR0043")])
def test_chapters_are_one_recording(library, names):
    times = "2026-05-01T10:00:00Z", "2026-05-01T10:00:00Z", "2026-05-01T10:00:02Z"
    paths = [clip(f"card/{name}.MP4", creation_time=time) for name, time in zip(names, times, strict=True)]
    for given in ("card", [paths[0], paths[2], paths[1]]):
        assert [each.video for each in library.summarize(given).footage] == paths
    first, second, _ = library.videos()
    assert (second.recorded - first.recorded, second.recording) == (timedelta(seconds=4), paths[0])
    assert library.videos(second.id) == [second]
    assert len(library.search("a cat")) == 3  # the same packets, but not the same files


def test_chapters_without_times_go_by_their_numbers(library):
    paths = [clip(f"card/{name}.MP4") for name in ("GX010042", "GX020042", "GX010043")]
    assert [each.video for each in library.summarize("card").footage] == paths


@pytest.mark.parametrize(
    ("proxy", "original"),
    [
        ("a/GL010042.LRV", "a/GX010042.MP4"),
        ("a/DJI_0001.LRF", "a/DJI_0001.MP4"),
        ("M4ROOT/SUB/C0001S03.MP4", "M4ROOT/CLIP/C0001.MP4"),
        ("a/Proxies/take_Proxy.mov", "a/take.mxf"),
        ("a/Proxy/take.mov", "a/take.braw"),
    ],
)
def test_proxies_are_known_by_name(proxy, original):
    assert proxies_among([Path(proxy), Path(original), Path("b/take.mov")]) == {Path(proxy): [Path(original)]}


def test_a_proxy_stands_in_only_for_what_cant_be_read(library):
    good, _, spare = clip("card/GX010001.MP4"), clip("card/GL010001.LRV"), clip("card/GL010002.LRV", "rocket")
    (broken := good.with_name("GX010002.MP4")).write_bytes(bytes(999))
    (raw := good.with_name("take.braw")).write_bytes(bytes(999))
    good.with_name("._GX010001.MP4").write_bytes(bytes(999))
    library.summarize(good).save("card/reel.mp4")
    report = library.index("card")
    assert (report.skipped, report.indexed, report.failed) == ([good], [spare], [broken, raw])


def test_an_unplugged_drive_is_offline_and_keeps_its_index(library, embedded, caplog):
    path, other = clip("drive/day/a.mp4"), clip("b.mp4", "rocket")
    library.index([path, other])
    Path("drive").rename("elsewhere")
    assert not library.search("a cat")
    assert "offline" in caplog.text
    assert {each.video: each.state for each in library.videos()} == {path: "offline", other: "indexed"}
    assert "offline" in library.index("drive").errors[0].cause
    embedded.clear()
    Path("elsewhere").rename("drive")
    assert library.search("a cat")
    assert not embedded
