"""Each kind of file that trips video tools, through a frame, a thumbnail and a reel."""

import socket
from fractions import Fraction
from pathlib import Path

import av
import clips
import cv2
import numpy as np
import pytest

from skimreel import FileError, Moment, Summary
from skimreel.media import packets, source
from skimreel.media.source import Source

SCENES = clips.slides(("coffee", 4), ("cat", 8), ("coins", 12))
BT709_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])


def everywhere(library, path, at=0.0):
    thumbnail = cv2.imdecode(np.frombuffer(library.thumbnail(path, at), np.uint8), cv2.IMREAD_COLOR_RGB)
    reel = Summary([Moment(Path(path), at, at + 0.5, at, 1, "match")]).save("reel.mp4", force=True)
    with av.open(str(reel)) as file:
        first = next(file.decode(video=0)).to_ndarray(format="rgb24", src_colorspace="ITU709")
    return library.frame(path, at), thumbnail, first


def encode(path, frame, codec="libx264", options=None, **settings):
    with av.open(path, "w") as container:
        video = container.add_stream(codec, 25, options or {"crf": "10"})
        video.width, video.height, video.pix_fmt = frame.width, frame.height, frame.format.name
        for name, value in settings.items():
            setattr(video.codec_context, name, value)
        for number in range(25):
            frame.pts, frame.time_base = number, Fraction(1, 25)
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
    return path


def assert_cat_at(library, path, start, end):
    [moment] = library.summarize(path, "a cat", "10s", only_matches=True).moments
    assert (moment.start, moment.end) == pytest.approx((start, end), abs=0.05)
    assert {clips.scene_of(picture) for picture in everywhere(library, path, moment.at)} == {"cat"}


def hlg(light):
    scene = (light * 0.203) ** (1 / 1.2)
    return np.where(
        scene <= 1 / 12, np.sqrt(3 * scene), 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-6)) + 0.55991073
    )


def pq(light):
    power = (light * 0.0203) ** 0.1593017578
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


@pytest.mark.parametrize(("curve", "transfer"), [(hlg, 18), (pq, 16)])
def test_hdr_is_tone_mapped(library, curve, transfer):
    """With white at 203 nits, as ITU-R BT.2408 has it."""
    photo = clips.photo("coffee")
    signal = (curve((photo / 255) ** 2.4 @ BT709_TO_BT2020.T) * 65535).astype(np.uint16)
    frame = av.VideoFrame.from_ndarray(signal, "rgb48le").reformat(format="yuv420p10le", dst_colorspace="ITU709")
    path = encode("a.mp4", frame, colorspace=1, color_primaries=9, color_trc=transfer)
    assert clips.unlike((signal >> 8).astype(np.uint8), photo) > 15
    assert max(clips.unlike(picture, photo) for picture in everywhere(library, path)) < 7


@pytest.mark.parametrize(("levels", "number"), [("JPEG", 2), ("MPEG", 1)])
def test_full_and_limited_range(library, levels, number):
    steps = np.repeat(np.repeat(np.uint8([[[10] * 3, [128] * 3, [245] * 3]]), 96, 0), 64, 1)
    frame = av.VideoFrame.from_ndarray(steps, "rgb24").reformat(format="yuv420p", dst_color_range=levels)
    for picture in everywhere(library, encode("a.mp4", frame, color_range=number)):
        assert picture[48, [32, 96, 160], 1].tolist() == pytest.approx([10, 128, 245], abs=3)


@pytest.mark.parametrize("name", ["a.MTS", "a.mxf"])
def test_interlaced_video_has_no_combs(library, name):
    fields = clips.photo("cat").copy()
    fields[1::2] = clips.photo("coffee")[1::2]
    frame = av.VideoFrame.from_ndarray(fields, "rgb24").reformat(format="yuv420p")
    path = encode(name, frame, "mpeg2video", {"flags": "+ildct+ilme", "qmax": "3"})
    for picture in everywhere(library, path):
        assert (
            np.abs(np.diff(picture.astype(int), axis=0)).mean() < np.abs(np.diff(fields.astype(int), axis=0)).mean() / 4
        )


def test_odd_sizes(library):
    photo = clips.photo("coffee", (161, 91))
    path = encode("a.mkv", av.VideoFrame.from_ndarray(photo, "rgb24").reformat(format="yuv444p"))
    pictures = everywhere(library, path)
    assert pictures[0].shape == photo.shape
    assert max(clips.unlike(picture, photo) for picture in pictures) < 5


def test_an_edit_list_hides_the_start(library):
    path = clips.write("a.mp4", SCENES, 12, offset=-1.5)
    assert_cat_at(library, path, 2.5, 6.5)


