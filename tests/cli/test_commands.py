import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import av
import clips
import numpy as np
import pytest
import turning

from skimreel import Library, Moment, Summary
from skimreel.cli.commands import SAMPLE

COMMAND = [sys.executable, "-m", "skimreel"]


def run(*arguments, **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=os.environ | environment
    )
    assert "Traceback" not in done.stderr
    return done


@pytest.fixture
def hub():
    """A port of our own in the model hub's place, which refuses connections unless told to listen."""
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        yield own, {"HF_ENDPOINT": f"http://127.0.0.1:{own.getsockname()[1]}", "NO_PROXY": "*", "no_proxy": "*"}


def test_demo():
    done = run("demo")
    assert done.returncode == 0
    assert all(words in done.stdout for words in ("match: a cat", "match: a rocket", "context", "0:00 ["))
    assert "try these" in done.stderr
    shown = {clips.scene_of(picture) for _, picture in clips.frames_of("skimreel-demo.mp4")[::25]}
    assert shown > {"cat", "rocket"}
    assert Library().videos() == []


def test_summarize_names_its_reel_and_makes_no_request(show, hub):
    Library().search("a cat", show)  # downloads the model, if no test has yet
    hub[0].listen()
    hub[0].setblocking(False)
    Path("show-reel.mp4").write_text("mine")
    assert run("summarize", show, "-q", "a cat", "--library", "new", **hub[1]).returncode == 0
    assert Path("show-reel.mp4").read_text() == "mine"
    assert clips.frames_of("show-reel-2.mp4")
    with pytest.raises(BlockingIOError):
        hub[0].accept()


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache with XDG_CACHE_HOME")
def test_no_network_on_first_use(show, tmp_path, hub):
    done = run("index", show, XDG_CACHE_HOME=str(tmp_path / "cache"), HF_HUB_CACHE=str(tmp_path / "hub"), **hub[1])
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert "needs a network connection" in line


def test_export_writes_what_was_chosen(show):
    printed = json.loads(run("summarize", show, "-q", "a cat", "--length", "8s", "-o", "a.json", "--json").stdout)
    assert (
        " ".join(printed["moments"][0])
        == "video start end at score reason box query quote matched recorded recorded_from"
    )
    assert run("export", "a.json", "-o", "b.json", "-o", "b.mp4", "--library", "empty").returncode == 0
    assert Path("b.json").read_text() == Path("a.json").read_text()
    with av.open("b.mp4") as reel:
        assert len(reel.chapters()) == len(printed["moments"])


def test_search_exit_codes_limits_and_reel(show):
    absent = run("search", "an elephant", show, "--json", "-o", "reel.mp4")
    assert (absent.returncode, json.loads(absent.stdout)["moments"]) == (1, [])
    assert "Nothing matches" in absent.stderr
    assert "2 of 5" in run("search", "a cat", "--weak", "-n", 2).stderr
    assert len(json.loads(run("search", "a cat", "--weak", "-n", 2, "--all", "--json").stdout)["moments"]) == 5
    assert run("search", "a cat", "-o", "reel.mp4").returncode == 0
    assert {clips.scene_of(picture) for _, picture in clips.frames_of("reel.mp4")} == {"cat"}


