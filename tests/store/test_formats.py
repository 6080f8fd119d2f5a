"""Each folder in released/ is what a release stored for the demo's sample. They never change."""

import os
import shutil
from pathlib import Path

import clips
import pytest

from skimreel import Library
from skimreel.cli.commands import SAMPLE
from skimreel.store.catalogue import Catalogue
from skimreel.store.database import MIGRATIONS, transaction
from skimreel.store.features import stored_blocks
from skimreel.store.speech import unheard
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


def at_the_sample(folder):
    with transaction(folder, write=True) as db:
        db.execute("PRAGMA defer_foreign_keys = ON")
        for table in "locations", "headers":
            db.execute(f"UPDATE {table} SET path = ?", [os.fsencode(SAMPLE)])
    tasks = set()
    return Library(folder, progress=lambda progress: tasks.add(progress.task)), tasks


def test_its_units_still_serve_the_same_file(folder, embedded):
    assert at_the_sample(folder)[0].search("a rocket")
    assert not embedded


@pytest.mark.parametrize("folder", [2], indirect=True)
def test_its_postings_still_serve(folder):
    library, tasks = at_the_sample(folder)
    [moment] = library.find(clips.poster())
    assert moment.start < clips.SCENES["astronaut"] < moment.end
    assert not tasks


@pytest.mark.parametrize("folder", [3], indirect=True)
def test_its_objects_keep_their_ids(folder):
    library, tasks = at_the_sample(folder)
    rabbit = library.objects(SAMPLE, 7, 13)[0]
    assert (rabbit.ids, rabbit.name, rabbit.spans, tasks) == ([1, 2], "a rabbit", [(8.16, 13)], set())
    assert len(rabbit.points[12]) > 50
    assert any(each.start < 12 < each.end for each in library.find(object=2))


def test_a_released_summary_renders(folder):
    shutil.copy(SAMPLE, folder)
    summary = Library(folder).load(folder / "summary.json")
    assert "a cat" in [moment.query for moment in summary.moments]
    assert summary.save("reel.mp4", resolution=144).stat().st_size


@pytest.mark.parametrize("folder", [5], indirect=True)
def test_its_transcript_and_subtitles_still_serve(folder):
    videos = list(Catalogue(folder).videos().values())
    [heard, read], _ = judge(load_timeline(folder, videos), ["lighthouse", "submarine"], [])
    assert [each.text for each in heard.said.values()] == ["The lighthouse was painted yellow last winter."]
    assert [each.text for each in read.said.values()] == ["A submarine."]
    assert (videos[0].recorded, unheard(folder, videos[0], "base", None)) == (None, {})


@pytest.mark.parametrize("folder", [4], indirect=True)
def test_its_corrections_features_and_model_still_serve(folder):
    library, _ = at_the_sample(folder)
    library.index(SAMPLE)
    [made] = library.corrections()
    assert (made.queries, made.kept[0].start, made.dropped[0].end, len(made.left)) == (["a cat"], 53, 43, 2)
    [video] = Catalogue(folder).videos().values()
    assert [rows.shape for rows in stored_blocks(folder, video, "xclip:xclip-b32-1").values()] == [(6, 512)] * 2

    shutil.copy(SAMPLE, folder)
    assert [(each.start, each.end) for each in library.load(folder / "summary.json").dropped] == [(37, 43)]
    [moment] = library.summarize(SAMPLE, length=4, model=folder / "likes-coins.onnx").moments
    assert clips.scene_of(library.frame(SAMPLE, moment.at)) == "coins"