def test_a_wrong_or_missing_duration(library):
    data = bytearray(Path(clips.write("a.mp4", SCENES, 12)).read_bytes())
    for box in b"mvhd", b"mdhd":
        data[data.rindex(box) + 20 : data.rindex(box) + 24] = b"\x7f\0\0\0"
    Path("a.mp4").write_bytes(data)
    clips.write("b.mkv", SCENES, 12, prepare=lambda container, _: container.container_options.update(live="1"))
    for path in "a.mp4", "b.mkv":
        assert_cat_at(library, path, 4, 8)
    assert [each.seconds for each in library.videos()] == pytest.approx([12, 12], abs=0.11)


def test_a_change_of_size_is_no_damage(library, caplog):
    small = clips.write("a.ts", lambda _: clips.photo("coffee", (160, 90)), 4, offset=10)
    large = clips.write("b.ts", lambda _: clips.photo("cat"), 4, offset=14)
    Path("c.ts").write_bytes(Path(small).read_bytes() + Path(large).read_bytes())
    assert_cat_at(library, "c.ts", 4, 8)
    assert "damaged" not in caplog.text


def test_cover_art_and_other_streams_are_passed_over(library):
    with av.open(clips.write("a.mp4", SCENES, 12)) as main, av.open("b.mp4", "w") as container:
        container.add_stream("aac", 8000, layout="mono")
        art = container.add_stream("mjpeg", 1, width=320, height=180, pix_fmt="yuvj420p")
        art.disposition = av.stream.Disposition.attached_pic.value
        video = container.add_stream_from_template(main.streams.video[0])
        container.mux(art.encode(av.VideoFrame.from_ndarray(clips.photo("rocket"), "rgb24")))
        for packet in list(main.demux())[:-1]:
            packet.stream = video
            container.mux(packet)
    assert_cat_at(library, "b.mp4", 4, 8)
    assert not library.search("a rocket", "b.mp4")


@pytest.mark.parametrize(("channels", "voiced"), [(1, 0), (6, 2)])
def test_mono_and_surround_reach_both_ears(show, channels, voiced):
    sound = np.zeros((channels, 3 * 16_000))
    sound[voiced] = 0.5 * np.sin(np.arange(3 * 16_000) / 4)
    path = clips.with_tracks("a.mp4", show, sound)
    with av.open(str(Summary([Moment(path, 1, 2, 1, 1, "match")]).save("reel.mp4"))) as reel:
        left, right = np.hstack([frame.to_ndarray() for frame in reel.decode(audio=0)]).max(axis=1)
    assert 0.15 < left == pytest.approx(right, abs=0.02)


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.mkv"])
def test_units_are_the_same_when_read_in_parts(monkeypatch, name):
    monkeypatch.setattr(packets, "UNIT_SECONDS", 8)
    monkeypatch.setattr(packets, "SCAN_UNITS", 2)
    still = clips.write("still.mp4", lambda _: clips.plain(9, (32, 18)), 60)
    path = clips.with_tracks(name, still, np.random.default_rng(0).normal(0, 0.1, (1, 60 * 16_000)))
    parts = packets.scan(path, None, None)[0]
    while not parts[-1].last:
        parts += packets.scan(path, parts[-1].geometry, parts[-1].end)[0]
    with Source(path) as whole:
        assert [unit.digest for unit in packets.read_units(whole)] == [unit.digest for unit in parts]
    assert len(parts) == 8


def test_no_file_makes_it_open_an_address(library):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        Path("a.mp4").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n")
        assert "not a video" in library.index("a.mp4").errors[0].cause
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_limits_of_size_and_length(library, show, monkeypatch):
    weeks = clips.write(
        "a.mkv",
        lambda _: clips.plain(9, (32, 18)),
        0,
        times=[0, 1, 40 * 86_400],
        codec="mjpeg",
        prepare=lambda _, video: setattr(video, "pix_fmt", "yuvj420p"),
    )
    wide = clips.write("b.avi", lambda _: clips.plain(9, (16_400, 16)), 0.2, codec="ffv1")
    long, large = library.index([weeks, wide]).errors
    assert "over 31 days" in long.cause
    assert "16400x16, and the limit" in large.cause
    monkeypatch.setattr(source, "MOST_PIXELS", 50_000)
    with pytest.raises(FileError, match="limit"):
        library.frame(show, 0)


def test_an_edit_list_that_ends_just_before_a_unit(library, monkeypatch, in_process):
    monkeypatch.setattr(packets, "UNIT_SECONDS", 10)
    data = bytearray(Path(clips.write("a.mp4", SCENES, 12)).read_bytes())
    data[data.rindex(b"elst") + 12 : data.rindex(b"elst") + 16] = (9000).to_bytes(4)
    Path("a.mp4").write_bytes(data)
    assert_cat_at(library, "a.mp4", 4, 8)
    assert library.videos()[0].seconds == pytest.approx(9, abs=1.01)
