from itertools import groupby

import clips
import cv2
import numpy as np
import pytest
from PIL import Image

from skimreel import SkimreelError
from skimreel.base.boxes import overlap

UPRIGHT, ASKEW = (40, 40, 260, 260), (400, 60, 190, 210)


def spans(moments):
    return [(moment.start, moment.end) for moment in moments]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_each_appearance_is_one_moment_with_its_box(library, gallery, preset):
    found = library.find(clips.poster(), paths=gallery, preset=preset)
    assert spans(found) == [(4, 8), (12, 16)]
    assert min(overlap(each.box, box) for each, box in zip(found, (UPRIGHT, ASKEW), strict=True)) > 0.9
    assert all(each.start <= each.at < each.end and each.reason == "match" for each in found)


def test_a_box_on_a_frame(library, gallery):
    found = library.find(library.frame(gallery, 5), UPRIGHT, gallery, limit=1)
    assert (spans(found), found.total) == ([(4, 8)], 2)
    assert spans(found.as_summary().moments) == [(4, 8)]


@pytest.mark.parametrize("name", ["stars", "rabbit"])
def test_an_absent_object_gives_nothing(library, gallery, name):
    assert library.find(clips.photo(name, (640, 360)), paths=gallery) == []


def test_fifty_megapixels(library, gallery):
    Image.fromarray(cv2.resize(clips.poster(), (7100, 7100))).save("large.jpg")
    assert spans(library.find("large.jpg", paths=gallery)) == [(4, 8), (12, 16)]


def test_boxes_are_in_the_displayed_picture(library, gallery):
    stored = cv2.resize(np.rot90(library.frame(gallery, 5), -1), None, fx=3, fy=3)
    clips.write("phone.mp4", lambda _: stored, 1, prepare=lambda _, video: video.set_display_rotation(90))
    [moment] = library.find(clips.poster(), paths="phone.mp4")
    assert overlap(moment.box, np.multiply(UPRIGHT, 3)) > 0.9


@pytest.mark.parametrize("box", [(0, 0, 320, 180), (5, 5, 1, 1), (0, 0, 320, 1)])
def test_too_little_texture_gives_look_alikes(library, gallery, caplog, box):
    found = library.find(clips.plain((200, 120, 40)), box, gallery, limit=3)
    assert [moment.reason for moment in found] == ["weak"] * 3
    assert "too little texture" in caplog.text
    assert not list(library.folder.glob("*.postings"))


def test_a_blurred_cat_looks_most_like_the_cat(library, gallery):
    [moment] = library.find(cv2.GaussianBlur(clips.photo("cat") // 8 + 100, (0, 0), 6), paths=gallery, limit=1)
    assert (moment.reason, moment.start) == ("weak", 0)


def test_blank_footage_has_nothing(library):
    assert library.find(clips.poster(), paths=clips.write("a.mp4", lambda _: clips.plain(0), 3)) == []


def test_an_object_within_a_long_shot_is_cut_out_of_it(library):
    room = clips.photo("coffee", (640, 360))
    visited = clips.laid_over(room, clips.poster(), [(20, 20), (170, 20), (170, 170), (20, 170)])
    video = clips.write("a.mp4", clips.slides((room, 12), (visited, 15), (room, 30)), 30)
    found = library.find(clips.poster(), paths=video)
    [moment] = found.as_summary().moments
    assert spans(found) == [pytest.approx((12, 15), abs=0.5)]  # keyframes are a second apart
    assert 10 <= moment.start <= 12 < 15 <= moment.end <= 17
    assert moment.box == found[0].box


def test_a_picture_and_words_make_one_reel(library, gallery):
    summary = library.summarize(gallery, "a cat", "20s", like=clips.poster(), only_matches=True)
    wishes = [(each.query, each.start, each.end) for each in summary.moments]
    assert wishes == [("a cat", 0, 4), ("the picture", 4, 8), ("the picture", 12, 16)]
    shown = [clips.scene_of(picture) for _, picture in clips.frames_of(summary.save("reel.mp4"))]
    assert len(list(groupby(shown))) == 3


def test_an_absent_picture_is_named(library, gallery):
    Image.fromarray(clips.photo("stars")).save("stars.png")
    assert library.summarize(gallery, like="stars.png").unmatched == ["stars.png"]


def test_an_unknown_preset(library, gallery):
    with pytest.raises(SkimreelError, match="default or paper"):
        library.find(clips.poster(), paths=gallery, preset="fast")
