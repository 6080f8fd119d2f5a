"""An open video file. Time is made right here: tick 0 is what a player shows as 0:00."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import av
from av.stream import Discard, Disposition
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from skimreel.base.errors import FileError
from skimreel.base.files import check_readable
from skimreel.base.isolation import watchdog
from skimreel.media.picture import Geometry

# Only containers that hold their own pictures. FFmpeg would also play text files, and playlists that name other files.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,dv,gif,rm,nut,ivf,wtv,yuv4mpegpipe,dhav"
LONGEST_SIDE, MOST_PIXELS = 16_384, 16_384 * 8_640
TOLERANCE = 0.001  # seconds; times are rounded to the millisecond in results
# Before version 19, PyAV refuses a file whose tags aren't UTF-8.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
REEL_MARK = "Made with skimreel"
REORDER_DEPTH = 3
REFRESH_SECONDS = 10


class Source:
    """A file's main picture stream and main sound stream. One thread at a time may use it."""

    def __init__(self, path: Path, decoder_threads: int = 1, rough: bool = False, track: int = 0) -> None:
        """`rough` skips deblocking: faster, and good enough to tell shots apart. `track` picks other sound."""
        self.path, self._threads, self._rough, self._track = path, decoder_threads, rough, track
        self.damaged = False
        self._open()

    def _open(self) -> None:
        watchdog.feed()
        check_readable(self.path)
        options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file", "fflags": "+genpts"}
        try:
            self.container: av.container.InputContainer = av.open(
                f"file:{self.path}", container_options=options, options={"max_pixels": str(MOST_PIXELS)}, **LENIENT_TAGS
            )
        except av.FFmpegError as error:
            raise FileError(self.path, "not a video file of a kind that can be read, or too damaged to open") from error
        streams = self.container.streams
        pictures = [stream for stream in streams.video if not stream.disposition & Disposition.attached_pic]
        if not pictures:
            raise FileError(self.path, "has sound but no video" if streams.audio else "has no video")
        self.video = max(pictures, key=is_default)
        if self.video.codec_context is None or self.video.time_base is None:
            raise FileError(self.path, "its video is in a format that can't be decoded")
        decoder = self.video.codec_context
        check_size(self.path, decoder.width, decoder.height)
        self.tracks = sorted((each for each in streams.audio if each.codec_context), key=is_default, reverse=True)
        self.audio = self.tracks[self._track] if self._track < len(self.tracks) else None
        self.time_base = as_fraction(self.video.time_base)
        self.origin = round(Fraction(self.container.start_time or 0, av.time_base) / self.time_base)
        decoder.thread_count, decoder.thread_type = self._threads, "AUTO"
        decoder.options = {"max_pixels": str(MOST_PIXELS)} | ({"skip_loop_filter": "all"} if self._rough else {})
        self._unread = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.container.close()
        watchdog.rest()
        # Such as a picture format that can't be converted. An OSError here is the output's.
        if isinstance(error, av.FFmpegError) and not isinstance(error, OSError):
            raise FileError(self.path, f"its pictures or sound can't be converted: {error.strerror}") from error

    @property
    def stated_seconds(self) -> float:
        """The length in the file's header, which may be wrong, or 0."""
        if self.video.duration:
            return self.seconds(self.video.duration)
        return (self.container.duration or 0) / av.time_base

    @property
    def is_reel(self) -> bool:
        return self.container.metadata.get("comment") == REEL_MARK

    @property
    def subtitles(self) -> list[SubtitleStream]:
        """Those that are text. Pictures of text, as on discs, aren't read."""
        return [each for each in self.container.streams.subtitles if each.codec_context and each.codec.text_sub]

    def cues(self) -> Iterator[tuple[av.Packet[Any], float, float]]:
        """From a source that is unread, each subtitle packet, its time and its length."""
        self._unread = False
        for packet in self._demux(self.subtitles):
            if packet.pts is not None:
                tick = float(as_fraction(packet.time_base))
                yield packet, packet.pts * tick - self.seconds(self.origin), (packet.duration or 0) * tick

    def texts(self, packet: av.Packet[Any]) -> list[bytes]:
        with suppress(av.FFmpegError):
            return [each.ass for each in packet.decode() if isinstance(each, AssSubtitle)]
        return []

    @property
    def rate(self) -> Fraction:
        """Frames a second, as nearly as the header tells."""
        rates = (as_fraction(rate) for rate in (self.video.guessed_rate, self.video.average_rate) if rate)
        return next((rate for rate in rates if rate <= 240), Fraction(30))

    @cached_property
    def geometry(self) -> Geometry:
        for frame in self._first_keyframe() or (frame for _, frame in self.frames(0)):
            geometry = Geometry.of(frame, as_fraction(self.video.sample_aspect_ratio or 1))
            check_size(self.path, geometry.width, geometry.height)
            if min(geometry.width, geometry.height) >= 1:
                return geometry
        raise FileError(self.path, "none of its video can be decoded")

    def _first_keyframe(self) -> list[av.VideoFrame]:
        """If it decodes alone. The first frame to be shown comes only after several more."""
        damaged, packet = self.damaged, next(self.packets(0), None)
        frames = self.decode(packet) + self.decode(None) if packet and packet.is_keyframe else []
        self.damaged = damaged
        return frames

    def seconds(self, ticks: int) -> float:
        return ticks * self.time_base.numerator / self.time_base.denominator

    def ticks(self, seconds: float) -> int:
        return round(seconds / self.time_base)

    def tick_of(self, item: av.Packet[Any] | av.VideoFrame) -> int | None:
        stamp = item.dts if item.pts is None else item.pts
        return None if stamp is None else stamp - self.origin

    def ends_before(self, seconds: float) -> bool:
        """By its packets: the header may be wrong either way."""
        tick = self.ticks(seconds)
        return all((self.tick_of(packet) or 0) + (packet.duration or 0) < tick for packet in self.packets(tick))

    def packets(self, tick: int, sound: bool = False) -> Iterator[av.Packet[Any]]:
        """Video packets, with the sound's if asked, from a keyframe at or before `tick`, or else from the start."""
        # Seeks in containers without an index land anywhere near, so check, and step back until one is early enough.
        for step_back in (0, 1, 4, 16, 64, 256):
            target = tick - self.ticks(step_back)
            if target <= 0:
                break
            with suppress(av.FFmpegError):
                self._unread = False
                self.container.seek(target + self.origin, stream=self.video)
                packets = self._demux(self._wanted(sound))
                first = next((p for p in packets if p.stream is self.video and p.is_keyframe), None)
                if first is not None and (found := self.tick_of(first)) is not None and found <= tick:
                    return chain([first], packets)
        if not self._unread:
            self.container.close()
            self._open()
        self._unread = False
        return self._demux(self._wanted(sound))

    def _wanted(self, sound: bool) -> list[av.stream.Stream]:
        return [self.video, self.audio] if sound and self.audio else [self.video]

    def _demux(self, wanted: Sequence[av.stream.Stream]) -> Iterator[av.Packet[Any]]:
        for stream in self.container.streams:
            stream.discard = Discard.default if stream in wanted else Discard.all
        try:
            for packet in self.container.demux(list(wanted)):
                watchdog.feed()
                if packet.size:
                    yield packet
        except IndexError:  # PyAV's, at the end of a file in which a new stream has turned up
            return
        except (av.InvalidDataError, av.error.BlockingIOError, av.error.MemoryError):  # all three mean garbled data
            self.damaged = True
        except av.FFmpegError as error:
            raise FileError(self.path, f"can't be read: {error.strerror}") from error

    def decode(self, packet: av.Packet[Any] | None, needed: bool = True) -> list[av.VideoFrame]:
        """Feed the decoder, or with None empty it. A frame not `needed` is decoded only if others refer to it."""
        decoder = self.video.codec_context
        # Decoders from other libraries, such as AV1's, read this once on opening and would skip frames for good.
        if decoder.is_open:
            decoder.skip_frame = "DEFAULT" if needed else "NONREF"
        try:
            return list(decoder.decode(packet))
        except av.FFmpegError:
            self.damaged = True
            return []
        finally:
            if packet is None:
                decoder.flush_buffers()

    def frames(self, start: float, end: float = float("inf")) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each frame and its time, from the one on screen at `start` until `end`."""
        frames = self._timed_frames(start, start)
        first = list(islice(frames, 1))
        if start > 0 and not (first and first[0][0] <= start + TOLERANCE):
            # With gradual refresh, pictures come only some time after a keyframe.
            first, frames = [], self._timed_frames(start - REFRESH_SECONDS, start)
        on_screen: list[tuple[float, av.VideoFrame]] = []
        for time, frame in chain(first, frames):
            if time <= start + TOLERANCE:
                on_screen = [(time, frame)]
                continue
            yield from on_screen
            on_screen = []
            if time >= end - TOLERANCE:
                return
            yield time, frame
        yield from on_screen

    def _timed_frames(self, seek_to: float, start: float) -> Iterator[tuple[float, av.VideoFrame]]:
        packets = self.packets(self.ticks(seek_to + TOLERANCE))
        self.decode(None)
        near = self.ticks(start - max(0.2, 3 / float(self.rate)))
        # AVI holds no presentation times: frames come out in the right order, with each other's stamps.
        held: list[av.VideoFrame] = []
        stamps: list[int] = []
        for packet in chain(packets, [None]):
            for frame in self.decode(packet, packet is None or (self.tick_of(packet) or 0) >= near):
                if (tick := self.tick_of(frame)) is not None:
                    held.append(frame)
                    stamps = sorted([*stamps, tick])
            while len(held) > (0 if packet is None else REORDER_DEPTH):
                yield self.seconds(stamps.pop(0)), held.pop(0)


def check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        limit = f"{LONGEST_SIDE}x{MOST_PIXELS // LONGEST_SIDE}"
        raise FileError(path, f"its picture is {width}x{height}, and the limit is {limit}")


def is_default(stream: av.stream.Stream) -> bool:
    return bool(stream.disposition & Disposition.default)


def as_fraction(value: Any) -> Fraction:
    """PyAV's rationals are of a type of its own from version 19."""
    return Fraction(value.numerator, value.denominator)
