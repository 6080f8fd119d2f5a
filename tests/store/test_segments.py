import clips
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skimreel import Library
from skimreel.indexing import objects
from skimreel.media import packets
from skimreel.store.postings import Postings
from skimreel.store.records import PLACE


def rows_of(postings):
    words = np.repeat(np.arange(len(postings.counts)), postings.counts)
    return sorted(zip(words.tolist(), postings.codes.tolist(), postings.frames.tolist(), strict=True))


@given(st.lists(st.lists(st.tuples(*[st.integers(0, 4)] * 3)), min_size=1), st.permutations([-1, -1, 0, 1, 2]))
def test_merging_keeps_exactly_the_live_postings(files, numbers):
    parts = []
    for rows in files:
        words, codes, frames = np.array(rows, int).reshape(-1, 3).T
        parts.append(Postings.invert(words, 5, codes, frames, np.zeros(len(rows), PLACE)).renumbered(np.array(numbers)))
    live = [(word, code, numbers[frame]) for rows in files for word, code, frame in rows if numbers[frame] >= 0]
    assert rows_of(Postings.merged(parts)) == sorted(live)


@pytest.fixture
def described(monkeypatch, in_process):
    """The units whose objects have been indexed. Units last 4 s."""
    units, index_objects = [], objects.index_objects
    monkeypatch.setattr(packets, "UNIT_SECONDS", 4)
    monkeypatch.setattr(objects, "index_objects", lambda *job: (units.append(job[0]), index_objects(*job))[1])
    return units


def test_objects_are_indexed_on_first_need_and_once(library, gallery, show, described):
    library.search("a cat", gallery)
    assert not described
    found = library.find(clips.poster())
    assert Library().find(clips.poster()) == found
    assert len(described) == 5
    assert library.index([gallery, show], objects=True).indexed == [show]
    assert [unit.path for unit in described[5:]] == [show] * 6
    assert len(list(library.folder.glob("*.postings"))) <= 3


def test_stopped_work_is_resumed(gallery, described):
    def stop(progress):
        if progress.task == "Indexing objects" and progress.done >= 12:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Library(progress=stop).index(gallery, objects=True)
    seen = []
    assert len(Library(progress=seen.append).find(clips.poster())) == 2
    assert (seen[-1].done, seen[-1].total) == (8, 8)


def test_the_order_of_indexing_changes_nothing(gallery, show, described):
    answers = []
    for name, order in (("one", [gallery, show]), ("other", [show, gallery])):
        for video in order:
            Library(name).index(video, objects=True)
        answers.append(Library(name).find(clips.poster(), paths=[gallery, show]))
    assert answers[0] == answers[1] != []


def test_forgetting_erases_postings(library, gallery, show):
    library.index(gallery, objects=True)
    [alone] = (path.read_bytes() for path in library.folder.glob("*.postings"))
    assert {moment.video for moment in library.find(clips.poster(), paths=[gallery, show])} == {gallery, show}
    library.forget(show)
    assert [path.read_bytes() for path in library.folder.glob("*.postings")] == [alone]
    library.forget(gallery)
    assert not list(library.folder.glob("*.postings"))


def test_a_damaged_file_is_made_anew(library, gallery):
    found = library.find(clips.poster(), paths=gallery)
    for path in library.folder.glob("*.postings"):
        path.write_bytes(b"cut off")
    assert Library().find(clips.poster()) == found


def test_videos_that_share_units_each_answer(library, gallery, described):
    frames = clips.frames_of(gallery)
    short, long = (clips.write(f"{end}.mp4", lambda time: frames[round(time * 10)][1], end) for end in (14, 20))
    found = library.find(clips.poster(), paths=[short, long])
    assert len(described) < 9
    assert sorted((each.video.name, each.end) for each in found) == [(short, 8), (short, 14), (long, 8), (long, 16)]
