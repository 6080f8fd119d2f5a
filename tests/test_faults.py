"""Crashes, kills, a full disk and company. benchmarks/robustness.py does the same many more times."""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import clips
import faults
import pytest

from skimreel import FileError, Library
from skimreel.base import isolation
from skimreel.indexing import run

pytestmark = pytest.mark.skipif(os.name == "nt", reason="POSIX signals and limits")


def start(*arguments, **options):
    command = [sys.executable, "-m", "skimreel", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


@pytest.fixture
def long(tmp_path):
    return clips.minutes(tmp_path / "long.mp4", "coffee", "cat", "rocket", "coins", "stars", "astronaut")


def test_a_decoder_that_crashes_or_hangs_costs_its_file_alone(library, show, monkeypatch):
    monkeypatch.setattr(run, "index_unit", faults.faulty_unit)
    monkeypatch.setattr(isolation, "STALL_SECONDS", 5)
    bad = [clips.minutes(name, scene) for name, scene in (("crashes.mp4", "stars"), ("hangs.mp4", "coins"))]
    report = library.index([*bad, show])
    assert report.indexed == [show]
    assert [error.cause for error in report.errors] == [
        "its decoder crashed, or ran out of memory",
        "its decoder made no progress for 5 s, and was stopped",
    ]


def test_a_crash_in_tracking_is_named(library, show, monkeypatch):
    monkeypatch.setattr("skimreel.indexing.appearances.track_stretch", faults.crash)
    with pytest.raises(FileError, match=r"show\.mp4: its decoder crashed"):
        library.objects(show)


def test_python_files_among_the_footage_are_not_run(show):
    Path("numpy.py").write_text("raise SystemExit(7)")
    command = [sys.executable, "-P", "-m", "skimreel", "index", show]
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_kills_lose_nothing(long):
    command = "summarize", long, "-q", "a cat", "--length", "12s", "-o", "reel.mp4", "--force", "--json"
    began = time.monotonic()
    expected = start(*command, "--library", "undisturbed").communicate()[0]
    seconds, chance, kept = time.monotonic() - began, random.Random(0), 0
    frames = len(clips.frames_of("reel.mp4"))
    Path("reel.mp4").unlink()
    for _ in range(4):
        with start(*command) as process:
            time.sleep(chance.uniform(0.2, 0.8) * seconds)
            process.kill()
        assert kept <= (kept := sum(each.indexed_seconds for each in Library().videos()))
        assert not Path("reel.mp4").exists() or len(clips.frames_of("reel.mp4")) == frames
    assert start(*command).communicate()[0] == expected


@pytest.mark.parametrize("room", [20_000, 170_000])
def test_a_full_disk_is_named_and_loses_nothing(library, long, room):
    """Simulated, by a limit on the size of files."""
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    process = start("summarize", long, "--length", "100%", "-o", "reel.mp4", preexec_fn=limit)
    errors = process.communicate()[1]
    assert (process.returncode, "Error: " in errors, "Traceback" in errors) == (2, True, False)
    assert not [*Path().glob("reel*"), *Path().glob(".skimreel*")]
    assert library.search("a cat", long, weak=True) == Library("undisturbed").search("a cat", long, weak=True)


def test_two_commands_and_the_page_at_once(long):
    with start("serve", long, "--port", 0) as page:
        try:
            page.stdout.readline()
            both = [start("search", "a cat", long, "--weak", "--json") for _ in range(2)]
            answers = [json.loads(each.communicate()[0]) for each in both]
        finally:
            page.terminate()
    expected = json.loads(start("search", "a cat", long, "--weak", "--json", "--library", "alone").communicate()[0])
    assert answers == [expected, expected]
