import random
from contextlib import suppress

import clips
import numpy as np
import pytest

from skimreel import FileError, SkimreelError
from skimreel.media.sample import read_frame

SCENES = clips.slides(("coffee", 12), ("cat", 15), ("coins", 20))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("late.ts", {"offset": 600}),
        ("a.mkv", {}),
        ("a.avi", {"codec": "mpeg4"}),
        ("variable.mp4", {"times": [*range(10), *(n / 30 for n in range(300, 600))]}),
    ],
)
def test_times_are_a_players(library, tmp_path, name, options):
    path = clips.write(tmp_path / name, SCENES, 20, **options)
    [moment] = library.summarize(path, "a cat", "10s", only_matches=True).moments
    assert (moment.start, moment.end) == pytest.approx((12, 15), abs=0.002)
    assert [clips.scene_of(library.frame(path, time)) for time in (11.95, 12, 15)] == ["coffee", "cat", "coins"]


@pytest.mark.parametrize("seconds", [-1, 25, float("nan")])
def test_there_is_no_frame_outside_the_video(library, show, seconds):
    with pytest.raises(FileError, match="no picture"):
        library.frame(show, seconds)


def test_tags_in_another_encoding_do_no_harm(library, tmp_path):
    path = clips.write(
        tmp_path / "a.mkv", SCENES, 2, prepare=lambda container, _: container.metadata.update(title="cafe")
    )
    path.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9"))
    assert library.index(path).indexed == [path]


def test_a_playlist_is_not_followed_to_another_file(library, show, tmp_path):
    (tmp_path / "list.mp4").write_text(f"ffconcat version 1.0\nfile {show.name}\n")
    assert "not a video" in library.index("list.mp4").errors[0].cause


def test_a_recording_cut_off_is_indexed_as_far_as_it_goes(library, tmp_path, caplog):
    def index_first(container, _):
        container.container_options["movflags"] = "+faststart"

    path = clips.write(tmp_path / "a.mp4", SCENES, 20, prepare=index_first)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    assert library.search("a cup of coffee", path)
    assert library.videos()[0].seconds < 19
    assert "a.mp4: damaged or cut off" in caplog.text


@pytest.mark.parametrize("suffix", [".mp4", ".ts", ".mkv"])
def test_garbled_files_give_a_reel_or_a_message(library, tmp_path, suffix):
    whole = clips.write(tmp_path / f"whole{suffix}", lambda _: clips.photo("cat", (64, 36)), 6).read_bytes()
    chance, reels = random.Random(0), 0
    for number in range(8):
        data = bytearray(whole)
        for _ in range(10):
            data[chance.randrange(len(data))] = chance.randrange(256)
        (path := tmp_path / f"{number}{suffix}").write_bytes(data)
        with suppress(SkimreelError):
            reels += bool(clips.frames_of(library.summarize(path).save("reel.mp4", force=True)))
    assert reels


def test_awkward_files_make_reels(library, data):
    report = library.index(data / "awkward")
    assert [path.name for path in report.failed] == ["audio-only.mp4"]
    assert len(report.indexed) == 11
    for number, path in enumerate(report.indexed):
        summary = library.summarize(path, length="1s")
        assert clips.frames_of(summary.save(f"{number}.mp4", resolution=240))


def test_a_cut_off_file_has_no_picture_where_only_its_header_does(tmp_path):
    def picture(time):
        return np.roll(clips.photo("rabbit"), round(300 * time), axis=1)

    whole = clips.write(tmp_path / "a.mkv", picture, 10).read_bytes()
    (cut := tmp_path / "cut.mkv").write_bytes(whole[: len(whole) // 2])
    assert read_frame(cut, 1).any()
    with pytest.raises(FileError, match="ends before"):
        read_frame(cut, 9)
