import os
import subprocess
import sys
import time

import clips
import pytest

from skimreel.media.facts import browser_type
from skimreel.web.desk import place_of

TOKEN = "a-long-enough-secret"


def test_other_sites_can_neither_read_nor_drive_it(serve, library, show):
    library.index(show)
    server = serve()
    assert server.url.startswith("http://127.0.0.1:")
    assert server.ask("/videos/1/file", Range="bytes=0-9").data == show.read_bytes()[:10]
    assert (
        server.ask("/api/search", {"text": "a cat"}, Origin=server.url[:-1], Sec_Fetch_Site="same-origin").status == 200
    )
    for headers in [
        {"Host": f"rebound.example:{server.port}"},
        {"Host": "127.0.0.1.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        asked = ("/",), ("/videos/1/file",), ("/api/index", {"path": str(show)})
        assert [server.ask(*each, **headers).status for each in asked] == [403] * 3
    assert "frame-ancestors 'none'" in server.ask("/").headers["Content-Security-Policy"]


@pytest.mark.skipif(os.name == "nt", reason="makes a symbolic link")
def test_only_the_librarys_files_are_served(serve, library, show, tmp_path):
    library.index(show)
    server = serve()
    for path in [
        "/../server.py",
        "/%2e%2e/server.py",
        "/videos/2/file",
        f"/videos/{show}/file",
        "/api/download/..",
        "/docs",
    ]:
        assert server.ask(path).status in (400, 404, 422)
    show.unlink()
    assert "is missing" in server.json("/videos/1/file")["error"]
    assert server.ask("/videos/1/thumbnail?at=5").status == 200
    show.symlink_to(clips.write(tmp_path / "private.mp4", lambda _: clips.plain(0), 1))
    assert "has changed" in server.json("/videos/1/file")["error"]


def test_a_token_is_needed_beyond_loopback_and_then_checked(serve):
    command = [sys.executable, "-m", "skimreel", "serve", "--host", "0.0.0.0"]
    refused = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (refused.returncode, "set a token" in refused.stderr) == (2, True)
    server = serve("--token", TOKEN)
    assert [server.ask(path).status for path in ("/", "/api/library", "/?token=wrong")] == [401] * 3
    entered = server.ask(f"/?token={TOKEN}&q=cat")
    assert entered.headers["Location"] == "/?q=cat"
    assert server.ask("/api/library", Cookie=entered.headers["Set-Cookie"].partition(";")[0]).status == 200


def test_a_cancelled_index_can_be_searched_and_resumed(serve, tmp_path):
    names = list(clips.SCENES)
    video = clips.write(tmp_path / "a.mp4", lambda time: clips.photo(names[int(time // 5) % 8]), 900, rate=1, gop=2)
    server = serve()
    job = server.json("/api/index", {"path": str(tmp_path)})
    while not (server.json(f"/api/jobs/{job['id']}")["progress"] or {}).get("done"):
        time.sleep(0.01)
    assert server.finished(server.json(f"/api/jobs/{job['id']}", None, "DELETE"))["state"] == "cancelled"
    some = server.json("/api/search", {"text": "a cat", "place": place_of(video)})["total"]
    assert [each["state"] for each in server.json("/api/library")["videos"]] == ["partial"]
    assert server.finished(server.json("/api/index", {"path": str(video)}))["state"] == "done"
    assert 0 < some < server.json("/api/search", {"text": "a cat", "place": place_of(tmp_path)})["total"]


def test_which_files_browsers_get_as_they_are(data):
    direct = {path.name for path in (data / "awkward").iterdir() if path.stem != "audio-only" and browser_type(path)}
    assert {"anamorphic.mp4", "odd-dimensions.webm"} <= direct
    assert not direct & {
        "hdr10-av1-portrait.mp4",
        "phone-hlg-rotated.MOV",
        "rotated-and-mirrored.mp4",
        "starts-at-16s.ts",
    }


def test_forgetting_erases_previews_even_after_a_kill_and_nothing_of_the_users(serve, library, show):
    library.index(show)
    (mine := library.folder / "previews/2026-wedding").mkdir(parents=True)
    server = serve()
    assert server.ask("/videos/1/piece?start=0&end=2").status == 200
    server.process.kill()
    server.process.communicate()
    assert [path.stat().st_mode & 0o077 for path in library.folder.glob("skimreel-previews-*")] == [0]
    assert list(library.folder.rglob("*.mp4"))
    library.forget(show)
    assert not list(library.folder.rglob("*.mp4"))
    assert mine.exists()
