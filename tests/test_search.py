import clips
import pytest

from skimreel import FileError, SkimreelError


def test_neighbouring_hits_are_one_moment(library, tmp_path):
    path = clips.write(tmp_path / "a.mp4", clips.slides(("coffee", 50), ("cat", 70), ("coins", 80)), 80, rate=2, gop=4)
    [moment] = library.search("a cat", path)
    assert (moment.video, moment.start, moment.end, moment.reason, moment.query) == (path, 50, 70, "match", "a cat")


@pytest.mark.parametrize("text", ["an elephant", "a snowy mountain", "people playing football", "asdfgh"])
def test_what_is_absent_is_refused(library, show, text):
    assert library.search(text, show) == []


def test_weak_moments_follow_the_matches(library, show):
    found = library.search("a cat", show, weak=True)
    assert [moment.reason for moment in found] == ["match"] + ["weak"] * 4
    assert [moment.score for moment in found] == sorted((moment.score for moment in found), reverse=True)
    limited = library.search("a cat", show, limit=2, weak=True)
    assert (limited, limited.total) == (found[:2], 5)


def test_unwanted_things_are_left_out(library, show):
    found = library.search("an animal", show, weak=True, exclude="a cat")
    assert found
    assert not any(4.3 <= moment.at < 9.1 for moment in found)


def test_paths_limit_a_search(library, show, tmp_path):
    other = clips.write(tmp_path / "other.mp4", lambda _: clips.photo("cat"), 3)
    library.index([show, other])
    assert {moment.video for moment in library.search("a cat")} == {show, other}
    assert {moment.video for moment in library.search("a cat", other)} == {other}


def test_a_bad_file_stops_a_call_only_if_there_is_no_other(library, show):
    found = library.search("a cat", ["gone.mp4", show])
    assert (len(found), [error.path.name for error in found.errors]) == (1, ["gone.mp4"])
    with pytest.raises(FileError, match="no such file"):
        library.search("a cat", "gone.mp4")


def test_an_empty_library_or_query_is_an_error(library, show):
    with pytest.raises(SkimreelError, match="no indexed footage"):
        library.search("a cat")
    with pytest.raises(SkimreelError, match="empty"):
        library.search("  ", show)


def test_real_footage(library, data):
    videos = [data / "footage" / name for name in ("dog.mp4", "dashcam.mp4", "fixed-camera-bottles.mp4")]
    for text, video in zip(("a dog", "a highway", "a bottle"), videos, strict=True):
        assert {moment.video.name for moment in library.search(text, videos)} == {video.name}
    assert {moment.video.name for moment in library.search("a person", videos[:2])} == {"dog.mp4"}
    assert not library.search("a giraffe", videos)
