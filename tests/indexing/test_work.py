from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import clips
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from skimreel import Library
from skimreel.base.boxes import overlap
from skimreel.indexing.still import typical
from skimreel.indexing.work import index_unit
from skimreel.media.packets import read_units
from skimreel.media.source import Source

VIEW = 960, 540


def units_of(path):
    with Source(path) as source:
        return list(read_units(source))


def shot_starts(path):
    return [
        float((unit.start + tick) * unit.time_base)
        for unit in units_of(path)
        for tick in index_unit(unit).shots["start"]
    ]


def test_shots_respect_cuts_and_are_short(show):
    starts = shot_starts(show)
    for cut in (4.3, 9.1, 13.7, 18.5):
        assert min(abs(start - cut) for start in starts) < 0.35
    assert np.diff(starts, append=24).max() <= 5.6


def test_a_frame_that_stays_for_long_is_several_shots(tmp_path):
    path = clips.write(tmp_path / "a.mp4", clips.slides(("cat", 30), ("coins", 31)), 31, times=[0, 30, 30.5])
    assert np.diff(shot_starts(path)).max() <= 5.6


@pytest.mark.parametrize("start", [0.4, 10.1, 13.5, 16.9])
def test_three_seconds_between_keyframes_are_found(library, tmp_path, start):
    scenes = clips.slides(("coffee", start), ("cat", start + 3), ("coffee", 30))
    [moment] = library.search("a cat", clips.write(tmp_path / "a.mp4", scenes, 30, gop=100))
    assert start <= moment.at < start + 3


def test_slides_that_differ_only_in_their_words_are_each_embedded(library, tmp_path, embedded):
    def slide(time):
        words = ["CHAPTER ONE", "THE END", "QUESTIONS", "THANK YOU"][int(time // 3)]
        return cv2.putText(clips.plain(255), words, (40, 100), 0, 0.8, (0, 0, 0), 2)

    library.index(clips.write(tmp_path / "a.mp4", slide, 12))
    assert sum(picture.shape == (180, 320, 3) for picture in embedded) == 4


def still_camera(path, visit, light=1):
    """Noise, flicker and a clock; during the visit, a cat covers 2% of the view."""
    chance, cat = np.random.default_rng(0), clips.photo("cat", (136, 76))

    def picture(time):
        view = clips.photo("rocket", VIEW).copy()
        if visit[0] <= time < visit[1]:
            view[200:276, 640:776] = cat
        view = view * light * (1 + 0.06 * np.sin(5 * time)) + chance.integers(-6, 7, (VIEW[1], VIEW[0], 1), np.int8)
        view = view.clip(0, 255).astype(np.uint8)
        return cv2.putText(view, f"2024-05-01 12:00:{int(time):02}", (20, 36), 0, 0.8, (255, 255, 255), 2)

    return clips.write(path, picture, 40, rate=2, gop=4)


@pytest.mark.parametrize("light", [1, 0.2])
def test_noise_flicker_and_a_clock_are_not_embedded(library, tmp_path, embedded, light):
    library.index(still_camera(tmp_path / "a.mp4", (0, 0), light))
    assert len(embedded) == 1


@pytest.mark.parametrize("visit", [(21, 24), (0, 30)])
def test_a_small_subject_is_found_with_its_box(library, tmp_path, visit):
    [moment] = library.search("a cat", still_camera(tmp_path / "a.mp4", visit))
    assert visit[0] <= moment.at < visit[1]
    assert visit[0] - 4 <= moment.start < moment.end <= visit[1] + 4
    x, y, width, height = moment.box
    assert x <= 640 < 776 <= x + width < x + 300
    assert y <= 200 < 276 <= y + height


def test_a_small_subject_is_found_at_night(library, tmp_path):
    def picture(time):
        view = clips.photo("coffee", VIEW).copy()
        if 7 <= time < 10:
            view[200:276, 640:776] = clips.photo("cat", (136, 76))
        return (16 + 0.15 * view.mean(axis=2, keepdims=True).repeat(3, axis=2)).astype(np.uint8)

    [moment] = library.search("a cat", clips.write(tmp_path / "a.mp4", picture, 20, rate=1, gop=2))
    assert moment.at == 8
    assert overlap(moment.box, (640, 200, 136, 76)) > 0.3


@pytest.mark.parametrize(("size", "least"), [((1920, 1080), 272), ((2560, 1440), 204)])
def test_crops_keep_the_detail_of_a_large_picture(library, tmp_path, embedded, size, least):
    empty = clips.photo("rocket", size)
    visited, (width, height) = empty.copy(), (size[0] * 17 // 120, size[1] * 17 // 120)
    visited[400 : 400 + height, 1200 : 1200 + width] = clips.photo("cat", (width, height))
    video = clips.write(tmp_path / "a.mp4", clips.slides((empty, 6), (visited, 9), (empty, 14)), 14, rate=1, gop=2)
    [moment] = library.search("a cat", video)
    assert overlap(moment.box, (1200, 400, width, height)) > 0.4
    assert [least < picture.shape[1] < 2 * least for picture in embedded] == [False, True]


def test_one_view_does_not_stand_for_a_scene_that_keeps_changing(tmp_path):
    def street(time):
        view, left = clips.photo("rocket").copy(), int(time * 7)
        view[100:170, left : left + 90] = clips.photo("coins", (90, 70))
        return view

    [unit] = units_of(clips.write(tmp_path / "a.mp4", street, 30))
    index = index_unit(unit)
    wholes = index.samples["vector"][index.samples["crop"][:, 2] == 0]
    assert len(set(wholes)) >= len(index.shots) > 5


def test_a_small_subject_in_a_brief_still_shot_is_found(library, tmp_path):
    empty = clips.photo("rocket", VIEW)
    visited = empty.copy()
    visited[200:276, 640:776] = clips.photo("cat", (136, 76))
    others = [(clips.photo(name, VIEW), 18 + 6 * n) for n, name in enumerate(["coffee", "coins", "stars", "astronaut"])]
    scenes = clips.slides((empty, 6), (visited, 8), (empty, 12), *others)
    [moment] = library.search("a cat", clips.write(tmp_path / "a.mp4", scenes, 36, rate=1, gop=2))
    assert moment.box
    assert 4 <= moment.start <= moment.at == 6 < moment.end <= 10


@given(arrays(np.uint8, st.tuples(st.integers(1, 12), st.just(2), st.just(3))))
def test_the_typical_picture_is_the_lower_median(images):
    assert np.array_equal(typical(list(images)), np.sort(images, axis=0)[(len(images) - 1) // 2])


def test_more_threads_give_the_same_vectors(show):
    [unit] = units_of(show)
    assert index_unit(unit, 3).vectors.tobytes() == index_unit(unit).vectors.tobytes()


def test_other_processes_give_the_same_index(library, show, tmp_path):
    other = Library(tmp_path / "other")
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert other.index(show, executor=executor).indexed == [show]
    assert other.search("a cat", weak=True) == library.search("a cat", show, weak=True)
