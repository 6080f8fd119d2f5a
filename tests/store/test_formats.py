"""Each folder in released/ is what a release stored for the demo's sample. They never change."""

import os
import shutil
from pathlib import Path

import pytest

from skimreel import Library
from skimreel.cli.commands import SAMPLE
from skimreel.store.catalogue import Catalogue
from skimreel.store.database import MIGRATIONS, transaction
from skimreel.store.timeline import load_timeline
from skimreel.summary.relevance import judge

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
def folder(request, tmp_path):
    return shutil.copytree(RELEASED / str(request.param), tmp_path / "library")


def test_a_released_library_opens_whole(folder):
    [video] = Catalogue(folder).videos().values()
    assert (video.complete, video.width, round(video.seconds)) == (True, 640, 58)
    timeline = load_timeline(folder, [video])
    [cat], _ = judge(timeline, ["a cat"], [])
    assert timeline.seconds == pytest.approx(58.28)
    assert 20.2 < timeline.at[cat.matches].min() <= timeline.at[cat.matches].max() < 26.3
    assert Catalogue(folder).thumbnail(video, 22).startswith(b"\xff\xd8")


def test_its_units_still_serve_the_same_file(folder, embedded):
    with transaction(folder, write=True) as db:
        db.execute("UPDATE locations SET path = ?", [os.fsencode(SAMPLE)])
    assert Library(folder).search("a rocket")
    assert not embedded


def test_a_released_summary_renders(folder):
    shutil.copy(SAMPLE, folder)
    summary = Library(folder).load(folder / "summary.json")
    assert "a cat" in [moment.query for moment in summary.moments]
    assert summary.save("reel.mp4", resolution=144).stat().st_size