def test_bad_files_get_a_line_each_and_the_rest_go_on(show):
    Path("empty.mp4").touch()
    Path("text.mp4").write_text("not a video")
    with av.open("sound.mp4", "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    causes = {"gone": "no such file", "empty": "is empty", "text": "not a video", "sound": "sound but no video"}
    done = run("index", *(f"{name}.mp4" for name in causes), show)
    assert (done.returncode, done.stdout) == (2, "1 indexed, 0 up to date, 4 failed\n")
    for line, (name, cause) in zip(done.stderr.splitlines(), causes.items(), strict=True):
        assert f"{name}.mp4" in line
        assert cause in line


@pytest.mark.parametrize(
    "options", [["--length", "soon"], ["-o", "show.mp4", "--force"], ["-o", "a.gif"], ["--only-matches"]]
)
def test_bad_options_are_refused_before_any_indexing(show, options):
    done = run("summarize", show, *options)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert Library().videos() == []


def test_names_stay_text_in_list_and_forget(show):
    odd = show.rename(show.with_name("http:é 100% [b]\x1b[31m.mp4"))
    assert "[b]\\x1b[31m.mp4" in run("search", "a cat [/]", odd.name, "--weak").stdout
    assert [entry["video"] for entry in json.loads(run("list", "--json").stdout)["videos"]] == [str(odd)]
    assert run("forget", ".").stdout == "Forgot 1 video\n"
    assert run("list").stdout.startswith("0 videos")


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_index_keeps_its_work(tmp_path, name):
    scenes = list(clips.SCENES)
    path = clips.write(tmp_path / "a.mp4", lambda time: clips.photo(scenes[int(time // 7) % 8]), 900, rate=1, gop=2)
    # A shell has its background jobs ignore SIGINT, and their children would too.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, "index", path], stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        while process.poll() is None and not any(entry.indexed_seconds for entry in Library().videos()):
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode in (130, -signal.SIGKILL)
    [entry] = Library().videos()
    assert (entry.state, entry.indexed_seconds >= 60) == ("partial", True)
    assert run("index", path).returncode == 0
    assert Library().videos()[0].indexed_seconds == 900


@pytest.mark.skipif(os.name == "nt", reason="POSIX terminals")
def test_results_stay_on_stdout_while_a_terminal_shows_progress(show):
    screen, terminal = os.openpty()
    command = [*COMMAND, "summarize", show, "--length", "7s", "-o", "a.mp4", "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(terminal)
        drawn = b""
        with suppress(OSError):
            while more := os.read(screen, 4096):
                drawn += more
        assert json.load(process.stdout)["moments"]
    os.close(screen)
    assert all(words in drawn for words in (b"Indexing", b"real time", b"left"))


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_a_terminated_render_leaves_no_file(show, tmp_path):
    Summary([Moment(show, 0, 24, 0, 1, "context")] * 50).save("a.json")
    with subprocess.Popen([*COMMAND, "export", "a.json", "-o", "a.mp4"], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(FileNotFoundError):  # the check of the output's name makes a brief one too
                if any(path.stat().st_size for path in tmp_path.glob(".skimreel-*")):
                    break
        process.terminate()
    assert process.returncode == 130
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.json", "library", "show.mp4"]


def test_a_query_without_its_quotes_is_pointed_out_first(show):
    assert 'no file or folder "cat"' in run("summarize", show, "-q", "a", "cat", "--json").stderr.splitlines()[0]
    assert "Say what to look for" in json.loads(run("search", show, "--json").stdout)["error"]


def test_find(gallery):
    done = run("find", "--from", gallery, "--at", "0:05", "--box", "40,40,260,260", "--json", "-o", "reel.mp4")
    assert [moment["start"] for moment in json.loads(done.stdout)["moments"]] == [4, 12]
    assert clips.frames_of("reel.mp4")[-1][0] == pytest.approx(8, abs=0.1)
    assert run("find", gallery, "--from", SAMPLE, "--at", 47).returncode == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--from", "gallery.mp4", "--at", 21], "has no picture at 21 s"),
        (["--from", "gallery.mp4", "--at", "soon"], "Bad time"),
        (["--from", "gallery.mp4", "--at", 5, "--box", "600,0,50,50"], "reaches outside"),
        (["--from", "gallery.mp4"], "go together"),
        ([], "Say what to find"),
        (["--image", "gallery.mp4"], "not a picture"),
        (["--image", "gallery.mp4", "--box", "1,2"], "Bad box"),
    ],
)
def test_find_refuses_at_once(gallery, arguments, cause):
    done = run("find", *arguments)
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert Library().videos() == []


def test_objects_and_finding_one():
    def scene(time):
        return turning.with_box(turning.backdrop("rabbit"), 150 + 100 * time, 0)

    video = clips.write("a.mp4", scene, 2, rate=20)
    assert "a person" in run("objects", video, "-o", "sheet.png").stdout
    [thing] = json.loads(run("objects", video, "--start", "0.5", "--json").stdout)["objects"]
    assert (thing["spans"], len(thing["boxes"]), Path("sheet.png").exists()) == ([[0.5, 2]], 30, True)
    [moment] = json.loads(run("find", "--object", thing["id"], "--json").stdout)["moments"]
    assert (moment["start"], moment["end"]) == (0, 2)
    assert "object 1" in run("summarize", video, "--object", 1, "--length", "2s", "-o", "a.json").stdout
    boxed = "find", "--from", video, "--at", 1, "--box", "170,105,160,160"
    assert "all its sides" in run(*boxed).stderr
    assert "all its sides" not in run(*boxed, "--no-track").stderr


def test_a_still_scene_has_no_objects(show):
    done = run("objects", show, "--end", 3)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "Nothing moves against the background.\n")


def test_an_output_that_fails_costs_none_of_the_others(show):
    done = run("search", "a cat", show, "-o", "a.edl", "-o", "a.otio", "--clips", "clips", "--pad", 1, "--fps", 120)
    assert (done.returncode, "An EDL can't count 120" in done.stderr) == (2, True)
    assert sorted(path.name for path in Path().rglob("*.[eom][dtp]*")) == ["01-show-0-03.mp4", "a.otio", "show.mp4"]
