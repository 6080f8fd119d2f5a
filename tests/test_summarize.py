import pickle
from itertools import groupby, pairwise

import clips
import cv2
import numpy as np
import pytest

from skimreel import FileError


def scenes_in(library, summary):
    return [clips.scene_of(library.frame(moment.video, moment.at)) for moment in summary.moments]


def test_matches_and_context_make_a_reel_on_true_cuts(library, show):
    summary = library.summarize(show, ["a rocket", "a cat"], "15s")
    matches = [(each.query, each.start, each.end) for each in summary.moments if each.reason == "match"]
    assert matches == [("a cat", 4.3, 9.1), ("a rocket", 13.7, 18.5)]
    assert [each.query for each in summary.moments if each.reason == "context"] == [None]
    assert 13 <= summary.seconds <= 15.001
    shown = [clips.scene_of(picture) for _, picture in clips.frames_of(summary.save("reel.mp4"))]
    assert [scene for scene, _ in groupby(shown)] == scenes_in(library, summary)


def test_each_wish_is_represented_in_a_tight_length(library, show):
    summary = library.summarize(show, ["a rocket", "a cat", "coins"], 6)
    assert scenes_in(library, summary) == ["cat", "coins", "rocket"]
    assert [moment.seconds for moment in summary.moments] == pytest.approx([2, 2, 2])


def test_wishes_that_share_a_shot_or_lose_it_are_named(library, show, caplog):
    library.summarize(show, ["a cat", "a tabby cat", "a cat's face", "a rocket"], "12s", exclude="a launch pad")
    assert "under another wish's name" in caplog.text
    assert 'Shots that match "a rocket" but' in caplog.text


def test_only_matches_gives_no_filler(library, show):
    assert scenes_in(library, library.summarize(show, "a cat", "20s", only_matches=True)) == ["cat"]
    assert library.summarize(show, "an elephant", only_matches=True).moments == []


def test_no_match_is_said_and_gives_a_general_summary(library, show, caplog):
    summary = library.summarize(show, "an elephant")
    assert summary.unmatched == ["an elephant"]
    assert 'Nothing matches "an elephant", so this is a general summary' in caplog.text
    assert {moment.reason for moment in summary.moments} == {"context"}
    assert 10 <= summary.seconds <= 12.001


def test_what_is_ruled_out_is_in_no_frame(library, show):
    reel = library.summarize(show, length="100%", exclude=["a cat", "coins"]).save("reel.mp4")
    assert {clips.scene_of(picture) for _, picture in clips.frames_of(reel)} == {"coffee", "rocket", "astronaut"}


def test_black_blurred_and_repeated_shots_are_avoided(library, tmp_path):
    blurred = cv2.GaussianBlur(clips.photo("astronaut"), (0, 0), 5)
    scenes = ("coffee", 20), (clips.plain(4), 30), ("cat", 34), (blurred, 44), ("coffee", 54), ("rocket", 58)
    summary = library.summarize(clips.write(tmp_path / "a.mp4", clips.slides(*scenes), 58), length="40s")
    assert sorted(scenes_in(library, summary)) == ["cat", "coffee", "rocket"]
    assert not any(
        moment.start < end and moment.end > start for moment in summary.moments for start, end in [(20, 30), (34, 44)]
    )


@pytest.mark.parametrize("sign", ["motion", "sound"])
def test_the_shot_in_which_something_happens_is_preferred(library, tmp_path, sign):
    def picture(time):
        return np.roll(clips.photo("coffee"), round(20 * np.clip(time - 30, 0, 5)) * (sign == "motion"), axis=1)

    def sound(time):
        return np.sin(3000 * time) * np.where((sign == "sound") & (time > 30) & (time < 35), 0.5, 0.01)

    [moment] = library.summarize(clips.write(tmp_path / "a.mp4", picture, 50, sound=sound), length="5s").moments
    assert min(moment.end, 35) - max(moment.start, 30) >= 1


def test_uncut_footage_gets_a_lead_in_and_an_ending(library, tmp_path):
    strip = np.hstack([clips.photo(name) for name in ("coffee", "cameraman", "cat", "coins", "rocket")])
    path = clips.write(tmp_path / "pan.mp4", lambda time: strip[:, round(time * 40) :][:, :320], 32)
    [hit] = library.search("a cat", path)
    [moment] = library.summarize(path, "a cat", "30s", only_matches=True).moments
    assert moment.start <= hit.start - 0.5 < hit.end + 0.5 <= moment.end


def test_a_folder_makes_one_reel_which_is_never_its_own_source(library, show, tmp_path):
    clips.write(tmp_path / "a.mp4", lambda _: clips.photo("stars", (180, 320)), 4, rate=25)
    first = library.summarize(tmp_path, length="100%")
    assert [path.name for path, _ in groupby(moment.video for moment in first.moments)] == ["a.mp4", "show.mp4"]
    first.save("reel.mp4")
    assert library.summarize(tmp_path, length="100%").moments == first.moments
    library.index("reel.mp4")
    first.save("reel.mp4", force=True)
    library.index("reel.mp4")
    assert library.summarize(tmp_path, length="100%").moments == first.moments


def test_closing_credits_are_not_context(library, data):
    summary = library.summarize(data / "footage/big-buck-bunny.mp4", length="60s", refine=False)
    assert not any(497 < moment.at < 615 for moment in summary.moments)


def test_the_rest_refills_around_what_is_kept_and_dropped(library, show):
    first = library.summarize(show, "a cat", "14s")
    dropped = [each for each in first.moments if each.reason == "context"]
    summary = library.summarize(show, "a cat", "14s", keep=[(show, 5, 7.5)], drop=dropped)
    assert (5, 7.5) in [(each.start, each.end) for each in summary.moments]
    assert 11 <= summary.seconds <= 14.001
    assert not any(a.start < b.end and b.start < a.end for a in summary.moments for b in dropped)
    assert all(a.end <= b.start for a, b in pairwise(summary.moments))
    assert (library.load(summary.save("a.json")).dropped, summary.queries, summary.unmatched) == (
        dropped,
        ["a cat"],
        [],
    )


@pytest.mark.parametrize(("start", "end", "cause"), [(30, 32, "it ends at 24"), (3, 2, "end after it starts")])
def test_a_kept_moment_must_be_in_the_footage(library, show, start, end, cause):
    with pytest.raises(FileError, match=cause):
        library.summarize(show, keep=[(show, start, end)])


def test_a_file_that_is_no_model_is_refused_before_indexing(library, show, tmp_path, embedded):
    (tmp_path / "a.onnx").write_bytes(pickle.dumps({"weights": [1.0]}))
    with pytest.raises(FileError, match="never loaded"):
        library.summarize(show, model="a.onnx")
    assert not embedded
