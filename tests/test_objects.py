import shutil
from pathlib import Path

import clips
import cv2
import numpy as np
import pytest
import turning
from PIL import Image

from skimreel import Library, SkimreelError
from skimreel.base.boxes import overlap
from skimreel.indexing import appearances
from skimreel.store.database import transaction

BACKS = turning.BACK, turning.BACK_AGAIN


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    return turning.write(tmp_path_factory.mktemp("film") / "turning.mp4")


@pytest.fixture(scope="module")
def _tracked(film):
    Library(film.with_name("library")).objects(film)
    return film.with_name("library")


@pytest.fixture
def tracked(_tracked, tmp_path):
    return Library(shutil.copytree(_tracked, tmp_path / "tracked"))


@pytest.fixture
def stretches(monkeypatch, in_process):
    """Those that have been tracked."""
    calls, track = [], appearances.track_stretch
    monkeypatch.setattr(appearances, "track_stretch", lambda *given: (calls.append(given[1]), track(*given))[1])
    return calls


def shown(moments, shots=turning.SHOTS):
    return [shot for shot in shots if any(each.start < np.mean(shot) < each.end for each in moments)]


def sliding(time, backdrop="rabbit"):
    behind = turning.backdrop(backdrop) if isinstance(backdrop, str) else backdrop.copy()
    return turning.with_box(behind, 150 + 100 * time, 0)


def test_one_id_through_a_turn_behind_a_pillar_and_in_other_shots(tracked, film, stretches):
    box, other = tracked.objects(film)
    assert not stretches
    for time in 1, 3, 5, 7, 10, 11.5, 15.5, 21.5:
        assert time in box.boxes
    assert not any(12 <= time < 14 or 17 <= time < 20 or time == turning.HIDDEN for time in box.boxes)
    assert (box.shots, other.shots, other.name) == (3, 1, "a cat")
    assert other.spans == [pytest.approx(turning.OTHER, abs=0.3)]
    assert overlap(box.boxes[21.5], (232, 100, 176, 170)) > 0.7
    assert box.points.keys() == box.boxes.keys()
    assert box.points[21.5].shape[1] == 2
    assert box.thumbnail.startswith(b"\xff\xd8")


def test_a_box_on_the_front_finds_the_back(library, film, stretches):
    front = library.frame(film, turning.FRONT_AT)
    assert not shown(library.find(front, turning.FRONT, track=False), BACKS)
    assert not stretches
    assert shown(library.find(front, turning.FRONT)) == [turning.TURN, *BACKS]
    assert len(stretches) == 2  # of three: those that hold the shot


def test_a_box_on_the_background_is_a_plain_query(tracked, film):
    frame, grass = tracked.frame(film, 1), (450, 180, 180, 170)
    assert tracked.find(frame, grass) == tracked.find(frame, grass, track=False)


def test_an_object_is_found_in_other_videos_under_any_of_its_ids(tracked, film):
    back = turning.with_box(turning.backdrop("cat"), 400, 180)
    other = clips.write("other.mp4", clips.slides((turning.backdrop("cat"), 3), (back, 6)), 6)
    box = tracked.objects(film)[0]
    assert len(box.ids) >= 4
    for number in box.ids[0], str(box.ids[-1]):
        [moment] = tracked.find(object=number, paths=other)
        assert (moment.start, moment.end) == pytest.approx((3, 6), abs=0.6)
        assert moment.query == f"object {number}"
        assert overlap(moment.box, (317, 102, 166, 166)) > 0.5


def test_a_summary_of_an_object(tracked, film):
    summary = tracked.summarize(film, length="23s", object=tracked.objects(film)[1], only_matches=True)
    assert [(each.start, each.end) for each in summary.moments] == [pytest.approx(turning.OTHER, abs=0.1)]


def test_an_id_holds_when_more_is_tracked_and_work_is_not_repeated(library, film, stretches):
    [late] = library.objects(film, 20.5, 22)
    assert late.spans == [(20.5, 22)]
    assert 20.5 <= min(late.boxes) < max(late.boxes) < 22
    heard = []
    assert late.id in library.objects(film, on_found=heard.append)[0].ids
    assert len(stretches) == 3
    assert heard[0].spans[0][0] == 0


def test_tracking_resumes_after_a_stop(tracked, film):
    def stop(_):
        raise KeyboardInterrupt

    library = Library()
    with pytest.raises(KeyboardInterrupt):
        library.objects(film, on_found=stop)
    heard = []
    assert library.objects(film, on_found=heard.append) == tracked.objects(film)
    assert min(each.spans[0][0] for each in heard) > 7


def test_forgetting_erases_objects(tracked, film):
    box = tracked.objects(film)[0]
    tracked.forget(film)
    with transaction(tracked.folder) as db:
        assert not [row for table in ("appearances", "sides", "joins") for row in db.execute(f"SELECT * FROM {table}")]
    with pytest.raises(SkimreelError, match=f"no object {box.id}"):
        tracked.find(object=box.id)


def zoomed(time):
    warp = cv2.getRotationMatrix2D((320, 180), 4 * time, 1 + 0.1 * time)
    return cv2.warpAffine(turning.backdrop("rabbit"), warp, turning.SIZE, borderMode=cv2.BORDER_REFLECT)


def pan_with_logo(time):
    picture = turning.backdrop("rabbit", 60 * time)
    picture[10:80, 560:630] = cv2.resize(turning.face("coins"), (70, 70))
    return picture


