"""Encode moments, one after another, as an MP4 that browsers and phones play."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, groupby, pairwise
from pathlib import Path

import av
import numpy as np
from av.video.frame import PictureType

from skimreel.base.errors import FileError
from skimreel.base.progress import Listener, Progress
from skimreel.base.times import clock
from skimreel.media.picture import Fitter, Geometry, Picture
from skimreel.media.sound import RATE, Sound, audible_track, read_sound
from skimreel.media.source import REEL_MARK, Source
from skimreel.moments import Moment

X264 = {"preset": "veryfast", "crf": "21"}
AUDIO_BITS = 160_000
FADE = RATE // 25  # samples
SLOWEST, FASTEST = 23.9, 60.1  # frames a second
OVERRUN = 1.0  # seconds by which a moment may outlast its video
BT709, LIMITED_RANGE = 1, 1

Paint = Callable[[Picture, float, float], None]  # draws on a frame, given its time and its size over the source's


@dataclass(frozen=True)
class Canvas:
    size: tuple[int, int]
    rate: Fraction


def choose_canvas(formats: Sequence[tuple[Geometry, Fraction, float]], resolution: int) -> Canvas:
    """The shape and rate that fill most seconds, at the size of the largest source of that shape."""
    shapes: Counter[float] = Counter()
    rates: Counter[Fraction] = Counter()
    for geometry, rate, seconds in formats:
        shapes[round(geometry.width / geometry.height, 1)] += round(seconds * 1000)
        rates[rate] += round(seconds * 1000)
    shape, rate = shapes.most_common(1)[0][0], rates.most_common(1)[0][0]
    alike = (geometry for geometry, _, _ in formats if round(geometry.width / geometry.height, 1) == shape)
    size = max(alike, key=lambda geometry: geometry.width).within(resolution * 16 // 9, resolution)
    # Whole multiples, so that frames are repeated or dropped evenly.
    rate = rate * math.ceil(SLOWEST / rate) / math.ceil(rate / FASTEST)
    return Canvas(size, rate.limit_denominator(1001))


def render(
    moments: Sequence[Moment],
    titles: Sequence[str],
    path: Path,
    resolution: int,
    rate: Fraction | None,
    listener: Listener,
    paint: Paint | None = None,
) -> None:
    formats = {}
    for video, end in {moment.video: moment.end for moment in sorted(moments, key=lambda each: each.end)}.items():
        with Source(video) as source:
            formats[video] = source.geometry, source.rate
            if end - OVERRUN > source.stated_seconds and source.ends_before(end - OVERRUN):
                raise FileError(video, f"ends before {clock(end)}, where a moment does")
    canvas = choose_canvas([(*formats[moment.video], moment.seconds) for moment in moments], resolution)
    canvas = Canvas(canvas.size, rate or canvas.rate)
    # Each edge is rounded from the running total, so that errors never add up.
    totals = accumulate(moment.seconds for moment in moments)
    edges = list(accumulate(totals, lambda last, total: max(last + 1, round(total * canvas.rate)), initial=0))

    with av.open(f"file:{path}", "w", "mp4", container_options={"movflags": "+faststart"}) as container:
        reel = Reel(container, canvas, edges[-1], listener)
        container.set_chapters(
            [
                {"id": n, "start": first, "end": last, "time_base": 1 / canvas.rate, "metadata": {"title": title}}
                for n, (title, (first, last)) in enumerate(zip(titles, pairwise(edges), strict=True))
            ]
        )
        for video, pieces in groupby(zip(moments, edges[1:], strict=True), lambda piece: piece[0].video):
            with Source(video, decoder_threads=0) as pictures:
                fitter = Fitter(formats[video][0], canvas.size, "rgb24" if paint else "yuv420p")
                for moment, edge in pieces:
                    samples = round(edge / canvas.rate * RATE) - reel.samples
                    with Source(video, track=audible_track(pictures, moment.start, moment.end)) as sound:
                        reel.add(
                            steady_frames(pictures, fitter, moment, edge - reel.frames, canvas.rate, paint),
                            faded(read_sound(sound, moment.start, samples), samples),
                        )
        reel.flush()


def steady_frames(
    source: Source, fitter: Fitter, moment: Moment, count: int, rate: Fraction, paint: Paint | None
) -> Iterator[av.VideoFrame]:
    """Exactly `count` frames at the rate, each the source's nearest and none from beyond the moment."""
    frames = source.frames(moment.start, moment.end)
    upcoming = next(frames, None)
    fitted = None
    for number in range(count):
        due, latest = moment.start + (number + 0.49) / rate, None
        while upcoming and (upcoming[0] <= due or not (fitted or latest)):
            latest, upcoming = upcoming, next(frames, None)
        if latest:
            fitted = painted(fitter, *latest, paint) if paint else fitter.fit(latest[1])
        if not fitted:
            raise FileError(source.path, f"has no picture at {clock(due)}, where a moment lies")
        yield fitted


