"""Small videos made for tests."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np

from skimreel.cli.commands import SAMPLE
from skimreel.media.sample import read_frame, read_squares

REFERENCE = Path(__file__).parent / "encoders/xclip-reference.npz"  # from `benchmarks/encoder.py --write`
SIZE = 320, 180
SCENES = {
    "coffee": 4,
    "rabbit": 10,
    "cameraman": 16,
    "cat": 23,
    "astronaut": 33,
    "rocket": 40,
    "stars": 47,
    "coins": 55,
}


@cache
def photo(name, size=SIZE):
    return cv2.resize(read_frame(SAMPLE, SCENES[name]), size, interpolation=cv2.INTER_AREA)


def rabbit_frames():
    return read_squares(SAMPLE, [9 + n / 3 for n in range(8)], 224)


def plain(colour, size=SIZE):
    return np.full((size[1], size[0], 3), colour, np.uint8)


def slides(*scenes):
    """Each scene is a photo's name or a picture, and the time until which it shows."""

    def picture(time):
        scene = next(scene for scene, until in scenes if time < until - 1e-6)
        return photo(scene) if isinstance(scene, str) else scene

    return picture


def write(path, picture, seconds, rate=10, gop=20, sound=None, times=None, prepare=None, codec="libx264", offset=0):
    """`picture` and `sound` are functions of time. `prepare` may change the container and the video stream."""
    rate, tick = Fraction(rate), Fraction(1, 90_000)
    times = [float(n / rate) for n in range(round(seconds * rate))] if times is None else times
    with av.open(f"file:{path}", "w") as container:
        options = {"preset": "veryfast", "crf": "20", "sc_threshold": "0"} if codec == "libx264" else {"qmax": "4"}
        video = container.add_stream(codec, rate, options)
        video.codec_context.height, video.codec_context.width = picture(0).shape[:2]
        video.codec_context.gop_size, video.codec_context.thread_count = gop, 1
        if codec == "libx264":
            video.codec_context.time_base = tick
        audio = container.add_stream("aac", 44_100, layout="mono") if sound else None
        if prepare:
            prepare(container, video)
        for time in times:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture(time)), "rgb24")
            frame.pts, frame.time_base = round((time + offset) / tick), tick
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
        if audio:
            samples = sound(np.arange(round(seconds * 44_100)) / 44_100).astype(np.float32)
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.sample_rate, frame.pts, frame.time_base = 44_100, round(offset * 44_100), Fraction(1, 44_100)
            container.mux([*audio.encode(frame), *audio.encode(None)])
    return path


def minutes(path, *names):
    """A photo for each minute, and so for each unit."""
    return write(path, lambda time: photo(names[int(time // 60)]), 60 * len(names), rate=1, gop=2)


def tagged(**tags):
    return lambda container, _: container.metadata.update(tags)


def with_tracks(path, video, *sounds, rate=16_000, subtitles=()):
    """A copy with those arrays, of channels × samples, as its sound, and those cues as a subtitle stream."""
    with av.open(str(video)) as source, av.open(str(path), "w") as container:
        pictures = container.add_stream_from_template(source.streams.video[0])
        layouts = [{1: "mono", 2: "stereo", 6: "5.1"}[len(each)] for each in sounds]
        tracks = [container.add_stream("aac", rate, layout=layout) for layout in layouts]
        cues = []
        if subtitles:
            text = av.open(str(srt(Path(path).with_name(".cues.srt"), *subtitles)))
            stream, cues = container.add_stream_from_template(text.streams[0]), list(text.demux())[:-1]
            for cue in cues:
                cue.stream = stream
        packets = [packet for packet in source.demux(video=0) if packet.size]
        for packet in packets:
            packet.stream = pictures
        for track, samples, layout in zip(tracks, sounds, layouts, strict=True):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32), "fltp", layout)
            frame.sample_rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
            packets += [*track.encode(frame), *track.encode(None)]
        container.mux(sorted(packets + cues, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return Path(path)


def srt(path, *cues):
    """Each cue is a start, an end and a text."""

    def stamp(seconds):
        return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}".replace(".", ",")

    blocks = (f"{n}\n{stamp(start)} --> {stamp(end)}\n{text}\n" for n, (start, end, text) in enumerate(cues, 1))
    Path(path).write_text("\n".join(blocks), "utf-8")
    return Path(path)


def frames_of(path):
    with av.open(f"file:{path}") as container:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]


def sound_of(path):
    with av.open(f"file:{path}") as container:
        return np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])


def unlike(a, b):
    """The mean difference of two pictures, in levels."""
    a, b = (cv2.resize(each, (32, 18), interpolation=cv2.INTER_AREA).astype(int) for each in (a, b))
    return np.abs(a - b).mean()


def scene_of(picture):
    return min(SCENES, key=lambda name: unlike(picture, photo(name)))


def laid_over(backdrop, picture, corners):
    """With the picture's corners, clockwise from the top left, at those places."""
    height, width = picture.shape[:2]
    flat = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    warp = cv2.getPerspectiveTransform(flat, np.float32(corners))
    return cv2.warpPerspective(picture, warp, backdrop.shape[1::-1], backdrop.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def poster():
    return photo("astronaut", (640, 360))[:, 140:500].copy()