NOTHING = {
    "still": lambda _: turning.backdrop("coffee"),
    "noisy": lambda t: cv2.add(
        turning.backdrop("cat"), np.random.default_rng(int(t * 99)).integers(0, 25, (360, 640, 3), "u1")
    ),
    "pan": lambda time: turning.backdrop("coins", 60 * time),
    "pan over sky": lambda time: turning.backdrop("rocket", 60 * time),
    "pan with a logo": pan_with_logo,
    "zoom": zoomed,
    "blank": lambda _: clips.plain(0),
    "slides": lambda time: clips.photo(list(clips.SCENES)[round(time * 20) % 8]),
    "tiny": lambda time: cv2.resize(sliding(time), (16, 8)),
}


@pytest.mark.parametrize("scene", NOTHING)
def test_no_objects(library, scene):
    assert library.objects(clips.write("a.mp4", NOTHING[scene], 2, rate=20)) == []


def test_a_single_frame(library):
    things = library.objects(clips.write("a.mp4", sliding, 0.1))
    assert things == []
    assert things.save("sheet.png").stat().st_size


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_thing_on_a_plain_backdrop(library, preset):
    video = clips.write("a.mp4", lambda time: sliding(time, clips.plain(90, turning.SIZE)), 1.5, rate=20)
    [thing] = library.objects(video, preset=preset)
    assert overlap(thing.boxes[1], (167, 102, 166, 166)) > 0.7
    assert library.find(object=thing.id)


def test_two_things_that_go_the_same_way_are_two(library):
    def picture(time):
        return turning.with_box(sliding(time - 0.5), 430 + 100 * time, 90)

    assert len(library.objects(clips.write("a.mp4", picture, 1.2, rate=25))) == 2


def test_places_are_in_the_displayed_picture_and_times_on_its_clock(library):
    def stored(time):
        return cv2.resize(np.rot90(sliding(time), -1), None, fx=2, fy=2)

    video = clips.write("a.mp4", stored, 1.2, rate=60, offset=5, prepare=lambda _, v: v.set_display_rotation(90))
    [thing] = library.objects(video)
    assert overlap(thing.boxes[1], (334, 204, 332, 332)) > 0.7


def small(time, first="astronaut", backdrop="rabbit", x=120, speed=40):
    picture, left = clips.photo(backdrop).copy(), round(x + speed * time)
    picture[50:130, left : left + 80] = cv2.resize(turning.face(first), (80, 80), interpolation=cv2.INTER_AREA)
    return picture


def test_a_cut_between_stretches_is_seen_where_frames_are_passed_over(library, monkeypatch):
    monkeypatch.setattr("skimreel.store.tracked.STRETCH_SECONDS", 1.1)

    def picture(time):
        return small(time - 1) if round(time * 60) < 61 else small(time - 1, "cat", "stars")

    assert len(library.objects(clips.write("a.mp4", picture, 122 / 60, rate=60, gop=999))) == 2


@pytest.mark.parametrize("stretch", [2, 10])
def test_things_that_cross_stay_two(library, monkeypatch, stretch):
    monkeypatch.setattr("skimreel.store.tracked.STRETCH_SECONDS", stretch)

    def picture(time):
        scene = turning.with_box(turning.backdrop("rabbit"), 100 + 110 * time, 0, ["astronaut"])
        return turning.with_box(scene, 560 - 110 * time, 0, ["cat"])

    things = library.objects(clips.write("a.mp4", picture, 4, rate=20))
    assert len(things) >= 2
    assert max(box[2] for each in things for time, box in each.boxes.items() if abs(time - 2) > 1.5) < 220


def test_a_held_frame_keeps_its_box(library):
    times = [*(n / 20 for n in range(30)), *(5 + n / 20 for n in range(30))]
    video = clips.write("a.mp4", lambda time: small(time - 3.5 * (time > 4)), 6.5, times=times)
    [thing] = library.objects(video, 3, 4)
    assert overlap(thing.boxes[3], (178, 50, 80, 80)) > 0.6


def test_the_id_of_a_replaced_file_finds_nothing_old(library):
    [thing] = library.objects(clips.write("a.mp4", small, 2, rate=20))
    clips.write("a.mp4", clips.slides(("coins", 1)), 1)
    with pytest.raises(SkimreelError, match="no object"):
        library.find(object=thing.id)


def test_a_sheet_and_a_video_of_tracks(tracked, film):
    things = tracked.objects(film, 15, 18.5)
    assert Image.open(things.save("sheet.png")).width > 2 * 256
    frames = clips.frames_of(things.save("tracks.mp4"))
    assert len(frames) == 3.5 * 2 * turning.RATE
    drawn = np.abs(frames[20][1].astype(int) - tracked.frame(film, 15.5)).max(axis=2) > 100
    x, y, width, height = next(each.boxes[15.5] for each in things if 15.5 in each.boxes)
    assert drawn[y - 30 : y + height + 2, x - 40 : x + width + 2].sum() > max(1000, 0.9 * drawn.sum())
    with pytest.raises(SkimreelError, match="source video"):
        things.save(film, force=True)
    with pytest.raises(SkimreelError, match=r"\.png or \.mp4"):
        things.save("sheet.json")


@pytest.mark.parametrize(("start", "end", "cause"), [(30, None, "ends at"), (5, 2, "before the end"), (-1, 2, "0 or")])
def test_bad_times(tracked, film, start, end, cause):
    with pytest.raises(SkimreelError, match=cause):
        tracked.objects(film, start, end)


@pytest.mark.parametrize("number", [999, "van", -1, "9" * 30])
def test_bad_ids(tracked, number):
    with pytest.raises(SkimreelError, match="skimreel objects"):
        tracked.find(object=number)


def test_a_folder_is_not_a_video(library):
    with pytest.raises(SkimreelError, match="is a folder"):
        library.objects(Path.cwd())