def painted(fitter: Fitter, time: float, frame: av.VideoFrame, paint: Paint) -> av.VideoFrame:
    paint(picture := fitter.picture(frame), time, fitter.size[0] / fitter.geometry.width)
    frame = av.VideoFrame.from_ndarray(picture, "rgb24")
    return frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")


def faded(blocks: Iterator[Sound], count: int) -> Iterator[Sound]:
    position = 0
    for block in blocks:
        places = np.arange(position, position := position + block.shape[1])
        if places[0] < FADE or places[-1] >= count - FADE:
            block = block * np.minimum(np.minimum(places, count - 1 - places) / FADE, 1).astype(np.float32)
        yield block


class Reel:
    """The two encoders, which number what they are given."""

    def __init__(
        self, container: av.container.OutputContainer, canvas: Canvas, length: int, listener: Listener
    ) -> None:
        """`length` is in frames."""
        self._container, self._frame_time = container, 1 / canvas.rate
        self._length, self._listener = length, listener
        self.frames = self.samples = 0
        container.metadata["comment"] = REEL_MARK
        # a53cc would copy the source's closed captions.
        self._video = container.add_stream("libx264", canvas.rate, {**X264, "a53cc": "0"})
        assert isinstance(self._video, av.VideoStream)
        encoder = self._video.codec_context
        (encoder.width, encoder.height), encoder.pix_fmt = canvas.size, "yuv420p"
        encoder.colorspace = encoder.color_primaries = encoder.color_trc = BT709
        encoder.color_range, encoder.thread_type = LIMITED_RANGE, "FRAME"
        # More than x264 would take, so that no core idles while the next frames are decoded.
        encoder.thread_count = min((os.cpu_count() or 1) * 3 // 2 + 2, 16)
        self._audio = container.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="stereo", bit_rate=AUDIO_BITS)

    def add(self, frames: Iterator[av.VideoFrame], blocks: Iterator[Sound]) -> None:
        """A moment's pictures, with its sound kept abreast of them."""
        for frame in frames:
            self._add_frame(frame)
            seconds = self.frames * self._frame_time
            while self.samples < seconds * RATE and (block := next(blocks, None)) is not None:
                self._add_sound(block)
            if self.frames % 15 == 0 or self.frames == self._length:
                self._listener(Progress("Rendering", float(seconds), float(self._length * self._frame_time)))

    def _add_frame(self, frame: av.VideoFrame) -> None:
        frame.pts, frame.time_base, frame.pict_type = self.frames, self._frame_time, PictureType.NONE
        frame.duration = 1
        self.frames += 1
        self._container.mux(self._video.encode(frame))

    def _add_sound(self, block: Sound) -> None:
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block.clip(-1, 1)), "fltp", "stereo")
        frame.pts, frame.time_base, frame.sample_rate = self.samples, Fraction(1, RATE), RATE
        self.samples += block.shape[1]
        self._container.mux(self._audio.encode(frame))

    def flush(self) -> None:
        self._container.mux(self._video.encode(None))
        self._container.mux(self._audio.encode(None))
